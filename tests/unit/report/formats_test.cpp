#include "report/formats/formats.hpp"

#include <doctest/doctest.h>

#include "features/run/lifecycle_view.hpp"

using namespace gpulife;

namespace {

Report report_that_logs(std::vector<Part>& built) {
  const auto logged = [&](Part part, const auto& result) {
    return [&built, part, result] {
      built.push_back(part);
      return result;
    };
  };
  const Rows rows{{"name", "time"}, {{"=1+1", "2"}, {"a,\"b\"", "-3"}}};
  return {.document = logged(Part::document, Document{Paragraph{"text"}}),
          .rows = logged(Part::rows, rows),
          .published_rows = logged(Part::published_rows, rows),
          .json = logged(Part::json, std::string("{}\n")),
          .metrics = logged(Part::metrics, std::vector<MetricFamily>{{"a", "b", {{"", 1}}}}),
          .toml = logged(Part::toml, std::vector<TomlSection>{{"comment"}})};
}

}  // namespace

TEST_CASE("a format builds the part that its row names, once, and no other") {
  for (const auto& format : all_formats) {
    std::vector<Part> built;
    CHECK(!format.render(report_that_logs(built), {}).empty());
    CHECK(built == std::vector{format.part});
  }
}

TEST_CASE("the formats on offer follow from a report's parts") {
  const Report only_rows{.rows = [] { return Rows(); }};
  CHECK(contains(formats_for(only_rows.parts()), "csv"));
  CHECK(!contains(formats_for(only_rows.parts()), "table"));
  std::vector<Part> built;
  CHECK(formats_for(report_that_logs(built).parts()).size() == all_formats.size());
  CHECK(built.empty());
}

TEST_CASE("rows stay text in a spreadsheet, and go on without their headings") {
  std::vector<Part> built;
  const auto report = report_that_logs(built);
  CHECK(render_csv(report, {}) == "name,time\n'=1+1,2\n\"a,\"\"b\"\"\",-3\n");
  CHECK(render_classic(report, {.continued = true}) == "'=1+1\t2\na,\"b\"\t-3\n");
}

TEST_CASE("empty blocks leave no trace, and a verbatim line is neither wrapped nor coloured") {
  const std::string line = "OK: " + std::string(150, 'x');
  const Report report{[&] {
    return Document{Paragraph{.text = line, .tone = Tone::bad, .verbatim = true}, Paragraph(),
                    List{"Title"}, table_of("", {"Title"}, {})};
  }};
  CHECK(render_terminal(report, {.colour = true}) == line + "\n");
  CHECK(!contains(render_markdown(report, {}) + render_html(report, {}), "Title"));
}

TEST_CASE("a condensed record still tells of missing GPUs in its metrics, and gains no row") {
  const Sample survey{.status = status::absent, .failure = Failure{.step = "discovery"}};
  const Series on_cpu{.backend = "opencl",
                      .devices = {{.type = "cpu"}},
                      .samples = {{.seconds = {{Step::load, 0.1}}}}};
  const Records whole{
      {.node = {"n01"}, .backends = {{.name = "cuda", .survey = survey}}, .series = {on_cpu}}};
  const Records small{condensed(whole[0], true)};
  CHECK(contains(render_prometheus(lifecycle_report(small, {}), {}), "backend=\"cuda\""));
  for (const auto render : {render_csv, render_prometheus})
    CHECK(render(lifecycle_report(small, {}), {}) == render(lifecycle_report(whole, {}), {}));
}

TEST_CASE("a condensed record gives the same rows and metrics") {
  Series series{.backend = "api", .gpus = 1};
  for (const double seconds : {0.1, 0.5, 0.2})
    series.samples.push_back(
        {.seconds = {{Step::load, seconds}, {Step::context, 1 - seconds * seconds}}});
  series.samples.push_back({.status = status::crash});
  const Records whole{{.node = {"n01"}, .series = {series}}};
  const Records small{condensed(whole[0], true)};
  CHECK(small[0].series[0].samples.size() == 2);
  for (const auto render : {render_csv, render_prometheus})
    CHECK(render(lifecycle_report(small, {.steps = true}), {}) ==
          render(lifecycle_report(whole, {.steps = true}), {}));
  CHECK(render_csv(lifecycle_report(Records{condensed(whole[0], false)}, {}), {}) ==
        render_csv(lifecycle_report(whole, {}), {}));
}
