#include "measure/run_results.hpp"

#include <doctest/doctest.h>

#include "program/kept_results.hpp"

namespace gpulife::testing {
namespace {

CommonResults printing(const Strings& outputs, bool stopped = false) {
  CommonResults common;
  for (const auto& output : outputs) common.add({.output = output, .was_stopped = stopped});
  return common;
}

}  // namespace

TEST_CASE("a word that varies between plain runs hides only itself") {
  const auto usual = printing({"took 1.1 s, sum=3\ndone\n", "took 1.2 s, sum=3\ndone\n"});
  CHECK(usual.varies());
  CHECK(usual.difference(printing({"took 500 ms, sum=3\ndone\n"})).empty());
  CHECK_FALSE(usual.difference(printing({"took 0.5 s, sum=4\ndone\n"})).empty());
  CHECK(usual.difference(printing({"took 0.5 s, sum=3\n"})) == "it printed 1 line instead of 2");
  CHECK(usual.difference(printing({"took 1 s, sum=3\ndone\n", "took 1 s, sum=3\noh\n"})) ==
        R"(it did not always print "done")");
}

TEST_CASE("results after a varying number of lines are still compared") {
  const auto usual = printing({"wait\nsum 3\nend 1 ok\n", "wait\nwait\nsum 3\nend 2 ok\n"});
  CHECK(usual.difference(printing({"wait\nwait\nwait\nsum 3\nend 7 ok\n"})).empty());
  CHECK(usual.difference(printing({"wait\nsum 4\nend 1 ok\n"})) == R"(it did not print "sum 3")");
  CHECK_FALSE(usual.difference(printing({"wait\nsum 3\nend 1 bad\n"})).empty());
}

TEST_CASE("a run that is stopped when it is ready may have printed more or less") {
  const auto usual = printing({"up\nwork 1\nwo"}, true);
  CHECK(usual.difference(printing({"up\nw"}, true)).empty());
  CHECK_FALSE(usual.difference(printing({"down\n"}, true)).empty());
}

TEST_CASE("standard error and written files are results too") {
  const auto difference = [](const RunResults& run) {
    CommonResults usual;
    usual.add({.files = {{"result", "a"}, {"log", "1"}}});
    usual.add({.files = {{"result", "a"}, {"log", "2"}}});
    CommonResults other;
    other.add(run);
    return usual.difference(other);
  };
  CHECK(difference({.files = {{"result", "a"}, {"cache", "c"}}}).empty());
  CHECK(difference({.files = {{"result", "b"}}}) == "it wrote something else to result");
  CHECK(difference({}) == "it did not write result");
  CHECK(difference({.errors = "skipped\n"}).ends_with("on standard error"));
}

TEST_CASE("a change anywhere in a long output is seen, however the output was read") {
  const auto kept = [](std::size_t changed_at, std::size_t read_size) {
    std::string output;
    while (output.size() < 6'000'000) output += std::string(999, 'x') + "\n";
    output[changed_at] = 'y';
    KeptStream stream;
    for (std::size_t at = 0; at < output.size(); at += read_size)
      stream.append(std::string_view(output).substr(at, read_size));
    return stream.text();
  };
  const auto usual = kept(5'000'000, 4096);
  CHECK(usual.size() < 5'000'000);
  CHECK((usual == kept(5'000'000, 65'536)));
  CHECK((usual != kept(5'000'001, 4096)));
}

}  // namespace gpulife::testing
