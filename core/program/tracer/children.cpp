#include "program/tracer/children.hpp"

#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <utility>

#include "program/tracer/elf_tables.hpp"
#include "program/tracer/wrappers.hpp"
#include "support/clock.hpp"

namespace gpulife::trace {
namespace {

using ProcessFunction = Word (*)(Word, Word, Word, Word, Word, Word);
using ProcessArguments = std::array<Word, 6>;
using ProcessHook = Word (*)(ProcessFunction real, ProcessArguments arguments);

ChildrenMemory* children_memory = nullptr;
decltype(ProgramStart::name) own_program_name{};

Word pass_on(ProcessFunction real, const ProcessArguments& a) {
  return real(a[0], a[1], a[2], a[3], a[4], a[5]);
}

ProgramStart& name_start(pid_t pid, Word path) {
  auto& start = children_memory->start_of(pid);
  std::string_view name = path == 0 ? "" : as_pointer<const char>(path);
  name.remove_prefix(name.rfind('/') + 1);
  start.pid = pid;
  set_name(start.name, name);
  return start;
}

// This may run in the child of a vfork, so it writes to the shared memory only.
template <std::size_t path_position, bool has_path = true>
Word replace_program(ProcessFunction real, ProcessArguments arguments) {
  auto& start = name_start(getpid(), has_path ? arguments[path_position] : 0);
  // A program that is given as an open file has no name of its own.
  if (start.name[0] == '\0') start.name = own_program_name;
  start.exec_ns = monotonic_ns();
  const auto result = pass_on(real, arguments);
  start.exec_ns = 0;
  start.name = own_program_name;
  return result;
}

enum class ListedExec { plain, searching, with_environment };

// A list of any length cannot be passed on, so it goes to the C library's function for an array.
template <ListedExec kind>
int replace_program_by_list(const char* path, const char* first, ...) {  // NOLINT(*-variadic-*)
  std::va_list list;
  std::size_t count = 1;
  va_start(list, first);
  while (va_arg(list, const char*) != nullptr) ++count;
  va_end(list);
  auto** words = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof first));
  words[0] = first;
  va_start(list, first);
  for (std::size_t i = 1; i <= count; ++i) words[i] = va_arg(list, const char*);
  char** environment = kind == ListedExec::with_environment ? va_arg(list, char**) : nullptr;
  va_end(list);
  constexpr std::array names{"execv", "execvp", "execve"};
  return static_cast<int>(replace_program<0>(
      reinterpret_cast<ProcessFunction>(libc_function(names[static_cast<std::size_t>(kind)])),
      {reinterpret_cast<Word>(path), reinterpret_cast<Word>(words),
       reinterpret_cast<Word>(environment)}));
}

Word spawn_program(ProcessFunction real, ProcessArguments arguments) {
  pid_t unwanted = 0;
  if (arguments[0] == 0) arguments[0] = reinterpret_cast<Word>(&unwanted);
  const auto began_ns = monotonic_ns();
  const auto result = pass_on(real, arguments);
  if (static_cast<int>(result) != 0) return result;
  const pid_t child = *as_pointer<pid_t>(arguments[0]);
  if (children_memory->start_of(child).loaded_ns < began_ns)
    name_start(child, arguments[1]).exec_ns = began_ns;
  return result;
}

template <std::size_t status_position>
Word await_child(ProcessFunction real, ProcessArguments arguments) {
  int unwanted = 0;
  auto& address = arguments[status_position];
  if (address == 0) address = reinterpret_cast<Word>(&unwanted);
  const auto result = pass_on(real, arguments);
  const auto child = static_cast<pid_t>(result);
  if (child > 0 && WIFSIGNALED(*as_pointer<int>(address)))
    children_memory->note_ending(child, WTERMSIG(*as_pointer<int>(address)), own_program_name);
  return result;
}

Word await_child_info(ProcessFunction real, ProcessArguments arguments) {
  const auto result = pass_on(real, arguments);
  const auto* info = as_pointer<const siginfo_t>(arguments[2]);
  if (static_cast<int>(result) == 0 && info != nullptr && info->si_pid > 0 &&
      (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)) {
    children_memory->note_ending(info->si_pid, info->si_status, own_program_name);
  }
  return result;
}

// A program may find the driver's directory from the address of one of its functions.
Word locate_address(ProcessFunction real, ProcessArguments arguments) {
  arguments[0] = unwrapped(arguments[0]);
  return pass_on(real, arguments);
}

constexpr std::array<std::pair<std::string_view, ProcessHook>, 15> process_calls{
    {{"execve", replace_program<0>},
     {"execv", replace_program<0>},
     {"execvp", replace_program<0>},
     {"execvpe", replace_program<0>},
     {"execveat", replace_program<1>},
     {"fexecve", replace_program<0, false>},
     {"posix_spawn", spawn_program},
     {"posix_spawnp", spawn_program},
     {"wait", await_child<0>},
     {"wait3", await_child<0>},
     {"waitpid", await_child<1>},
     {"wait4", await_child<1>},
     {"waitid", await_child_info},
     {"dladdr", locate_address},
     {"dladdr1", locate_address}}};

// The C library has two versions of some of them.
constexpr std::size_t versions = 2;
std::array<std::atomic<Word>, versions * process_calls.size()> real_process_calls;

template <std::size_t slot>
Word process_wrapper(Word a, Word b, Word c, Word d, Word e, Word f) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto real = reinterpret_cast<ProcessFunction>(real_process_calls[slot].load());
  return process_calls[slot / versions].second(real, {a, b, c, d, e, f});
}

constexpr auto process_wrappers = []<std::size_t... slot>(std::index_sequence<slot...>) {
  return std::array<ProcessFunction, sizeof...(slot)>{process_wrapper<slot>...};
}
(std::make_index_sequence<real_process_calls.size()>());

}  // namespace

void note_tracer_loaded(ChildrenMemory& children) {
  children_memory = &children;
  auto& start = name_start(getpid(), getauxval(AT_EXECFN));
  start.loaded_ns = monotonic_ns();
  own_program_name = start.name;
}

Word wrapped_process_call(std::string_view symbol, Word real) {
  using enum ListedExec;
  if (symbol == "execl") return reinterpret_cast<Word>(&replace_program_by_list<plain>);
  if (symbol == "execlp") return reinterpret_cast<Word>(&replace_program_by_list<searching>);
  if (symbol == "execle") return reinterpret_cast<Word>(&replace_program_by_list<with_environment>);
  for (std::size_t slot = 0; slot < real_process_calls.size(); ++slot) {
    if (process_calls[slot / versions].first != symbol) continue;
    Word known = 0;
    if (real_process_calls[slot].compare_exchange_strong(known, real) || known == real)
      return reinterpret_cast<Word>(process_wrappers[slot]);
  }
  return real;
}

}  // namespace gpulife::trace
