#pragma once

#include <string>
#include <vector>

// Pictures in a report. Only HTML draws them, so they must never be the one place for an answer.
namespace gpulife {

// A bar per row, stacked from named parts.
struct BarChart {
  struct Bar {
    std::string label;
    std::vector<double> seconds;  // One for each part.
  };
  std::string title;
  std::vector<std::string> parts;
  std::vector<Bar> bars;
};

enum class Scale { count, seconds, bytes, bytes_per_second, unix_time };

struct Axis {
  std::string label;
  Scale scale = Scale::count;
  bool logarithmic = false;
};

struct Point {
  double x = 0;
  double y = 0;
  std::string name;  // Written beside it; most points have none.
};

struct Curve {
  std::string label;
  std::vector<Point> points;
  bool joined = true;
  bool alarming = false;  // Drawn to stand out.
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
};

}  // namespace gpulife
