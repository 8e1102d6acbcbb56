#pragma once

#include "features/history/trends.hpp"
#include "report/answer.hpp"

// Trends in words, for every format.
namespace gpulife {

// Changes that are told as one: those of a model's several series, or of nodes that changed alike.
// The first is the largest.
using LikeChanges = std::vector<const TrendChange*>;

// Each model and each node is in one set at most, by its largest change of those that are wanted.
std::vector<LikeChanges> like_changes(const Trends& trends, TrendScope scope, bool lasting);

Strings nodes_of(const LikeChanges& changes);

// "the week of 2026-03-02", "driver 550.1"
std::string period_text(const Trends& trends, const std::string& name);

// "driver 550.1 to 560.2; persistence on to off". A fact of another period, or of fewer nodes, says
// so.
std::string facts_text(const Trends& trends, const std::vector<DatedFact>& facts,
                       const std::string& usual_period, std::size_t nodes = 1);

// What changed by how much, and when that began. It starts with a small letter.
std::string trend_sentence(const Trends& trends, const TrendChange& change);

// The slow GPU, if there is one, and what else changed when it began.
std::string cause_sentences(const Trends& trends, const TrendChange& change);

// Both, after the model or the nodes that they are of.
std::string trend_line(const Trends& trends, const LikeChanges& changes);

// What to do about a slowdown that lasts; otherwise empty.
std::string trend_advice(const TrendChange& change);

// The nodes that have failed, lost GPUs or got slower by themselves, and those that are odd today.
Troubles trend_troubles(const Trends& trends);

Paragraph trend_headline(const Trends& trends);

// Which period the others are judged against, and by which rule.
std::string trend_method(const Trends& trends);

// What could not be judged.
Strings trend_notes(const Trends& trends);

}  // namespace gpulife
