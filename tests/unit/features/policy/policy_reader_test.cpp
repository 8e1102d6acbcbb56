#include "features/policy/policy_reader.hpp"

#include <doctest/doctest.h>

#include "support/error.hpp"

namespace gpulife::testing {
namespace {

Policy policy_in(const std::string& text) {
  return parse_policy(text, "etc/site.toml", {"gpu-busy", "node-slow"});
}

std::string complaint_about_policy(const std::string& text) {
  try {
    policy_in(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string rule_lines(const Policy& policy, const std::string& node, const std::string& model) {
  Strings lines;
  for (const auto* rule : policy.rules_for(node, model))
    lines.push_back(std::to_string(rule->line));
  return join(lines, " ");
}

}  // namespace

TEST_CASE("a node has the rules of every group that it matches, and the later of two") {
  const auto policy = policy_in(
      "gpus = 8\nmax.setup = '2s'\n"
      "[[group]]\nmodel = ['a10', 'H100']\ngpus = 4\nmax.exit = '1s'\n"
      "[[group]]\nnodes = 'n[01-02]'\nmodel = 'H100'\nmax.setup = '3s'\n");
  CHECK(rule_lines(policy, "n01", "NVIDIA A100-SXM4") == "1 2");
  CHECK(rule_lines(policy, "n01", "NVIDIA A10") == "2 5 6");
  CHECK(rule_lines(policy, "n03", "NVIDIA H100 80GB") == "2 5 6");
  CHECK(rule_lines(policy, "n02.example.org", "NVIDIA H100 80GB") == "5 6 10");
}

TEST_CASE("a policy past the limits of size or depth is refused") {
  const auto repeated = [](const std::string& text, int count = 100'000) {
    return join(Strings(static_cast<std::size_t>(count), text), "");
  };
  for (const auto& deep :
       {repeated("a.") + "a = 1", "[" + repeated("'a' . ") + "a]", "[[" + repeated("a.") + "a]]",
        "a = " + repeated("[\n", 17), "a = " + repeated("{a="), "a = {" + repeated("a.") + "a = 1}",
        R"(a = {b = """x"""", c = '\', )" + repeated("a.") + "a = 1}"})
    CHECK(contains(complaint_about_policy("gpus = 1 # it's\n" + deep), "more than 16 levels"));
  CHECK(contains(complaint_about_policy(repeated("# comment\n") + "gpus = 1"), "larger than 1 MB"));
  CHECK(contains(complaint_about_policy(repeated("[[group]]\nnodes = 'n[1-600000]'\n", 2)),
                 "more than a million nodes"));
  const auto marks = repeated("[{1.", 50);
  CHECK(complaint_about_policy("# " + marks + "\ndrivers = ['" + marks + R"(', "\")" + marks +
                               "\", '''\n" + marks + "''']") == "accepted");
}

TEST_CASE("a version is allowed by whole numbers, or by a start with a star") {
  const auto rule = policy_in("drivers = ['57', '580.17', '5.14*']").groups[0].rules.at(0);
  for (const char* allowed : {"57", "57.1", "580.17.04", "5.140"}) CHECK(rule.allows(allowed));
  for (const char* other : {"570.1", "580.178.04", "580", ""}) CHECK(!rule.allows(other));
}

TEST_CASE("a policy reads the same however TOML or an editor spells it") {
  for (const char* text :
       {"facts.mig = 'off'\nmax.setup = '1500ms'\nthreshold = '10%'",
        "\xef\xbb\xbf"
        "facts = {mig = false}\r\nmax = {setup = '1.5 s'}\r\nthreshold = 10\r\n",
        "[facts]\nmig = ['OFF']\n[max] # caf\xe9\nsetup = '1.5s'\n[threshold]\ndefault = '10 %'"}) {
    INFO(std::string(text));
    const auto policy = policy_in(text);
    const auto rules = policy.rules_for("n01", "H100");
    REQUIRE(rules.size() == 3);
    CHECK((rules[0]->allows("off") && !rules[0]->allows("on")));
    CHECK(rules[1]->amount == doctest::Approx(1.5));
    CHECK(rules[2]->amount == doctest::Approx(0.1));
  }
}

TEST_CASE("a mistake in a policy is refused with its line and the nearest right name") {
  const Facts mistakes{{"gpu = 8", "no key 'gpu'. Did you mean 'gpus'?"},
                       {"persistence = 'on'", "Did you mean 'facts.persistence'?"},
                       {"facts.persistance = 'on'", "Did you mean 'persistence'?"},
                       {"facts.mig = 'of'", "facts.mig takes on or off"},
                       {"max.setpu = '1s'", "Did you mean 'setup'?"},
                       {"mute = ['gpu-bussy']", "Did you mean 'gpu-busy'?"},
                       {"[[groups]]", "Did you mean 'group'?"},
                       {"group = 1", "begin each group with the line [[group]]"},
                       {"model = 'H100'", "Put the line [[group]] above it"},
                       {"drivers = 550.10", "text in quotation marks"},
                       {"drivers = []", "text in quotation marks"},
                       {"drivers = '570, 580'", "a list such as"},
                       {"gpus = 0", "a whole number"},
                       {"max = '2s'", "as in max.setup"},
                       {"max.setup = 2", "a time with its unit"},
                       {"max.setup = 2s", "need quotation marks"},
                       {"max_age = '6m'", "an age such as"},
                       {"threshold = 0.15", "a percentage"},
                       {"mute = 'node-slow'", "in both fail and mute"},
                       {"group = [{nodes = 'n[9-1]'}]", "rising ranges"}};
  for (const auto& mistake : mistakes) {
    const auto complaint = complaint_about_policy("fail = ['node-slow']\n\n" + mistake.first);
    INFO(complaint);
    CHECK(complaint.starts_with("etc/site.toml:3: "));
    CHECK(contains(complaint, mistake.second));
  }
  CHECK(contains(complaint_about_policy("# nothing\n"), "it has no rule"));
}

TEST_CASE("a policy allows the stand-in of what it allowed") {
  const auto policy_allowing = [](const std::string& value) {
    const PolicyRule rule{.subject = RuleSubject::fact,
                          .name = "preload",
                          .allowed = {value},
                          .text = "preload = \"" + value + "\""};
    return Policy{.file = "acme.toml", .groups = {{.rules = {rule}}}};
  };
  Redactor redactor;
  const auto rule = redacted_policy(policy_allowing("/opt/acme/*"), redactor).groups[0].rules[0];
  CHECK(rule.cited() == "FILE:0: preload = \"/opt/dir1/*\"");
  CHECK(rule.allows(redactor.redacted(Privacy::path, "/opt/acme/libsite.so")));
  CHECK(!rule.allows(redactor.redacted(Privacy::path, "/opt/other/libsite.so")));
  CHECK_THROWS_AS(redacted_policy(policy_allowing("/opt/ac*"), redactor), InputError);
}

}  // namespace gpulife::testing
