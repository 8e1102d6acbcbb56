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
    std::string note;             // At its end, instead of the parts' sum.
  };
  std::string title;
  std::vector<std::string> parts;
  std::vector<Bar> bars;
};

// A row of marks per measure: each sample, as a multiple of the median of the row's first side.
struct SpreadChart {
  struct Strip {
    std::string label;
    std::vector<std::vector<double>> seconds;  // The samples of each side.
  };
  std::string title;
  std::vector<std::string> sides;  // Empty if there is only one.
  std::vector<Strip> strips;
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
