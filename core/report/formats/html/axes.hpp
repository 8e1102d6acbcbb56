#pragma once

#include <string>
#include <vector>

#include "report/formats/html/markup.hpp"

namespace gpulife::html {

// A round value on an axis, with the text that is written there.
struct Tick {
  double value = 0;
  std::string text;
};

// An axis that is fitted to its values. Charts ask it for their ticks and where a value lies.
struct FittedAxis {
  std::string label;
  bool logarithmic = false;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;

  // 0 at the low end, 1 at the high end.
  double fraction(double value) const;
};

bool has_place_on(const Axis& axis, double value);

// There must be values, and each must have a place on the axis.
FittedAxis fit_axis(const Axis& axis, const std::vector<double>& values);

// A rectangle in a chart: the frame that values are drawn in, a part of a bar, or a name.
struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  bool overlaps(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
  double x_of(const FittedAxis& fitted, double value) const {
    return left + fitted.fraction(value) * (right - left);
  }
  double y_of(const FittedAxis& fitted, double value) const {
    return bottom - fitted.fraction(value) * (bottom - top);
  }
};

// What a horizontal axis takes below its frame.
inline constexpr double room_below = 50;

// Grid lines across the frame, with their values and the axis's label outside it.
std::string horizontal_axis(const FittedAxis& fitted, const Box& frame);
std::string vertical_axis(const FittedAxis& fitted, const Box& frame);

}  // namespace gpulife::html
