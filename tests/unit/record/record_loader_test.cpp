#include "record/streams/record_loader.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "support/files.hpp"

namespace gpulife {
namespace {

std::string record_of(const std::string& node, const std::string& sample_keys) {
  return R"({"format":"gpulife/1","node":{"name":")" + node +
         R"("},"series":[{"samples":[{"seconds":{"load":1})" + sample_keys + "}]}]}\n";
}

}  // namespace

TEST_CASE("whether a record is valid depends on neither its name nor its place") {
  ScratchDirectory scratch;
  const auto folder = scratch.new_subdirectory();
  std::string lines;
  for (int i = 0; i < 20; ++i) {
    lines += record_of(fmt::format("n{}", i), "");
    write_atomically(folder / fmt::format("n{}.json", i), record_of(fmt::format("n{}", i), ""));
  }
  for (const std::string key : {"user_seconds", "system_seconds", "device_seconds"}) {
    const auto bad = record_of("bad", ",\"" + key + R"(":{"load":"oops"})");
    const auto is_skipped = [&](const Path& input) {
      const auto loaded = load_all({input.string()});
      return loaded.records.size() == 20 && loaded.damage.size() == 1 &&
             contains(loaded.damage[0], "series[0].samples[0]." + key + ".load should be");
    };
    for (const char* name : {"a.json", "z.json"}) {
      write_atomically(folder / name, bad);
      CHECK(is_skipped(folder));
      std::filesystem::remove(folder / name);
    }
    for (const auto& text : {bad + lines, lines + bad}) {
      write_atomically(folder / "stream.txt", text);
      CHECK(is_skipped(folder / "stream.txt"));
    }
  }
}

TEST_CASE("a FIFO among a directory's records is passed over") {
  ScratchDirectory scratch;
  const auto folder = scratch.new_subdirectory();
  write_atomically(folder / "a.json", record_of("a", ""));
  REQUIRE(mkfifo((folder / "b.json").c_str(), 0600) == 0);
  CHECK(load_all({folder.string()}).records.size() == 1);
}

TEST_CASE("a directory is read with its subdirectories, each once, and without hidden ones") {
  ScratchDirectory scratch;
  const auto folder = scratch.new_subdirectory();
  for (const char* inner : {"2026/01", "2026/02", ".snapshot"}) {
    std::filesystem::create_directories(folder / inner);
    write_atomically(folder / inner / "a.json", record_of(inner, ""));
  }
  std::filesystem::create_directory_symlink(folder / "2026/02", folder / "latest");
  std::filesystem::create_directory_symlink(folder, folder / "2026/up");
  write_atomically(folder / "export.csv", "Machine,Setup\nx,1\n");
  const auto loaded = load_all({folder.string()});
  REQUIRE(loaded.records.size() == 2);
  CHECK(loaded.records[0].node.name == "2026/01");
  CHECK(loaded.damage.empty());
}

}  // namespace gpulife
