#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/formats/html/point_names.hpp"
#include "report/formats/html/style.hpp"
#include "stats/statistics.hpp"
#include "support/sorting.hpp"
#include "support/text.hpp"

namespace gpulife::html {
namespace {

constexpr double plot_height = 320;
constexpr std::size_t most_marks_on_a_line = 40;
constexpr std::size_t most_tooltips = 300;

// Total is no part of a bar, and so has no colour there.
std::string group_tag(const Curve& curve) {
  if (curve.alarming) return "<g class='alarming'>";
  if (!curve.column) return "<g>";
  return fmt::format("<g class='column' style='color:{}'>",
                     curve.column == Column::total
                         ? "var(--ink)"
                         : part_colours.at(static_cast<std::size_t>(*curve.column)));
}

class PlotDrawing {
 public:
  // There must be a point, and each must have a place on the axes.
  explicit PlotDrawing(const Plot& plot) : figure_{.title = plot.title, .height = plot_height} {
    Values xs;
    Values ys;
    for (const auto& curve : plot.curves) {
      for (const auto& point : curve.points) {
        xs.push_back(point.x);
        ys.push_back(point.y);
      }
    }
    const double usual = median(ys);
    // From zero, so that a small change looks small.
    if (!plot.y.logarithmic && plot.y.scale != Scale::unix_time) ys.push_back(0);
    x_ = fit_axis(plot.x, xs);
    y_ = fit_axis(plot.y, ys);
    for (const auto& tick : y_.ticks) {
      frame_.left = std::max(frame_.left, text_width(tick.text) + 12);
    }
    usual_y_ = frame_.y_of(y_, usual);
    figure_.drawing = vertical_axis(y_, frame_) + horizontal_axis(x_, frame_);
    for (const auto& event : plot.events) {
      if (event.x < x_.low || event.x > x_.high) continue;
      const double x = frame_.x_of(x_, event.x);
      figure_.drawing += svg_line({x, frame_.top}, {x, frame_.bottom}, "event");
      named_.push_back({{x, frame_.bottom - line_height}, event.name, false});
    }
  }

  void add(const Curve& curve, std::size_t style) {
    std::vector<Spot> spots;
    for (const auto& point : curve.points) {
      spots.push_back({frame_.x_of(x_, point.x), frame_.y_of(y_, point.y)});
      if (!point.name.empty()) named_.push_back({spots.back(), point.name, curve.alarming});
    }
    const bool few = spots.size() <= most_marks_on_a_line;
    const auto group = group_tag(curve);
    figure_.drawing += group;
    auto swatch = group;
    if (curve.joined) {
      add_line(thinned_line(spots), style, few);
      swatch += svg_line({0, 7}, {28, 7}, fmt::format("line curve{}", style));
    }
    if (!curve.joined || few) {
      add_marks(thinned_marks(spots), style, curve.alarming ? 5 : (few ? 3.5 : 2));
      swatch += svg_marks(style, mark_path(style, {14, 7}, 4));
    }
    figure_.drawing += "</g>";
    if (!curve.label.empty()) figure_.legend += legend_entry(swatch + "</g>", curve.label);
  }

  Figure finish() {
    sort_descending_by(named_, [&](const NamedSpot& spot) {
      return std::pair(spot.alarming, std::abs(spot.at.y - usual_y_));
    });
    const auto placed = place_names(named_, marks_, frame_);
    for (const auto& name : placed) {
      figure_.drawing += svg_line(name.mark, name.anchor, "leader") +
                         svg_text({name.box.left + 3, name.anchor.y}, name.text,
                                  name.alarming ? "name alarm" : "name");
    }
    for (std::size_t i = 0; i < std::min(named_.size(), most_tooltips); ++i) {
      figure_.drawing += fmt::format(
          "<circle class='hover' cx='{:.0f}' cy='{:.0f}' r='5'><title>{}</title></circle>\n",
          named_[i].at.x, named_[i].at.y, escaped(shortened(named_[i].name, chart_width)));
    }
    if (placed.size() < named_.size()) {
      figure_.footnote = fmt::format("There is room for {} of {}; the farthest out come first.",
                                     placed.size(), counted(named_.size(), "name"));
    }
    return figure_;
  }

 private:
  void add_line(const std::vector<Spot>& spots, std::size_t style, bool few) {
    std::string points;
    for (const Spot spot : spots) points += fmt::format("{:.0f},{:.0f} ", spot.x, spot.y);
    figure_.drawing += fmt::format("<polyline class='line curve{}{}' points='{}'/>\n", style,
                                   few ? "" : " thin", points);
  }

  void add_marks(const std::vector<Spot>& spots, std::size_t style, double radius) {
    std::string path;
    for (const Spot spot : spots) path += mark_path(style, spot, radius);
    figure_.drawing += svg_marks(style, path);
    marks_.insert(marks_.end(), spots.begin(), spots.end());
  }

  Figure figure_;
  Box frame_{40, 28, chart_width - 16, plot_height - room_below};
  FittedAxis x_;
  FittedAxis y_;
  double usual_y_ = 0;
  std::vector<Spot> marks_;
  std::vector<NamedSpot> named_;
};

}  // namespace

std::string html_of(const Plot& plot) {
  auto drawable = plot;
  std::size_t dropped = 0;
  for (auto& curve : drawable.curves) {
    dropped += std::erase_if(curve.points, [&](const Point& point) {
      return !has_place_on(plot.x, point.x) || !has_place_on(plot.y, point.y);
    });
  }
  std::erase_if(drawable.curves, [](const Curve& curve) { return curve.points.empty(); });
  if (drawable.curves.empty()) return {};
  sort_by(drawable.curves, &Curve::alarming);  // Last, so on top.

  PlotDrawing drawing(drawable);
  std::size_t calm = 0;
  std::size_t alarms = 0;  // These share a colour, so they take their shapes from the other end.
  for (const auto& curve : drawable.curves) {
    drawing.add(curve,
                curve.alarming ? alarm_style - alarms++ % curve_styles : calm++ % curve_styles);
  }
  auto figure = drawing.finish();
  if (dropped > 0) {
    figure.footnote = trim(fmt::format("{} Not drawn: {} with no place on these axes.",
                                       figure.footnote, counted(dropped, "point")));
  }
  return figure_html(figure);
}

}  // namespace gpulife::html
