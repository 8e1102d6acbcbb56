#include "program/tracer/handles.hpp"

#include <algorithm>

#include "program/tracer/accounts.hpp"

namespace gpulife::trace {
namespace {

struct NamedHandle {
  Word handle;
  SubjectId subject;
  bool was_used;
};

// The kernel gives these pages only as they are touched. An object is in the row that its handle
// chooses, so that reading needs no lock.
std::array<NamedHandle, 16384> named_handles;
using PlacementRow = std::array<Placement, 16>;
std::array<PlacementRow, 2048> placements;
std::array<bool, placements.size()> rows_in_use;
bool placements_overflowed = false;

// Handles are aligned addresses, so their low bits would not do.
std::size_t spread(Word handle, std::size_t size) {
  return (handle * 0x9e3779b97f4a7c15 >> 40U) % size;
}

NamedHandle& entry_for(Word handle) { return named_handles[spread(handle, named_handles.size())]; }

Placement* find_in_row(Word row_of, Word handle) {
  auto& row = placements[spread(row_of, placements.size())];
  auto* found = std::ranges::find(row, handle, &Placement::handle);
  return found == row.end() ? nullptr : found;
}

void clear(Process& process, Placement& placement) {
  // A forked child inherits this table, but none of the counts.
  process.pinned_bytes = std::max<std::int64_t>(0, process.pinned_bytes - placement.pinned_bytes);
  placement.handle = 0;
}

}  // namespace

SubjectId new_subject() {
  auto& all = shared_memory();
  if (all.subjects_claimed >= all.subjects.size()) return 0;
  const auto claimed = ++all.subjects_claimed;
  return claimed < all.subjects.size() ? static_cast<SubjectId>(claimed) : SubjectId{0};
}

SubjectId subject_from(std::string_view origin) {
  auto& all = shared_memory();
  Name name{};
  origin.remove_prefix(origin.rfind('/') + 1);
  set_name(name, origin);
  for (std::size_t i = 1; i <= all.subjects_claimed && i < all.subjects.size(); ++i) {
    if (name[0] != '\0' && all.subjects[i].origin == name) return static_cast<SubjectId>(i);
  }
  const auto subject = new_subject();
  if (subject != 0) all.subjects[subject].origin = name;
  return subject;
}

void add_kernel(SubjectId subject, std::string_view kernel) {
  auto& named = shared_memory().subjects[subject];
  if (subject == 0 || named.origin[0] != '\0' || kernel.empty()) return;
  Name name{};
  set_name(name, kernel);
  const Lock lock;
  for (auto& known : named.kernels) {
    if (known[0] == '\0') known = name;
    if (known == name) return;
  }
  named.has_more_kernels = true;
}

void set_subject(Word handle, SubjectId subject) { entry_for(handle) = {handle, subject, false}; }

SubjectId subject_of(Word handle) {
  const auto entry = entry_for(handle);
  return entry.handle == handle ? entry.subject : SubjectId{0};
}

// A handle that was pushed out counts as used, or two could be recorded in turn for ever.
bool is_first_use(Word handle) {
  auto& entry = entry_for(handle);
  if (entry.handle != handle || entry.was_used) return false;
  entry.was_used = true;
  return true;
}

void place(Process& process, const Placement& placement) {
  const Lock lock;
  if (auto* stale = find_in_row(placement.handle, placement.handle)) clear(process, *stale);
  auto* room = find_in_row(placement.handle, 0);
  if (room == nullptr) {
    placements_overflowed = true;
    process.unplaced_work |= placement.object == Object::queue;
    return;
  }
  rows_in_use[spread(placement.handle, placements.size())] = true;
  *room = placement;
  process.pinned_bytes += placement.pinned_bytes;
}

const Placement* placement_of(Word handle) {
  return handle == 0 ? nullptr : find_in_row(handle, handle);
}

void forget(Process& process, Word handle) {
  const Lock lock;
  if (auto* known = handle == 0 ? nullptr : find_in_row(handle, handle)) clear(process, *known);
}

void forget_context(Process& process, Word context) {
  const Lock lock;
  for (std::size_t row = 0; row < placements.size(); ++row) {
    if (!rows_in_use[row]) continue;
    for (auto& placement : placements[row]) {
      if (placement.handle == 0 || placement.context != context) continue;
      if (placement.object != Object::none)
        add(process.live_objects[static_cast<std::size_t>(placement.object)], -1);
      clear(process, placement);
    }
  }
  // Objects that found no room may have been this context's, so none is claimed to be left.
  if (placements_overflowed) process.live_objects = {};
}

}  // namespace gpulife::trace
