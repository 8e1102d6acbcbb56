#include "record/privacy/secrets.hpp"

#include <doctest/doctest.h>

#include "record/json/record_json.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::string stored_command(const std::string& line) {
  return without_secrets({.settings = {{"command", line}}}).settings.at("command");
}

Record sides_with(const EnvironmentChanges& a, const EnvironmentChanges& b) {
  return without_secrets({.kind = record_kind::ab,
                          .series = {{.condition = {.environment = a}, .side = "a"},
                                     {.condition = {.environment = b}, .side = "b"}}});
}

}  // namespace

TEST_CASE("a stored command line has no secret") {
  for (const char* line :
       {"app --api-key hunter2", "app --password=hunter2 7", "app '--password=a hunter2'",
        "DB_PASS=hunter2 app", "app postgres://ann:hunter2@db/x", "app --db=mysql://a:hunter2@db",
        "app 'https://example.org/x?a=1&token=hunter2'", "app 'Server=db;Password=hunter2'",
        "app -H 'Authorization: Bearer hunter2'", R"(app '{"a": 1, "api_key": "hunter2"}')",
        R"(sh -c 'cd x && app --token '\''a hunter2'\''')", "sh -c 'A=1 app --secret hunter2'",
        R"sh(python3 -c 'login(user="ann", password="hunter2")')sh",
        "app hf_hunter2AbcdEfghIjklMnop", "app -k hunter2Xk29fJq81LmZp04Tt"}) {
    INFO(std::string(line), " became ", stored_command(line));
    CHECK(!contains(stored_command(line), "hunter2"));
  }
  CHECK(stored_command("app --token x -n 3") == "app --token '(withheld)' -n 3");
}

TEST_CASE("a command line without a secret is stored as it is") {
  for (const std::string line :
       {"python3 train.py --max-tokens 100 --tokenizer gpt2 --use-auth --lr=3e-4",
        "sh -c 'cd \"$HOME\"; ./a.out  | tee log' https://example.org:8080/a?b=c",
        "/opt/spack/app-0123456789abcdef0123456789abcdef/bin/app 'unclosed",
        "CUDA_VISIBLE_DEVICES=GPU-0ecb8783-d484-6f3f-bb0a-c1c9301d183d app Llama-3.1-8B-Instruct"})
    CHECK(stored_command(line) == line);
}

TEST_CASE("sides that differ only in a secret still differ") {
  const auto record = sides_with({{"URL", "db://ann:hunter2@x"}, {"DB_PASS", "hunter4"}},
                                 {{"URL", "db://ann:hunter3@x"}, {"DB_PASS", "hunter4"}});
  CHECK(!contains(to_json(record), "hunter"));
  const auto& a = record.series[0].condition.environment;
  const auto& b = record.series[1].condition.environment;
  CHECK(a.at("URL") != b.at("URL"));
  CHECK(a.at("DB_PASS") == b.at("DB_PASS"));
  CHECK(without_secrets(record) == record);
}

TEST_CASE("an unknown variable's value is stored only if the sides differ in it") {
  const auto record = sides_with({{"SITE", "x"}, {"BATCH", "8"}, {"CUDA_MODULE_LOADING", "LAZY"}},
                                 {{"SITE", "x"}, {"BATCH", "16"}, {"CUDA_MODULE_LOADING", "LAZY"}});
  CHECK(
      record.series[1].condition.environment ==
      EnvironmentChanges{{"SITE", "(withheld)"}, {"BATCH", "16"}, {"CUDA_MODULE_LOADING", "LAZY"}});
}

TEST_CASE("a secret that the program prints again is not stored") {
  const Sample failed{.output = DriverOutput{.text = "unknown flag: --api-key hunter2"}};
  const auto record = without_secrets(
      {.series = {{.samples = {failed}}}, .settings = {{"command", "app --api-key hunter2"}}});
  CHECK(record.series[0].samples[0].output->text == "unknown flag: --api-key (withheld)");
}

}  // namespace gpulife
