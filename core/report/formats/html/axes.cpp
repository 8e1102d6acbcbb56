#include "report/formats/html/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/clock.hpp"

namespace gpulife::html {
namespace {

constexpr double most_ticks = 8;
constexpr double last_unix_time = 1e11;

struct Unit {
  double size;
  const char* name;
};

// The largest that the value has one of.
Unit unit_for(Scale scale, double value) {
  std::vector<Unit> units{{1, ""}};
  if (scale == Scale::seconds) units = {{1e-9, " ns"}, {1e-6, " us"}, {1e-3, " ms"}, {1, " s"}};
  if (scale == Scale::bytes) {
    units = {{1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}};
  }
  if (scale == Scale::bytes_per_second) {
    units = {{1, " B/s"}, {1e3, " kB/s"}, {1e6, " MB/s"}, {1e9, " GB/s"}, {1e12, " TB/s"}};
  }
  while (units.size() > 1 && std::abs(value) < units.back().size * 0.999999) units.pop_back();
  return units.back();
}

Tick tick_at(double value, Unit unit) {
  return {value, value == 0 ? "0" : fmt::format("{:.7g}{}", value / unit.size, unit.name)};
}

// The least of 1, 2, 5, 10, 20... that is not below the value.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::vector<double> multiples_within(const FittedAxis& fitted, double step) {
  std::vector<double> values;
  const double first = std::ceil(fitted.low / step);
  for (int i = 0; i <= most_ticks && (first + i) * step <= fitted.high; ++i) {
    values.push_back((first + i) * step);
  }
  return values;
}

std::vector<Tick> even_ticks(const FittedAxis& fitted, Scale scale, bool whole_numbers) {
  const double least = (fitted.high - fitted.low) / most_ticks;
  double step = scale == Scale::bytes ? std::exp2(std::ceil(std::log2(least))) : round_step(least);
  if (whole_numbers) step = std::max(step, 1.0);
  const auto values = multiples_within(fitted, step);
  std::vector<Tick> ticks;
  ticks.reserve(values.size());
  for (const double value : values) {
    const double largest = std::max(std::abs(values.front()), std::abs(values.back()));
    ticks.push_back(tick_at(value, unit_for(scale, largest)));
  }
  return ticks;
}

std::vector<Tick> power_ticks(const FittedAxis& fitted, Scale scale) {
  const double base = scale == Scale::bytes ? 2 : 10;
  const double low = std::log(fitted.low) / std::log(base);
  const double high = std::log(fitted.high) / std::log(base);
  const int stride = static_cast<int>(std::ceil((high - low) / most_ticks));
  const bool finer = base == 10 && high - low < most_ticks / 3;
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::floor(low / stride)) * stride; power <= high;
       power += stride) {
    for (const double factor : {1, 2, 5}) {
      const double value = factor * std::pow(base, power);
      if ((finer || factor == 1) && value >= fitted.low && value <= fitted.high) {
        ticks.push_back(tick_at(value, unit_for(scale, value)));
      }
    }
  }
  return ticks;
}

std::vector<Tick> clock_ticks(const FittedAxis& fitted) {
  constexpr double minute = 60;
  constexpr double hour = 3600;
  constexpr double day = 86400;
  constexpr std::array steps{1.,     2.,       5.,         10.,         15.,         30.,
                             minute, 120.,     5 * minute, 10 * minute, 15 * minute, 30 * minute,
                             hour,   2 * hour, 3 * hour,   6 * hour,    12 * hour,   day};
  const double least = (fitted.high - fitted.low) / most_ticks;
  const double step =
      least > day ? day * round_step(least / day) : *std::ranges::lower_bound(steps, least);
  std::vector<Tick> ticks;
  for (const double value : multiples_within(fitted, step)) {
    const auto stamp = utc_timestamp(value);
    const bool at_midnight = std::fmod(value, day) == 0;
    ticks.push_back(
        {value, at_midnight ? stamp.substr(0, 10) : stamp.substr(11, step < minute ? 8 : 5)});
  }
  return ticks;
}

// Leaves room for the marks at the ends, and gives a single value a range to stand in.
void widen(FittedAxis& fitted, Scale scale) {
  constexpr double margin = 0.04;
  if (fitted.logarithmic) {
    const double ratio = fitted.high / fitted.low;
    const double factor = ratio < 1.001 ? 1.1 : std::pow(ratio, margin);
    fitted.low /= factor;
    fitted.high *= factor;
    return;
  }
  const double span = fitted.high - fitted.low;
  double room = span * margin;
  if (scale == Scale::unix_time) {
    room = span < 2 ? 1 : room;
  } else if (span <= std::max(1e-4 * std::abs(fitted.high), 1e-18)) {
    room = std::abs(fitted.high) < 1e-18 ? 1 : std::abs(fitted.high) / 10;
  }
  if (fitted.low != 0) fitted.low -= room;
  fitted.high += room;
}

}  // namespace

double FittedAxis::fraction(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

bool has_place_on(const Axis& axis, double value) {
  if (axis.scale == Scale::unix_time) return value >= 0 && value < last_unix_time;
  return std::abs(value) < 1e18 && (!axis.logarithmic || value > 1e-18);
}

FittedAxis fit_axis(const Axis& axis, const std::vector<double>& values) {
  const auto range = std::ranges::minmax(values);
  FittedAxis fitted{axis.label, axis.logarithmic && axis.scale != Scale::unix_time, range.min,
                    range.max};
  widen(fitted, axis.scale);
  if (axis.scale == Scale::unix_time) {
    fitted.ticks = clock_ticks(fitted);
    const auto zone = "UTC, from " + utc_timestamp(range.min).substr(0, 10);
    fitted.label =
        axis.label.empty() || axis.label == "UTC" ? zone : axis.label + " (" + zone + ")";
    return fitted;
  }
  if (fitted.logarithmic) {
    fitted.ticks = power_ticks(fitted, axis.scale);
    fitted.label += " (log scale)";
  }
  if (fitted.ticks.size() < 3) {
    const auto is_whole = [](double value) { return value == std::floor(value); };
    const bool counts = axis.scale == Scale::count || axis.scale == Scale::bytes;
    fitted.ticks = even_ticks(fitted, axis.scale, counts && std::ranges::all_of(values, is_whole));
  }
  return fitted;
}

std::string horizontal_axis(const FittedAxis& fitted, const Box& frame) {
  auto svg = svg_line({frame.left, frame.bottom}, {frame.right, frame.bottom}, "axis");
  double free_from = 0;
  for (const auto& tick : fitted.ticks) {
    const double x = frame.x_of(fitted, tick.value);
    const double half = text_width(tick.text) / 2;
    svg += svg_line({x, frame.top}, {x, frame.bottom}, "grid");
    if (x - half < free_from || x + half > chart_width) continue;
    // The label sits a full line down, so that a wide one clears the vertical axis's lowest label.
    svg += svg_text({x, frame.bottom + line_height}, tick.text, "tick middle");
    free_from = x + half + letter_width;
  }
  return svg + svg_text({(frame.left + frame.right) / 2, frame.bottom + 36},
                        shortened(fitted.label, frame.right - frame.left), "middle");
}

std::string vertical_axis(const FittedAxis& fitted, const Box& frame) {
  std::string svg;
  double free_up_to = frame.bottom;
  for (const auto& tick : fitted.ticks) {
    const double y = frame.y_of(fitted, tick.value);
    svg += svg_line({frame.left, y}, {frame.right, y}, "grid");
    if (y > free_up_to) continue;
    svg += svg_text({frame.left - 8, y}, tick.text, "tick end");
    free_up_to = y - line_height;
  }
  return svg + svg_text({0, line_height / 2}, shortened(fitted.label, chart_width));
}

}  // namespace gpulife::html
