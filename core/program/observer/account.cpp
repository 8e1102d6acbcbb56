#include "program/observer/account.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "support/clock.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// The order in which spans that are open at one moment claim it.
enum Claim {
  own_call,
  own_tracer,
  own_library,
  other_call,
  other_tracer,
  other_library,
  other_wait
};

Claim claim_of(const TimedSpan& span, int main_thread) {
  const bool is_library = span.part.kind == startup_kind::library;
  if (span.part.kind == startup_kind::tracer)
    return span.thread == main_thread ? own_tracer : other_tracer;
  if (span.thread == main_thread) return is_library ? own_library : own_call;
  if (span.waits_for_device) return other_wait;
  return is_library ? other_library : other_call;
}

bool prevails(Claim claim, const ProcessActivity& sampled) {
  if (claim == own_call) return true;
  // Whatever made a library slow to load says more than the library's name. A file that the tracer
  // waits for is one that the loader would have had to read.
  const auto& kind = sampled.part.kind;
  const bool says_more = kind == startup_kind::read || kind == startup_kind::child;
  if (claim == own_tracer || claim == own_library) return !says_more;
  if (claim == other_wait) return sampled.idle && kind == startup_kind::wait;
  return sampled.idle && (claim == other_call || !says_more);
}

// A long list hides its answer, and makes the record large.
void fold_small_parts(std::vector<StartupPart>& parts) {
  constexpr std::size_t most_listed = 150;
  if (parts.size() <= most_listed) return;
  // The largest packages keep all of their time, so that it can be compared with Python's own log.
  constexpr std::size_t most_packages = 10;
  std::set<std::string> packages;
  for (const auto& part : parts) {
    if (packages.size() < most_packages) packages.insert(part.package);
  }
  std::map<std::pair<std::string, std::string>, double> rest;
  for (const auto& part : std::span(parts).subspan(most_listed))
    rest[{part.in_other_call ? startup_kind::driver : part.kind,
          packages.contains(part.package) ? part.package : ""}] += part.seconds;
  parts.resize(most_listed);
  for (const auto& [key, seconds] : rest) {
    const auto& [kind, package] = key;
    parts.push_back(
        {kind, kind == startup_kind::unexplained ? "" : smaller_parts, seconds, package});
  }
  sort_descending_by(parts, &StartupPart::seconds);
}

// From now on, for as long as the samples say the same. `slice` is the first that has not ended.
AccountPeriod sampled_period(const ObservedProcess& process, decltype(process.slices.begin()) slice,
                             std::int64_t now_ns, std::int64_t latest_end_ns) {
  static const ProcessActivity unseen;
  static const ProcessActivity exiting{{startup_kind::wait, cleanup_at_exit}};
  AccountPeriod period{now_ns, latest_end_ns, nullptr, &unseen};
  if (slice != process.slices.end()) {
    const bool has_begun = now_ns >= process.begin_ns;
    if (has_begun) period.sampled = slice->activity;
    period.end_ns = std::min(period.end_ns, has_begun ? slice->until_ns : process.begin_ns);
  } else if (process.ended && !process.slices.empty()) {
    period.sampled = &exiting;
  }
  period.part = &period.sampled->part;
  return period;
}

}  // namespace

std::vector<AccountPeriod> periods_of(const ObservedProcess& process,
                                      const std::vector<TimedSpan>& spans, std::int64_t begin_ns,
                                      std::int64_t end_ns) {
  std::vector<const TimedSpan*> waiting;
  waiting.reserve(spans.size());
  for (const auto& span : spans) waiting.push_back(&span);
  sort_descending_by(waiting, &TimedSpan::begin_ns);
  // Of spans with the same claim, the one that began last lies inside the others.
  std::set<std::tuple<Claim, std::int64_t, const TimedSpan*>> open;
  std::vector<AccountPeriod> periods;
  auto slice = process.slices.begin();
  for (auto now_ns = begin_ns; now_ns < end_ns;) {
    for (; !waiting.empty() && waiting.back()->begin_ns <= now_ns; waiting.pop_back())
      open.emplace(claim_of(*waiting.back(), process.pid), -waiting.back()->begin_ns,
                   waiting.back());
    while (!open.empty() && std::get<2>(*open.begin())->end_ns <= now_ns) open.erase(open.begin());
    while (slice != process.slices.end() && slice->until_ns <= now_ns) ++slice;

    auto period =
        sampled_period(process, slice, now_ns,
                       waiting.empty() ? end_ns : std::min(end_ns, waiting.back()->begin_ns));
    if (!open.empty()) {
      const auto [claim, order, span] = *open.begin();
      period.end_ns = std::min(period.end_ns, span->end_ns);
      if (prevails(claim, *period.sampled)) period.part = &span->part;
    }
    periods.push_back(period);
    now_ns = period.end_ns;
  }
  return periods;
}

std::vector<StartupPart> account_of(const std::vector<AccountPeriod>& periods,
                                    std::int64_t begin_ns, std::int64_t end_ns) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view,
                         std::string_view, bool>;
  std::map<Key, std::int64_t> sums;
  for (const auto& period : periods) {
    const auto inside_ns = std::min(period.end_ns, end_ns) - std::max(period.begin_ns, begin_ns);
    const auto& part = *period.part;
    if (inside_ns > 0)
      sums[{part.kind, part.name, period.sampled->part.package, part.file_system, part.peer,
            part.in_other_call}] += inside_ns;
  }
  std::vector<StartupPart> parts;
  for (const auto& [key, nanoseconds] : sums) {
    const auto [kind, name, package, file_system, peer, in_other_call] = key;
    parts.push_back({std::string(kind), std::string(name), to_seconds(nanoseconds),
                     std::string(package), std::string(file_system)});
    parts.back().peer = peer;
    parts.back().in_other_call = in_other_call;
  }
  sort_descending_by(parts, &StartupPart::seconds);
  fold_small_parts(parts);
  return parts;
}

// The traced program can scribble on this memory, so nothing in it is trusted to be in range.
std::span<const trace::LibrarySpan> claimed_spans(const trace::StartupMemory& memory) {
  return {memory.spans.data(), std::min<std::size_t>(memory.spans_claimed, memory.spans.size())};
}

std::string path_of(const trace::LibrarySpan& span) {
  return {span.path.data(), strnlen(span.path.data(), span.path.size())};
}

}  // namespace gpulife
