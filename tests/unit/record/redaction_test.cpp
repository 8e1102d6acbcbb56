#include "record/privacy/redaction.hpp"

#include <doctest/doctest.h>

#include <random>

#include "record/json/record_json.hpp"
#include "record/privacy/text_visitor.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

// Gives every list, map and optional part of a record an entry, so that no field is left out.
struct RecordFiller {
  template <class Value>
  void operator()(const char* key, Value& value, Privacy /*privacy*/ = {}) {
    if constexpr (std::is_same_v<Value, std::string>) {
      value = "x";
    } else if constexpr (requires { &Value::from_record; }) {
      value = Value::from_record("x");
    } else if constexpr (requires { value.has_value(); }) {
      (*this)(key, value.emplace());
    } else if constexpr (requires { value.begin()->first.size(); }) {
      (*this)(key, value["x"]);
    } else if constexpr (requires { value.emplace_back(); }) {
      (*this)(key, value.emplace_back());
    } else if constexpr (std::is_class_v<Value> && !requires { value.begin(); }) {
      fields(*this, value);
    }
  }
  void operator()(const char* /*key*/, auto& facts, FactScope scope) {
    facts["x"] = "x";
    if (scope == FactScope::variable) facts["CUDA_CACHE_PATH"] = "x";
    for (const auto& name : listed_facts(scope)) facts[name] = "x";
  }
  void always(const char* key, auto& value, auto... privacy) { (*this)(key, value, privacy...); }
  void required(const char* key, auto& value, auto... privacy) { (*this)(key, value, privacy...); }
  void signed_number(const char* /*key*/, double& /*value*/) {}
  void notes(const char* /*texts_key*/, const char* /*ids_key*/, Notes& all) {
    all = {{.saved_text = "x"}, {"x", {"x"}, "x"}};
    for (const auto* kind : NoteKind::all()) all.push_back(kind->with(Strings(4, "x")));
  }
};

// The marker, alone or beside what is public.
std::string marked_text(std::mt19937& random) {
  static const Strings shapes = split(
      "@|@.py|@.py:7|/@|/usr/@/x|/usr/lib/lib@.so.1|/home/@|~/@|/dev/shm/@|libcuda.so.@|lib@.so|"
      "python3 @|python3 -m @|python@|python3.@|python3 #@|@ "
      "#2|torch_@|torch.@|@/torch|datasets/@|@.icd|"
      "/x/site-packages/@/a.py|CUDA_@|@_VISIBLE_DEVICES|CUDA_CACHE_PATH=@|--user=@|-I@|GPU-@|$@|"
      "output:@|@:1|https://ann:@/x|it failed: '@'|a\n@|7@|0x@|@ (clFinish)|\u00e9@\xff",
      '|');
  const auto marker = random() % 2 == 0 ? "zqx" : "ZQX";
  return replace_all(shapes.at(random() % shapes.size()), "@",
                     marker + (random() % 2 == 0 ? "" : std::to_string(random() % 3)));
}

std::string redacted_as(Privacy privacy, const std::string& text) {
  return Redactor({.hosts = {"gpu-07.lab", ""}, .users = {"root"}, .homes = {"/users/ann"}})
      .redacted(privacy, text);
}

}  // namespace

TEST_CASE("a marker in any text that is not classed as harmless is gone after redaction") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::size_t planted = 0;
    TextVisitor planter{[&](Privacy privacy, std::string& text) {
      if (privacy == Privacy::harmless || text != "x") return;
      text = marked_text(random);
      ++planted;
    }};
    Record record;
    WatchInterval interval;
    RecordFiller filler;
    fields(filler, record);
    fields(filler, interval);
    fields(planter, record);
    fields(planter, interval);
    REQUIRE(planted > 200);
    Redactor redactor;
    auto text = to_json(redactor.redacted(record)) + to_json(redactor.redacted(interval));
    const auto timeline = redactor.redacted(
        Timeline{.spans = {{marked_text(random)}}, .process_names = {{1, marked_text(random)}}});
    text += timeline.spans[0].name + timeline.process_names.at(1);
    const auto at = lower(text).find("zqx");
    INFO("seed ", seed, ": ", at == text.npos ? "" : text.substr(at - 60, 90));
    CHECK(at == text.npos);
  }
}

TEST_CASE("each class keeps what is public") {
  using enum Privacy;
  const std::vector<std::tuple<Privacy, const char*, const char*>> cases{
      {withheld, "it failed", "(withheld)"},
      {label, "before", "LABEL"},
      {uuid, "GPU-0ecb8783-d484-6f3f-bb0a-c1c9301d183d", "GPU-uuid0"},
      {program, "python3.12 #2", "python3.12 #2"},
      {program, "model #2", "PROGRAM #2"},
      {command, "/opt/x/bin/python3 run.py 7", "python3 ..."},
      {ready_condition, "output:up", "output:VALUE"},
      {ready_condition, "port:8000", "port:8000"},
      {path, "/usr/lib/x86_64-linux-gnu/libcuda.so.580.178.04", nullptr},
      {path, "/usr/local/cuda-13.0/compat:/etc/OpenCL/vendors/pocl.icd", nullptr},
      {path, "/users/ann/.nv/ComputeCache:/data/root", "~/.nv/ComputeCache:/data/USER"},
      {path, "/scratch/model/libmodel.so.1", "/scratch/dir1/FILE"},
      {code, "torch/cuda/memory.py:180", nullptr},
      {code, "libgfortran-83c28eba.so.5", nullptr},
      {code, "_ctypes.cpython-312-x86_64-linux-gnu.so", nullptr},
      {code, "python3 run_all.py", "python3 FILE"},
      {code, "Linux's cleanup at exit", nullptr},
      {variable, "CUDA_MODULE_LOADING", nullptr},
      {variable, "CUDA_ACME", "CUDA_NAME"},
      {known_value, "EAGER", nullptr},
      {unknown_value, "4", nullptr},
      {unknown_value, "cache", "VALUE"},
      {message, "libLLVM-15.so.1: cannot open shared object file: Permission denied", nullptr},
      {message, "a\nlog", "(withheld)"},
      {own_words, "Without root, 2 GPUs take 1.50 s.", nullptr},
      {own_words, "on gpu-07 at 10.1.2.3, job 12345678", "on HOST at NAME, job NAME2"}};
  for (const auto& [privacy, text, wanted] : cases)
    CHECK(redacted_as(privacy, text) == std::string(wanted == nullptr ? text : wanted));
}

TEST_CASE("a name has one stand-in, also where a sentence quotes it") {
  const Record whole{
      .node = {.name = "n1", .environment = {{"CUDA_CACHE_PATH", "/scratch/model"}}},
      .series = {{.devices = {{.name = "Quadro Z9"}}, .condition = {.program = "probe"}}},
      .findings = {{.summary = "probe waits for /scratch/model on n1's Quadro Z9"}},
      .notes = {{"left-running", {"other", "probe"}}, {.saved_text = "An old note."}}};
  Redactor redactor;
  const auto record = redactor.redacted(whole);
  CHECK(record.findings[0].summary == "PROGRAM waits for /scratch/dir1 on HOST's Quadro Z9");
  CHECK(texts_of(record.notes) ==
        Strings{"PROGRAM2 and PROGRAM went on running after the program had ended.",
                "--redact has withheld notes."});
  CHECK(redactor.redacted(Record{.node = {"n2"}}).node.name == "HOST2");
  CHECK(redactor.redacted(whole) == record);
}

TEST_CASE("a process without a name does not make a program of the word 'a'") {
  const Sample sample{.start = {.parts = {{startup_kind::wait, "a pipe"}}, .process = "a process"}};
  const auto record = Redactor().redacted(Record{.series = {{.samples = {sample}}}});
  CHECK(record.series[0].samples[0].start.parts[0].name == "a pipe");
}

TEST_CASE("a child with an everyday name is a program like any other") {
  const Sample sample{.start = {.parts = {{startup_kind::child, "model"}}}};
  const auto record = Redactor().redacted(
      Record{.series = {{.condition = {.program = "app"}, .samples = {sample}}}});
  CHECK(record.series[0].samples[0].start.parts[0].name == "PROGRAM2");
}

}  // namespace gpulife
