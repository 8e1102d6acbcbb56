#pragma once

#include <cmath>
#include <random>

#include "compare/comparison.hpp"

namespace gpulife::testing {

// How a made-up run departs from a usual one, which takes 335 ms in four long steps.
struct RunRecipe {
  std::map<Step, double> factors;
  double noise = 0.02;  // Of each sample's steps.
  int samples = 7;
  int failures = 0;  // Further samples that fail, at the end.
  unsigned seed = 1;
};

inline Series noisy_series(RunRecipe recipe = {}) {
  std::mt19937 chance(recipe.seed);
  std::normal_distribution<double> normal;
  Series series{.backend = "cuda",
                .platform = "CUDA",
                .driver = "550.1",
                .gpus = 1,
                .devices = {{.name = "H100", .type = "gpu"}}};
  const std::map<Step, double> usual{{Step::spawn, 0.001},   {Step::discovery, 0.1},
                                     {Step::context, 0.12},  {Step::build, 0.0002},
                                     {Step::release, 0.064}, {Step::exit, 0.05}};
  for (int round = 1; round <= recipe.samples + recipe.failures; ++round) {
    auto& sample = series.samples.emplace_back(Sample{.round = round});
    for (const auto& [step, seconds] : usual) {
      sample.seconds[step] = seconds * recipe.factors.try_emplace(step, 1).first->second *
                             std::exp(recipe.noise * normal(chance));
    }
    if (round > recipe.samples) sample.status = status::error;
  }
  return series;
}

inline Record run_record(const std::string& node, const RunRecipe& recipe = {}) {
  return {.node = {node}, .series = {noisy_series(recipe)}};
}

// Keeps two sides' records and summaries alive for what is made from them.
struct TwoSides {
  Records before;
  Records after;
  SummaryStore store;

  Comparison compared(const Criteria& criteria = {}) {
    return compare(store.add_all(before), store.add_all(after), criteria);
  }
};

}  // namespace gpulife::testing
