#include "stats/student_t.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpulife {
namespace {

// x^a (1-x)^b / B(a,b). Unlike lgamma, lgamma_r may be called from several threads.
double beta_weight(double x, double a, double b) {
  int sign = 0;
  const double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
  return std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta);
}

// The regularised incomplete beta function, as the series x^a (1-x)^b / (a B(a,b)) times
// 2F1(a+b, 1; a+1; x). Its terms are positive, and fall quickly for x up to the mean.
double incomplete_beta(double x, double a, double b) {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(1 - x, b, a);
  double sum = 0;
  double term = 1;
  for (int n = 0; term > sum * 1e-16; ++n) {
    sum += term;
    term *= x * (a + b + n) / (a + 1 + n);
  }
  return beta_weight(x, a, b) * sum / a;
}

// Mostly within a thousandth of critical_t. The normal deviate is formula 26.2.23 of Abramowitz and
// Stegun, and Peizer and Pratt's approximation turns it into t.
double rough_critical_t(double p, double degrees) {
  const double s = std::sqrt(-2 * std::log(p / 2));
  const double z = s - (2.515517 + s * (0.802853 + s * 0.010328)) /
                           (1 + s * (1.432788 + s * (0.189269 + s * 0.001308)));
  const double n = std::max(1.0, degrees);
  const double scaled = z / (n - 2.0 / 3 + 0.1 / n);
  return std::sqrt(n * std::expm1(scaled * scaled * (n - 5.0 / 6)));
}

}  // namespace

double two_sided_p(double t, double degrees) {
  return incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5);
}

double critical_t(double p, double degrees) {
  // A fleet asks for the same few values in turn, again and again.
  thread_local std::array<std::array<double, 3>, 8> recent{};
  thread_local std::size_t oldest = 0;
  for (const auto& [known_p, known_degrees, known_t] : recent) {
    if (known_p == p && known_degrees == degrees) return known_t;
  }
  // Halley's method on log p against log t. The error after a step is about the cube of that step.
  double t = rough_critical_t(p, degrees);
  for (double step = 1; std::abs(step) > 1e-3;) {
    const double x = degrees / (degrees + t * t);
    const double tail = two_sided_p(t, degrees);
    const double slope = 2 * beta_weight(x, degrees / 2, 0.5) / tail;
    const double bend = slope + 1 - (degrees + 1) * (1 - x);
    const double linear_step = std::log(tail / p) / slope;
    step = linear_step / (1 + linear_step * bend / 2);
    t *= std::exp(step);
  }
  recent.at(oldest++ % recent.size()) = {p, degrees, t};
  return t;
}

}  // namespace gpulife
