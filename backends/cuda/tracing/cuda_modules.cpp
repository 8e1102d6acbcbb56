#include <algorithm>

#include "cuda/tracing/cuda_hooks.hpp"
#include "program/tracer/accounts.hpp"
#include "program/tracer/elf_tables.hpp"
#include "program/tracer/handles.hpp"

namespace gpulife::trace::cuda {
namespace {

// The hash of all that NVRTC has been given for a program. Newer ones replace older ones.
struct Source {
  Word program;
  std::uint64_t hash;
};
std::array<Source, 509> sources;

Source& source_slot(Word program) { return sources[program % sources.size()]; }

bool is_ptx(const char* image) {
  return std::all_of(image, image + 4, [](char letter) { return letter >= '\t' && letter <= '~'; });
}

// The object that the call has made, and the call itself.
void name_result(const Finished& call, SubjectId subject) {
  call.event.subject = subject;
  set_subject(*call.pointer<const Word>(0), subject);
}

// A library may have thousands of images, so it names them all. Any other is named by its kernels.
void name_image(const Finished& call) {
  const auto library = library_at(call.arguments[1]);
  name_result(call, library.empty() ? new_subject() : subject_from(library));
}

// Not in a comment or a directive. A library's sources have whole headers pasted into them.
bool is_in_code(std::string_view source, std::size_t at) {
  const auto before = source.substr(0, at);
  const auto line = before.substr(before.rfind('\n') + 1);
  const auto opened = before.rfind("/*");
  const bool is_in_block =
      opened != std::string_view::npos && before.find("*/", opened) == std::string_view::npos;
  return !is_in_block && line.find("//") == std::string_view::npos &&
         line.find('#') == std::string_view::npos;
}

// Skips the text up to and including the next opening bracket, and gives the word before that.
std::string_view word_before_bracket(std::string_view& text) {
  std::string_view head(text.data(), std::min(text.find('('), text.size()));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  while (!head.empty() && !is_in_identifier(head.back())) head.remove_suffix(1);
  const auto start = std::find_if_not(head.rbegin(), head.rend(), is_in_identifier);
  return {start.base(), head.end()};
}

}  // namespace

// Only PTX can be a repeat: a binary's length is not given, and loading one compiles nothing.
void module_loaded(const Finished& call) {
  fat_binary_loaded(call);
  const auto* image = call.pointer<const char>(1);
  if (is_ptx(image)) note_build(call, {hashed(image), stream_use(call, 0).handle});
}

void fat_binary_loaded(const Finished& call) {
  created<Object::program>(call);
  name_image(call);
}

void module_file_loaded(const Finished& call) {
  created<Object::program>(call);
  library_file_loaded(call);
  note_build(call, {hashed(call.pointer<const char>(1)), stream_use(call, 0).handle});
}

void library_loaded(const Finished& call) { name_image(call); }

void library_file_loaded(const Finished& call) {
  name_result(call, subject_from(call.pointer<const char>(1)));
}

void derived(const Finished& call) { name_result(call, call.event.subject); }

void kernel_found(const Finished& call) {
  derived(call);
  add_kernel(call.event.subject, call.pointer<const char>(2));
}

// NVRTC does not tell which kernels a source has, and the name that programs give it is mostly a
// temporary file's. Attributes, such as __launch_bounds__, come before a kernel's name.
void source_given(const Finished& call) {
  constexpr std::string_view mark = "__global__";
  name_result(call, new_subject());
  std::string_view source = call.pointer<const char>(1);
  auto hash = hashed(source);
  const auto headers = static_cast<std::uint32_t>(call.arguments[3]);
  for (const char* header : std::span(call.pointer<const char* const>(4), headers))
    hash = hashed(header, hash);
  const Word program = *call.pointer<const Word>(0);
  source_slot(program) = {program, hash};
  for (auto at = source.find(mark); at != std::string_view::npos; at = source.find(mark, at + 1)) {
    if (!is_in_code(source, at)) continue;
    auto rest = source.substr(at + mark.size());
    auto name = word_before_bracket(rest);
    while (name.starts_with("__") && name.ends_with("__")) name = word_before_bracket(rest);
    add_kernel(call.event.subject, name);
  }
}

// One source gives other kernels with other instances of its templates.
bool note_instance(const Arguments& arguments) {
  auto& source = source_slot(arguments[0]);
  if (source.program == arguments[0] && arguments[1] != 0)
    source.hash = hashed(as_pointer<const char>(arguments[1]), source.hash);
  return false;
}

// The next program at this address may be one whose source is not seen.
bool forget_source(const Arguments& arguments) {
  if (arguments[0] == 0) return false;
  const Word program = *as_pointer<const Word>(arguments[0]);
  if (source_slot(program).program == program) source_slot(program) = {};
  if (subject_of(program) != 0) set_subject(program, 0);
  return false;
}

void compiled(const Finished& call) {
  note_compiler();
  const Word program = call.arguments[0];
  const auto source = source_slot(program);
  const std::span options(call.pointer<const char* const>(2),
                          static_cast<std::uint32_t>(call.arguments[1]));
  if (source.program != program) {
    // cuDNN makes its programs through a private entry point, so their code stands for their
    // source. Several sources can give the same code, so each has a target of its own and is no
    // repeat.
    const auto code = hashed_code_of(program);
    if (code != 0) note_build(call, {code, static_cast<Word>(call.event.begin_ns), options});
    return;
  }
  // A library may well compile once for each GPU that it uses.
  int device = 0;
  if (driver.current_device != nullptr) driver.current_device(&device);
  note_build(call, {source.hash, static_cast<Word>(device), options});
}

}  // namespace gpulife::trace::cuda
