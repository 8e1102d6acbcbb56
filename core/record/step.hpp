#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace gpulife {

// What is timed in one sample, in the order in which it happens.
enum class Step {
  spawn,
  load,
  discovery,
  context,
  queue,
  build,
  kernel,
  buffer,
  launch,
  release,
  exit
};

inline constexpr std::array all_steps{Step::spawn,  Step::load,    Step::discovery, Step::context,
                                      Step::queue,  Step::build,   Step::kernel,    Step::buffer,
                                      Step::launch, Step::release, Step::exit};

// A column of the table: the sum of one or more steps.
enum class Column { setup, compilation, kernel, buffer, cleanup, launch, exit, total };

inline constexpr std::array all_columns{Column::setup,  Column::compilation, Column::kernel,
                                        Column::buffer, Column::cleanup,     Column::launch,
                                        Column::exit,   Column::total};

// The columns of the published table.
inline constexpr std::array classic_columns{Column::setup, Column::compilation, Column::kernel,
                                            Column::buffer, Column::cleanup};

constexpr std::size_t index_of(Step step) { return static_cast<std::size_t>(step); }

constexpr std::string_view name_of(Step step) {
  constexpr std::array names{"spawn",  "load",   "discovery", "context", "queue", "build",
                             "kernel", "buffer", "launch",    "release", "exit"};
  return names.at(index_of(step));
}

constexpr std::string_view name_of(Column column) {
  constexpr std::array names{"setup",   "compilation", "kernel", "buffer",
                             "cleanup", "launch",      "exit",   "total"};
  return names.at(static_cast<std::size_t>(column));
}

// For each step. `spawn` counts towards Total only.
inline constexpr std::array columns_of_steps{Column::total,   Column::setup,  Column::setup,
                                             Column::setup,   Column::setup,  Column::compilation,
                                             Column::kernel,  Column::buffer, Column::launch,
                                             Column::cleanup, Column::exit};

constexpr Column column_of(Step step) { return columns_of_steps.at(index_of(step)); }

// The step or column of this name.
template <class Key, std::size_t count>
constexpr std::optional<Key> find_named(const std::array<Key, count>& keys, std::string_view name) {
  for (const Key key : keys) {
    if (name_of(key) == name) return key;
  }
  return std::nullopt;
}

}  // namespace gpulife
