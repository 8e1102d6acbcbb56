#include "compare/summaries/observations.hpp"

#include <algorithm>
#include <cmath>

#include "compare/summaries/summary.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// Values with how often each occurred.
class WeightedValues {
 public:
  void add(const Observation& observation) {
    const auto& counts = observation.counts;
    for (std::size_t i = 0; i < observation.values.size(); ++i) {
      entries_.emplace_back(observation.values[i], i < counts.size() ? counts[i] : 1);
      total_ += entries_.back().second;
    }
  }

  std::uint64_t total() const { return total_; }

  // As `quantile` would give for the values written out.
  std::optional<double> at(double fraction) {
    if (total_ == 0) return std::nullopt;
    std::ranges::sort(entries_);
    const double rank = fraction * static_cast<double>(total_ - 1);
    const double below = ranked(std::floor(rank));
    return below + (ranked(std::ceil(rank)) - below) * (rank - std::floor(rank));
  }

 private:
  double ranked(double rank) const {
    for (const auto& [value, count] : entries_) {
      rank -= static_cast<double>(count);
      if (rank < 0) return value;
    }
    return entries_.back().first;
  }

  std::vector<std::pair<double, std::uint64_t>> entries_;
  std::uint64_t total_ = 0;
};

WeightedValues pooled(const Series& series, const Quantity& quantity) {
  WeightedValues values;
  for (const auto& sample : series.samples) {
    const auto* observation = observation_of(sample, quantity);
    if (sample.counts() && observation != nullptr) values.add(*observation);
  }
  return values;
}

// Noise only adds time, so each sample's best value tells most about the condition itself.
double typical_best(const Timing& timing) {
  Values best;
  for (const auto& sample : timing.series->samples) {
    const auto* observation = observation_of(sample, timing.quantity);
    if (sample.counts() && observation != nullptr)
      best.push_back(std::ranges::min(observation->values));
  }
  return median(best);
}

void add_block_medians(const Values& values, Values& medians) {
  const auto blocks = std::min(std::ssize(values), std::ptrdiff_t{least_samples});
  for (std::ptrdiff_t block = 0; block < blocks; ++block) {
    medians.push_back(median({values.begin() + std::ssize(values) * block / blocks,
                              values.begin() + std::ssize(values) * (block + 1) / blocks}));
  }
}

}  // namespace

const Observation* observation_of(const Sample& sample, const Quantity& quantity) {
  const auto found = std::ranges::find_if(sample.probe.observations, [&](const Observation& each) {
    return each.quantity == quantity && !each.values.empty();
  });
  return found == sample.probe.observations.end() ? nullptr : &*found;
}

std::optional<double> seconds_of(const Sample& sample, const Quantity& quantity) {
  WeightedValues values;
  if (const auto* observation = observation_of(sample, quantity)) values.add(*observation);
  return values.at(0.5);
}

Values values_of(const Series& series, const Quantity& quantity) {
  const bool few_samples = counted_samples(series) < fewest_samples_without_blocks;
  Values medians;
  for (const auto& sample : series.samples) {
    const auto* observation = observation_of(sample, quantity);
    if (!sample.counts() || observation == nullptr) continue;
    if (few_samples && observation->counts.empty()) {
      add_block_medians(observation->values, medians);
    } else if (const auto seconds = seconds_of(sample, quantity)) {
      medians.push_back(*seconds);
    }
  }
  return medians;
}

std::optional<double> pooled_quantile(const Series& series, const Quantity& quantity,
                                      double fraction) {
  return pooled(series, quantity).at(fraction);
}

std::uint64_t pooled_count(const Series& series, const Quantity& quantity) {
  return pooled(series, quantity).total();
}

std::vector<Quantity> timed_quantities(const Series& series) {
  std::vector<Quantity> quantities;
  for (const auto& sample : series.samples) {
    for (const auto& each : sample.probe.observations) {
      const bool is_time = sample.counts() && each.unit == "s" && !each.values.empty();
      if (is_time && std::ranges::count(quantities, each.quantity) == 0)
        quantities.push_back(each.quantity);
    }
  }
  return quantities;
}

std::string name_of(const Quantity& quantity) {
  return quantity.name + (quantity.bytes == 0 ? "" : ", " + format_bytes(quantity.bytes)) +
         (quantity.gap_seconds == 0 ? "" : " after " + format_duration(quantity.gap_seconds));
}

bool clearly_slower(const Timing& slow, const Timing& fast, const Margin& margin) {
  const auto slow_at_best = pooled_quantile(*slow.series, slow.quantity, 0.25);
  const auto fast_at_worst = pooled_quantile(*fast.series, fast.quantity, 0.75);
  const auto exceeds = [&](double longer, double shorter) {
    return shorter > 0 && margin.is_exceeded(shorter, longer);
  };
  return slow_at_best && fast_at_worst && *slow_at_best > *fast_at_worst &&
         exceeds(slow.median(), fast.median()) && exceeds(typical_best(slow), typical_best(fast));
}

}  // namespace gpulife
