#include "record/streams/record_loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "record/json/reading_tuning.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"

namespace gpulife {
namespace {

// The files in a directory and below it that may hold records, in the order of their names.
class DirectoryTree {
 public:
  DirectoryTree(const Path& top, const Strings& read_apart) {
    std::error_code ignored;
    for (const auto& path : read_apart) visited_.insert(std::filesystem::canonical(path, ignored));
    visited_.erase(std::filesystem::canonical(top, ignored));
    add_directory(top);
    std::ranges::sort(records);
    std::ranges::sort(tables);
  }

  Strings records;
  Strings tables;
  Strings damage;

 private:
  void add_directory(const Path& directory) {
    std::error_code error;
    // A link may lead back up, or to a directory that has been read.
    if (!visited_.insert(std::filesystem::canonical(directory, error)).second && !error) return;
    for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error))
      add_entry(*entry);
    if (error)
      damage.push_back(fmt::format("cannot read the directory {}: {}.", directory.string(),
                                   lower(error.message())));
  }

  void add_entry(const std::filesystem::directory_entry& entry) {
    const auto name = entry.path().filename().string();
    if (name.starts_with('.') || name == "lost+found") return;
    std::error_code ignored;
    if (entry.is_directory(ignored)) return add_directory(entry.path());
    // Opening a FIFO would wait for a writer. A broken link stays, so that it is reported.
    if (entry.is_other(ignored)) return;
    const auto extension = lower(entry.path().extension().string());
    if (extension == ".json") records.push_back(entry.path());
    if (extension == ".csv" || extension == ".tsv") tables.push_back(entry.path());
  }

  std::set<Path> visited_;
};

// Tells a copy of a record from another one, and from an edited copy.
std::string identity_of(const Record& record) {
  auto identity = join({record.run_id, record.node.name, record.started, record.label}, "\n");
  double seconds = 0;
  for (const auto& series : record.series) {
    identity += series.driver + "\n";
    for (const auto& sample : series.samples) {
      if (!sample.counts()) continue;
      for (const auto& step : sample.seconds) seconds += step.second;
      for (const auto& column : sample.table.column_seconds) seconds += column.second;
    }
  }
  return fingerprint(fmt::format("{}{}", identity, seconds));
}

Records pick_machine(Records records, const std::string& wanted, const std::string& file) {
  if (records.size() == 1 && records[0].kind == record_kind::ab && !wanted.empty() &&
      std::ranges::count(records[0].series, lower(wanted), &Series::side) > 0) {
    std::erase_if(records[0].series,
                  [&](const Series& series) { return series.side != lower(wanted); });
    for (auto& series : records[0].series) series.paired_with.reset();
    return records;
  }
  Strings machines;
  for (const auto& record : records) add_once(machines, record.node.name);
  const bool exactly = contains(machines, wanted);
  std::erase_if(records, [&](const Record& record) {
    return exactly ? record.node.name != wanted : lower(record.node.name) != lower(trim(wanted));
  });
  if (!records.empty()) return records;
  if (machines.size() > most_machines_offered) machines.resize(most_machines_offered);
  throw InputError(
      fmt::format("{} has no machine '{}'. Choose {}.", file, wanted, spoken_list(machines, "or")));
}

// That of a pipe is the greatest number.
std::size_t size_of_file(const Path& path) {
  std::error_code ignored;
  return std::filesystem::file_size(path, ignored);
}

class Loader {
 public:
  explicit Loader(const BatchReader& reader) : reader_(reader) {}

  void add_argument(const std::string& argument) {
    unless_unreadable([&] {
      if (!add_picked(argument)) add_path(argument);
    });
  }

  Strings finish() && {
    flush();
    if (any_record_ || damage_.empty()) return std::move(damage_);
    if (damage_.size() == 1) throw InputError(damage_[0]);
    throw InputError(fmt::format("{} {} could not be read either.", damage_[0],
                                 counted(damage_.size() - 1, "other file")));
  }

 private:
  struct Part {
    std::string name;
    std::function<Loaded()> load;
    std::size_t bytes = 0;
    bool in_directory = false;
    std::vector<std::pair<std::string, BatchReader::Keep>> records;  // With their identities.
    Strings damage;
  };

  template <class Add>
  void unless_unreadable(const Add& add_input) {
    try {
      add_input();
    } catch (const InputError& error) {
      if (is_handing_over_) throw;  // The reader's trouble, not the file's.
      flush();
      damage_.emplace_back(error.what());
    }
  }

  // Whether the argument is FILE:MACHINE.
  bool add_picked(const std::string& argument) {
    std::error_code ignored;
    if (std::filesystem::exists(argument, ignored)) return false;
    for (auto at = argument.rfind(':'); at != std::string::npos && at > 0;
         at = argument.rfind(':', at - 1)) {
      const auto file = argument.substr(0, at);
      if (file != "-" && !std::filesystem::exists(file, ignored)) continue;
      auto all = load_all({file});
      all.records = pick_machine(std::move(all.records), argument.substr(at + 1), file);
      add({file, [all = std::move(all)] { return all; }});
      return true;
    }
    return false;
  }

  void add_path(const Path& path) {
    std::error_code error;
    if (path != "-" && std::filesystem::is_directory(path, error)) {
      add_directory(path);
    } else {
      add_file(path, size_of_file(path), false);
    }
  }

  // Tables beside records are most likely exports of them, and a copy is no second run.
  void add_directory(const Path& directory) {
    const DirectoryTree tree(directory, reader_.read_apart);
    const auto& paths = tree.records.empty() ? tree.tables : tree.records;
    damage_.insert(damage_.end(), tree.damage.begin(), tree.damage.end());
    if (paths.empty() && tree.damage.empty()) {
      throw InputError(
          fmt::format("{} holds no readable .json records. To save one there, give the directory "
                      "to 'gpulife -o'.",
                      directory.string()));
    }
    std::vector<std::size_t> sizes(paths.size());
    in_parallel(paths.size(), [&](std::size_t i) { sizes[i] = size_of_file(paths[i]); });
    for (std::size_t i = 0; i < paths.size(); ++i)
      unless_unreadable([&] { add_file(paths[i], sizes[i], true); });
    flush();
    seen_.clear();
  }

  void add_file(const std::string& path, std::size_t size, bool in_directory) {
    if (path == "-" || size >= input_block_bytes) return add_stream(path, in_directory);
    add({path, [path] { return records_in(read_input(path), path); }, size, in_directory});
  }

  void add_stream(const Path& path, bool in_directory) {
    const auto name = path == "-" ? "standard input" : path.string();
    InputFile file(path);
    auto bytes = file.read(input_block_bytes);
    const bool more = bytes.size() == input_block_bytes;
    if (!more || !starts_record_stream(bytes)) {
      if (more) bytes = file.read_rest(std::move(bytes));
      const auto size = bytes.size();
      add({name,
           [name, all = std::move(bytes)]() mutable { return records_in(std::move(all), name); },
           size, in_directory});
      return;
    }
    RecordStream stream;
    const auto add_all = [&](std::vector<RecordStream::Found> records) {
      for (auto& found : records) {
        const auto size = found.text.size();
        add({name, [name, one = std::move(found)] { return records_in(one, name); }, size,
             in_directory});
      }
    };
    for (; !bytes.empty(); bytes = file.read(input_block_bytes)) add_all(stream.add(bytes));
    add_all(stream.finish());
  }

  void add(Part part) {
    waiting_bytes_ += part.bytes;
    waiting_.push_back(std::move(part));
    if (waiting_.size() >= (any_record_ ? files_in_later_batch : files_in_first_batch) ||
        waiting_bytes_ >= most_batch_bytes)
      flush();
  }

  void read(Part& part) const {
    Loaded loaded;
    try {
      loaded = part.load();
    } catch (const InputError& error) {
      loaded.damage = {error.what()};
    }
    part.damage = std::move(loaded.damage);
    for (auto& record : loaded.records) {
      const bool may_be_copy = part.in_directory && !record.run_id.empty();
      const auto table = record.is_table() && loaded.records.size() > 1 ? part.name : "";
      auto identity = may_be_copy ? identity_of(record) : "";
      part.records.emplace_back(std::move(identity), reader_.reduce(std::move(record), table));
    }
  }

  void flush() {
    auto parts = std::exchange(waiting_, {});
    waiting_bytes_ = 0;
    in_parallel(parts.size(), [&](std::size_t index) { read(parts[index]); });
    is_handing_over_ = true;
    for (auto& part : parts) {
      for (const auto& [identity, keep] : part.records) {
        if (identity.empty() || seen_.insert(identity).second) keep();
      }
      any_record_ |= !part.records.empty();
      for (auto& damage : part.damage) damage_.push_back(std::move(damage));
    }
    if (reader_.end_batch) reader_.end_batch();
    is_handing_over_ = false;
  }

  const BatchReader& reader_;
  std::vector<Part> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::unordered_set<std::string> seen_;
  Strings damage_;
  bool any_record_ = false;
  bool is_handing_over_ = false;
};

}  // namespace

Strings load_batches(const Strings& arguments, const BatchReader& reader) {
  Loader loader(reader);
  for (const auto& argument : arguments) loader.add_argument(argument);
  return std::move(loader).finish();
}

Loaded load_all(const Strings& arguments) {
  Loaded all;
  const auto keep = [&](Record record, const std::string& /*table*/) -> BatchReader::Keep {
    return [&all, kept = std::move(record)]() mutable { all.records.push_back(std::move(kept)); };
  };
  all.damage = load_batches(arguments, {keep});
  return all;
}

}  // namespace gpulife
