#pragma once

#include "program/tracer/traced_call.hpp"

// What the tracer remembers of the handles that a driver gives out, in tables of a fixed size.
namespace gpulife::trace {

// A subject that is named by a library or a file, or one that its kernels will name. Both are 0
// when there is no room for more.
SubjectId subject_from(std::string_view origin);
SubjectId new_subject();
void add_kernel(SubjectId subject, std::string_view kernel);

// Later calls on this program, module or kernel get the subject. Newer handles may push it out, and
// those calls then have no name.
void set_subject(Word handle, SubjectId subject);
SubjectId subject_of(Word handle);

// Whether the handle has not been asked about since it was last given a subject.
bool is_first_use(Word handle);

// Where an object lives, so that work on it goes to the right device, and it ends with its context.
struct Placement {
  Word handle;
  Word context;
  Word device;
  std::int64_t pinned_bytes;
  Object object;
};

void place(Process& process, const Placement& placement);
// Null for an unknown handle.
const Placement* placement_of(Word handle);
void forget(Process& process, Word handle);
// Counts all that the context holds as released.
void forget_context(Process& process, Word context);

}  // namespace gpulife::trace
