#include "io/redaction.hpp"

#include <doctest/doctest.h>

#include "io/record_json.hpp"

namespace gpulife {

TEST_CASE("a host or user with an everyday name is redacted without garbling the record") {
  const Record record{.node = {.name = "cuda", .environment = {{"CUDA_X", "/root/x:/data/root"}}},
                      .series = {{.backend = "cuda"}},
                      .findings = {{.summary = "Without root, GPU-related times differ."}}};
  const auto result = Redactor({.users = {"root"}, .homes = {"/root"}}).redacted(record);
  CHECK(result.node.name == "HOST");
  CHECK(result.node.environment.at("CUDA_X") == "~/dir1:/data/USER");
  CHECK(result.series == record.series);
  CHECK(result.findings == record.findings);
}

TEST_CASE("keys, programs, directories and other nodes' names are redacted") {
  Record record{.label = "vs n2, n22",
                .node = {.name = "n1",
                         .facts = {{"loader", "/usr/lib/libOpenCL.so.1"}},
                         .environment = {{"CUDA_ann", "/scratch/secret/libcuda.so.1"}}},
                .series = {{.condition = {.program = "secret", .source = "secret.cl"}}},
                .findings = {{.summary = "secret spends 2 s in /scratch/secret"}},
                .notes = {{"left-running", {"hidden", "unseen"}}}};
  Redactor redactor({.users = {"ann"}});
  redactor.learn(record);
  redactor.learn({.node = {"n2"}});
  record = redactor.redacted(record);
  CHECK(record.label == "vs HOST2, n22");
  CHECK(record.node.facts.at("loader") == "/usr/lib/libOpenCL.so.1");
  CHECK(record.node.environment.at("CUDA_USER") == "/scratch/dir1/libcuda.so.1");
  CHECK(record.findings[0].summary == "PROGRAM spends 2 s in /scratch/dir1");
  for (const char* name : {"secret", "hidden", "unseen"}) CHECK(!contains(to_json(record), name));
}

TEST_CASE("finished output loses its private names, and keeps its markup") {
  Redactor redactor({.users = {"asmith"}, .homes = {"/users/asmith"}});
  for (const char* name : {"h1", "table", "gpu07.lab"}) redactor.learn({.node = {name}});
  CHECK(redactor.redacted_output("<h1>gpu07</h1></table> saved /users/asmith/a, /data/asmith") ==
        "<h1>HOST3</h1></table> saved ~/a, /data/USER");
}

}  // namespace gpulife
