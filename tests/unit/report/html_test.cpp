#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "report/formats/formats.hpp"
#include "report/formats/html/point_names.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::string ticks_of(Scale scale, bool logarithmic, const std::vector<double>& values) {
  Strings texts;
  for (const auto& tick : html::fit_axis({"", scale, logarithmic}, values).ticks) {
    texts.push_back(tick.text);
  }
  return join(texts, "|");
}

std::vector<html::Spot> cloud_of(int count, html::Box area) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> along;
  std::vector<html::Spot> spots(static_cast<std::size_t>(count));
  for (auto& spot : spots) {
    spot = {std::lerp(area.left, area.right, along(random)),
            std::lerp(area.top, area.bottom, along(random))};
  }
  return spots;
}

}  // namespace

std::string page_of(const Document& document) {
  return render_html({[&] { return document; }}, {});
}

TEST_CASE("ticks are round numbers in the axis's own unit") {
  CHECK(ticks_of(Scale::seconds, false, {0, 0.233}) == "0|50 ms|100 ms|150 ms|200 ms");
  CHECK(ticks_of(Scale::seconds, false, {0, 1.9}) == "0|0.5 s|1 s|1.5 s");
  CHECK(ticks_of(Scale::seconds, true, {5e-6, 0.2}) == "10 us|100 us|1 ms|10 ms|100 ms");
  CHECK(ticks_of(Scale::seconds, true, {0.3, 3}) == "500 ms|1 s|2 s");
  CHECK(ticks_of(Scale::count, false, {1, 2}) == "1|2");
  CHECK(ticks_of(Scale::count, false, {-3, 3}) == "-3|-2|-1|0|1|2|3");
  CHECK(ticks_of(Scale::bytes, true, {0x1p12, 0x1p28}) ==
        "4 KiB|32 KiB|256 KiB|2 MiB|16 MiB|128 MiB");
  CHECK(ticks_of(Scale::bytes_per_second, false, {0, 41.7e9}) ==
        "0|10 GB/s|20 GB/s|30 GB/s|40 GB/s");
}

TEST_CASE("a time axis shows the clock, and the date at midnight") {
  constexpr double new_year = 1767225600;
  CHECK(ticks_of(Scale::unix_time, false, {new_year + 60, new_year + 75}) ==
        "00:01:00|00:01:05|00:01:10|00:01:15");
  CHECK(ticks_of(Scale::unix_time, false, {new_year - 7200, new_year + 7200}) ==
        "22:00|23:00|2026-01-01|01:00|02:00");
  CHECK(ticks_of(Scale::unix_time, false, {new_year, new_year + 4 * 86400}) ==
        "2026-01-01|2026-01-02|2026-01-03|2026-01-04|2026-01-05");
}

TEST_CASE("any values lie within their axis, which has a few ticks that all differ") {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> exponent(-17, 17);
  for (int round = 0; round < 1000; ++round) {
    const Axis axis{"", static_cast<Scale>(round % 5), round % 2 == 0};
    const double one = std::pow(10, exponent(random));
    const double other = round % 3 == 0 ? one : one * (1 + std::pow(10, exponent(random)));
    if (!html::has_place_on(axis, other)) continue;
    const auto fitted = html::fit_axis(axis, {one, other});
    CAPTURE(round);
    REQUIRE(fitted.fraction(one) >= 0);
    REQUIRE(fitted.fraction(other) <= 1);
    REQUIRE(!fitted.ticks.empty());
    REQUIRE(fitted.ticks.size() <= 10);
    REQUIRE(std::ranges::adjacent_find(fitted.ticks, {}, &html::Tick::text) == fitted.ticks.end());
  }
}

TEST_CASE("a time at the left end of its axis is a line clear of the zero beside it") {
  const html::Box frame{40, 28, 800, 270};
  const auto baseline_in = [](const std::string& svg) {
    return std::stod(svg.substr(svg.find(" y='", svg.find("<text")) + 4));
  };
  const auto times = html::fit_axis({"", Scale::unix_time}, {1767225660, 1767225663});
  const auto seconds = html::fit_axis({"", Scale::seconds}, {0, 0.04});
  CHECK(baseline_in(html::horizontal_axis(times, frame)) -
            baseline_in(html::vertical_axis(seconds, frame)) >=
        html::line_height);
}

TEST_CASE("thinning keeps a lone mark and a line's single spike") {
  auto spots = cloud_of(10000, {0, 100, 800, 300});
  spots.push_back({400, 5});
  const auto marks = html::thinned_marks(spots);
  CHECK(marks.size() <= html::most_marks);
  CHECK(std::ranges::min(marks, {}, &html::Spot::y).y == 5);

  std::ranges::sort(spots, {}, &html::Spot::x);
  const auto line = html::thinned_line(spots);
  CHECK(line.size() <= 4 * 801);
  CHECK(std::ranges::min(line, {}, &html::Spot::y).y == 5);
}

TEST_CASE("the names of crowded points cover neither each other nor a mark") {
  const html::Box frame{0, 0, 800, 250};
  const auto marks = cloud_of(100, {780, 10, 795, 60});
  std::vector<html::NamedSpot> spots;
  spots.reserve(marks.size());
  for (const auto mark : marks) spots.push_back({mark, "node" + std::to_string(spots.size())});
  const auto placed = html::place_names(spots, marks, frame);
  REQUIRE(placed.size() >= 10);
  CHECK(placed.size() <= html::most_names);
  CHECK(placed[0].text == "node0");
  for (const auto& name : placed) {
    CHECK(name.box.right <= frame.right);
    CHECK(std::ranges::count_if(placed,
                                [&](auto& other) { return name.box.overlaps(other.box); }) == 1);
    CHECK(std::ranges::none_of(marks, [&](auto at) {
      return name.box.overlaps({at.x, at.y, at.x, at.y});
    }));
  }
}

TEST_CASE("values that no axis can hold are left out, and the plot says so") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> odd{std::nan(""), infinity, -infinity, 1e308, -1, 0, 1};
  Plot plot{.y = {"", Scale::seconds, true}, .curves = {{"odd"}, {"empty"}}};
  for (const double value : odd) plot.curves[0].points.push_back({1, value});
  const auto page = page_of({plot, BarChart{"", Strings(odd.size(), "part"), {{"bar", odd}}},
                             SpreadChart{"", {}, {{"strip", {odd, {}}}}}});
  CHECK(contains(page, "Not drawn: 6 points"));
  CHECK(!contains(page, "nan"));
  CHECK(!contains(page, "inf"));
  CHECK(!contains(page_of({Plot(), BarChart(), SpreadChart()}), "<figure>"));
}

TEST_CASE("two alarming curves can be told apart") {
  const Curve alarm{"leak", {{1, 1}, {2, 2}}, true, true};
  const auto page = page_of({Plot{.curves = {alarm, alarm}}});
  CHECK(contains(page, "<g class='alarming'><polyline class='line curve7'"));
  CHECK(contains(page, "<g class='alarming'><polyline class='line curve6'"));
}

TEST_CASE("no text of any block becomes markup") {
  const std::string text = "<i>'\"&\x1b\xff";
  const Axis axis{text};
  const auto page = page_of({Paragraph{text}, Paragraph{text}, List{text, {{text, text}}},
                             Table{text, {{text}}, {{text, {{text, text}}, {text}}}},
                             BarChart{text, {text}, {{text, {1}, text}}},
                             SpreadChart{text, {text}, {{text, {{1}}}}},
                             Plot{text, axis, axis, {{text, {{1, 1, text}}}}}});
  const std::string shown = "&lt;i&gt;&#39;&quot;&amp;\\x1b\\xff";
  CHECK(contains(page, "<h1>" + shown + "</h1>"));
  CHECK(page.find("<i>") == std::string::npos);
  CHECK(page.find_first_of("\x1b\xff") == std::string::npos);
}

TEST_CASE("what is for a page only stays out of the other formats") {
  Document document{on_page_only(Paragraph{"answer"}), Paragraph{"text"},
                    on_page_only(List{"Notes", {{"note"}}})};
  CHECK(render_terminal({[&] { return document; }}, {}) == "text\n");
  CHECK(render_markdown({[&] { return document; }}, {}) == "text\n");
  CHECK(contains(page_of(document), "<li>note</li>"));
}

}  // namespace gpulife
