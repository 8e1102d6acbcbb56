#include "program/observer/watched_process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "linux/processes.hpp"
#include "linux/whole_process_name.hpp"
#include "program/observer/evidence.hpp"
#include "support/clock.hpp"
#include "support/files.hpp"

namespace gpulife {
namespace {

constexpr std::int64_t millisecond_ns = 1'000'000;

std::int64_t clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// "python3 train.py", "python3 -m pip", or just the program.
std::string program_title(const std::string& program, const Strings& words) {
  if (!program.starts_with("python")) return program;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto next = i + 1 < words.size() ? words[i + 1] : "";
    if (words[i] == "-") break;  // The script comes from standard input, and its arguments follow.
    if (words[i] == "-m") return fmt::format("{} -m {}", program, next);
    if (words[i] == "-c")
      return program + (contains(next, "multiprocessing") ? " (multiprocessing)" : " -c");
    if (words[i] == "-X" || words[i] == "-W") {
      ++i;
    } else if (!words[i].starts_with('-') && !words[i].empty()) {
      const Path script(words[i]);
      return program + " " +
             (script.filename() == "__main__.py" ? script.parent_path() : script)
                 .filename()
                 .string();
    }
  }
  return program;
}

bool is_in_memory(int pid, Address address) {
  const auto pages = open_process_file(pid, "pagemap");
  std::uint64_t entry = 0;
  const auto page = address / static_cast<Address>(sysconf(_SC_PAGESIZE));
  return pread(pages.get(), &entry, sizeof entry, static_cast<off_t>(page * sizeof entry)) <= 0 ||
         entry >> 63U != 0;
}

}  // namespace

bool is_run_time_library(std::string_view path) {
  const auto file = last_component(path);
  return !path.starts_with('/') ||
         std::ranges::any_of(
             std::array{"libc.so", "libc-2", "ld-linux", "ld-2", "libm.so", "libm-2", "libstdc++",
                        "libgcc_s", "libpthread", "libdl", "tracer.so"},
             [&](const char* start) { return file.starts_with(start); });
}

// Asking whether a directory exists could hang on the very file system that is being waited for.
std::string directory_read_for(std::string_view path) {
  constexpr std::array older_variants{"tls",    "haswell", "xeon_phi", "avx512_1",
                                      "x86_64", "aarch64", "atomics"};
  if (const auto variants = path.find("/glibc-hwcaps/"); variants != std::string_view::npos)
    return package_directory(path.substr(0, variants + 1));
  auto directory = package_directory(path);
  while (contains(last_component(path), ".so") &&
         std::ranges::count(older_variants, last_component(directory)) > 0)
    directory = package_directory(directory);
  return directory;
}

std::int64_t thread_cpu_ns() { return clock_ns(CLOCK_THREAD_CPUTIME_ID); }

void Throttle::done(std::int64_t began_ns, std::int64_t least_gap_ns) {
  next_ns_ = monotonic_ns() + std::max(20 * (thread_cpu_ns() - began_ns), least_gap_ns);
}

WatchedProcess::WatchedProcess(ObservedProcess& record, ElfFiles& files,
                               const WatchedProcess* parent)
    : record_(record),
      files_(files),
      space_(record.pid),
      call_file_(open_process_file(record.pid, "syscall")),
      turns_file_(open_process_file(record.pid, "schedstat")),
      io_file_(open_process_file(record.pid, "io")),
      libc_base_(parent == nullptr ? 0 : parent->libc_base_) {
  if (clock_getcpuclockid(record.pid, &cpu_clock_) != 0) cpu_clock_ = CLOCK_MONOTONIC;
}

const std::string& WatchedProcess::name() {
  if (!name_throttle_.is_due(now_ns_)) return name_;
  const auto began_ns = thread_cpu_ns();
  const auto program = whole_process_name(record_.pid);
  // A process that is exiting has lost its command line.
  const auto command = read_process_file(record_.pid, "cmdline");
  if (!program.empty() && (!command.empty() || name_.empty()))
    name_ = program_title(program, split(command, '\0'));
  name_throttle_.done(began_ns, std::min((now_ns_ - record_.begin_ns) / 2, 100 * millisecond_ns));
  return name_;
}

bool WatchedProcess::is_shell() { return name() == "sh" || name() == "bash" || name() == "dash"; }

void WatchedProcess::note_library(std::string_view path, Address base) {
  const auto file = last_component(path);
  map_is_stale_ = true;
  if (file.starts_with("libc.so")) libc_base_ = base;
  if (path.empty()) {
    space_ = AddressSpace(record_.pid);
    python_.reset();
    stacks_.clear();
    name_throttle_ = {};
  }
  if (path.empty() || file.starts_with("libpython")) {
    may_have_python_ = true;
    map_throttle_ = {};
  }
}

bool WatchedProcess::read_state(std::int64_t now_ns) {
  now_ns_ = now_ns;
  const auto cpu_ns = clock_ns(cpu_clock_);
  const bool has_run = std::exchange(cpu_ns_, cpu_ns) != cpu_ns;
  if (has_run) last_ran_ns_ = now_ns;
  auto call = read_at(call_file_.get(), 0, 256);
  is_as_before_ = !has_run && call == call_ && !call.empty() && !state_.is_working();
  call_ = std::move(call);
  if (!is_as_before_) state_ = thread_state(space_, record_.pid, call_);
  if (state_.blocked == Blocked::unknown)
    add_once(record_.unobserved, "This system does not show what a process waits for.");
  if (record_.driver_start && environment_throttle_.is_due(now_ns)) read_environment();
  if (state_.blocked == Blocked::gone) return false;
  if (has_run) note_signs_of_progress();
  return true;
}

// A look seldom catches the moment between two sleeps, or the write that wakes another process.
// The counts of the main thread's turns on a CPU, and of all threads' writes, show both.
void WatchedProcess::note_signs_of_progress() {
  record_.title = name();
  if (!state_.is_working()) {
    auto turns = read_at(turns_file_.get(), 0, 64);
    if (turns.empty() || turns != turns_) record_.waited_ns.push_back(now_ns_);
    turns_ = std::move(turns);
  }
  constexpr std::string_view key = "syscw:";
  const auto counts = read_at(io_file_.get(), 0, 256);
  const auto at = counts.find(key);
  if (at == std::string::npos) return;
  const auto writes = std::strtoull(&counts[at + key.size()], nullptr, 10);
  if (std::exchange(writes_, writes) != writes) record_.wrote_ns.push_back(now_ns_);
}

// The kernel adds to a running thread's CPU time only at each tick, which can be 10 ms.
bool WatchedProcess::is_busy() const {
  return state_.is_working() || now_ns_ - last_ran_ns_ <= 11 * millisecond_ns;
}

void WatchedProcess::refresh_map(bool at_once) {
  // Stacks grow, and files are mapped, without a word from the tracer.
  map_is_stale_ |= now_ns_ - map_read_ns_ > 200 * millisecond_ns;
  if (!at_once && (!map_is_stale_ || !map_throttle_.is_due(now_ns_))) return;
  map_read_ns_ = monotonic_ns();
  const auto began_ns = thread_cpu_ns();
  const auto program = space_.program();
  space_.read_map();
  map_is_stale_ = false;
  map_throttle_.done(began_ns);
  // A program that has no tracer announces neither itself nor its libraries.
  if (space_.program() != program) python_.reset();
  may_have_python_ = !python_;
}

// An interpreter that is only half mapped cannot be read either, so no refusal is final.
void WatchedProcess::find_python() {
  constexpr const char* unknown_python =
      "Imports and Python files cannot be named for this Python: only CPython 3.8 to 3.15 can be "
      "read.";
  if (python_ || !may_have_python_) return;
  refresh_map();
  auto found = PythonInterpreter::find(space_, files_);
  may_have_python_ = false;
  if (!found || space_.forbidden()) return;
  if (!found->is_supported()) return add_once(record_.unobserved, unknown_python);
  std::erase(record_.unobserved, unknown_python);
  record_.python_minor = found->minor();
  python_ = std::move(found);
  has_run_python_ = false;
}

// Keeps every look at first, then every second, and so on, so that the sample is fair to all times.
void WatchedProcess::note_compiled(const std::string& source) {
  constexpr std::size_t most_sources = 128;
  if (compiling_looks_++ % looks_per_source_ != 0) return;
  auto& sources = record_.compiled_sources;
  sources.push_back(source.starts_with('/') ? source
                                            : read_process_link(record_.pid, "cwd") + "/" + source);
  if (sources.size() < most_sources) return;
  for (std::size_t i = 1; i < most_sources / 2; ++i) sources[i] = sources[2 * i];
  sources.resize(most_sources / 2);
  looks_per_source_ *= 2;
}

std::optional<PythonMeaning> WatchedProcess::python_meaning(int thread) {
  find_python();
  if (space_.forbidden()) {
    add_once(
        record_.unobserved,
        "Imports, Python files and functions cannot be named: this system does not let gpulife "
        "read the memory of its own child (see kernel.yama.ptrace_scope, or process_vm_readv in "
        "the container's seccomp profile).");
    return std::nullopt;
  }
  if (!python_) return std::nullopt;
  if (!has_run_python_) {
    const auto whole = python_->stack(space_, thread, PythonInterpreter::Extent::whole_with_lines);
    has_run_python_ = whole && !whole->empty() && !contains(whole->back().file, "importlib");
  }
  const auto stack = python_->stack(space_, thread, PythonInterpreter::Extent::to_innermost_import);
  if (!stack) return PythonMeaning{.part = {startup_kind::unexplained}};
  if (stack->empty()) {
    // The process may have become another program, and one without the tracer.
    if (!python_->is_still_there(space_)) note_library("", 0);
    return std::nullopt;
  }
  auto meaning = meaning_of(*stack);
  if (!meaning.compiled_source.empty()) note_compiled(meaning.compiled_source);
  const bool uses_cache = !meaning.framework.empty() || !meaning.compiled_source.empty();
  if (uses_cache && environment_throttle_.is_due(now_ns_)) read_environment();
  return meaning;
}

const AddressSpace& WatchedProcess::mapped_space() {
  refresh_map();
  return space_;
}

PythonStack WatchedProcess::python_stack(int thread) {
  if (!python_) return {};
  return python_->stack(space_, thread, PythonInterpreter::Extent::whole_with_lines)
      .value_or(PythonStack());
}

const std::vector<Address>* WatchedProcess::copy_of_stack(int thread) {
  constexpr std::size_t stack_words = 32'768;
  refresh_map();
  const auto& mappings = space_.mappings();
  const auto main_stack = std::ranges::find(mappings, "[stack]", &Mapping::path);
  auto top = main_stack == mappings.end() ? 0 : main_stack->end;
  if (thread != record_.pid) top = thread_record_address(thread);
  const auto* stack = space_.mapping_at(top - 1);
  map_is_stale_ |= stack == nullptr;
  const auto count =
      stack == nullptr ? 0 : std::min(stack_words, (top - stack->begin) / sizeof top);
  thread_local std::vector<Address> words(stack_words);
  std::memset(words.data(), 0, (stack_words - count) * sizeof top);
  if (count == 0 ||
      !space_.copy(top - count * sizeof top, &words[stack_words - count], count * sizeof top))
    return nullptr;
  return &words;
}

ProcessActivity WatchedProcess::native_work(int thread) {
  constexpr std::size_t most_stacks = 8;
  // Python starts and ends with no Python stack, and its own functions would tell a user nothing.
  if (thread == record_.pid && python_ && last_component(space_.program()).starts_with("python"))
    return {.part = {startup_kind::cpu, has_run_python_ ? "Python's exit" : "Python's own start"}};
  const auto* words = copy_of_stack(thread);
  if (words == nullptr) return {};
  const auto& mappings = space_.mappings();
  if (stacks_.size() >= most_stacks && !stacks_.contains(thread)) stacks_.clear();
  const auto in_use = stacks_[thread].update(*words, [&](Address address) {
    const auto* mapping = address < mappings.front().begin ? nullptr : space_.mapping_at(address);
    return mapping != nullptr && mapping->executable;
  });
  // In a library, the function through which it was entered says most. In the program that is main.
  const Mapping* owner = nullptr;
  Address entered = 0;
  for (const auto address : in_use) {
    const auto* mapping = space_.mapping_at(address);
    if (mapping == nullptr || is_run_time_library(mapping->path)) continue;
    if (owner != nullptr && (mapping != owner || owner->path == space_.program())) break;
    owner = mapping;
    entered = address;
  }
  if (owner == nullptr)
    return {.part = {startup_kind::cpu, std::string(last_component(space_.program()))}};
  return {.part = {startup_kind::cpu, std::string(last_component(owner->path))},
          .code = {owner->path, owner->inode, entered - 1 - owner->file_begin}};
}

// The kernel tells which instruction waits for a page, but not which page.
std::string WatchedProcess::faulted_file(Address instruction) {
  refresh_map();
  const auto* code = space_.mapping_at(instruction);
  if (code != nullptr && code->inode != 0 && !is_in_memory(record_.pid, instruction))
    return code->path;
  std::map<std::string_view, Address> data_bytes;
  for (const auto& mapping : space_.mappings()) {
    const auto& path = mapping.path;
    if (path.starts_with('/') && !path.starts_with("/dev/") && !path.starts_with("/memfd:") &&
        !contains(path, "/locale/") && !contains(last_component(path), ".so") &&
        path != space_.program())
      data_bytes[path] += mapping.end - mapping.begin;
  }
  const auto largest =
      std::ranges::max_element(data_bytes, {}, [](const auto& file) { return file.second; });
  constexpr Address least_bytes = 1U << 20U;
  if (largest != data_bytes.end() && largest->second >= least_bytes)
    return std::string(largest->first);
  // With no file of data mapped, a library is most likely reading its own tables.
  return code == nullptr || is_run_time_library(code->path) ? "" : code->path;
}

ProcessActivity WatchedProcess::work_of(int thread, const ThreadState& state,
                                        const std::optional<PythonMeaning>& python,
                                        std::string_view library) {
  if (state.blocked == Blocked::no)
    return python ? ProcessActivity{python->part} : native_work(thread);
  auto path = state.path;
  if (state.blocked == Blocked::page_fault)
    path = library.starts_with('/') ? std::string(library) : faulted_file(state.instruction);
  if (path.empty()) return {.part = {startup_kind::read, "page faults"}};
  const auto directory = directory_read_for(path);
  return {.part = {startup_kind::read, directory}, .path = directory};
}

ThreadState WatchedProcess::state_of(int thread) const {
  return thread_state(space_, thread,
                      read_process_file(record_.pid, fmt::format("task/{}/syscall", thread)));
}

std::optional<std::pair<int, ThreadState>> WatchedProcess::working_thread() {
  if (last_worker_ != 0) {
    if (auto state = state_of(last_worker_); state.is_working()) return {{last_worker_, state}};
  }
  if (!is_busy() || !thread_throttle_.is_due(now_ns_)) return std::nullopt;
  const auto began_ns = thread_cpu_ns();
  std::optional<std::pair<int, ThreadState>> found;
  // The newest thread is the likeliest to have been started for the work in hand.
  const auto tasks = threads_of(record_.pid);
  for (auto task = tasks.rbegin(); task != tasks.rend() && !found; ++task) {
    const int thread = *task;
    if (thread == record_.pid) continue;
    if (auto state = state_of(thread); state.is_working()) found = {last_worker_ = thread, state};
  }
  thread_throttle_.done(began_ns);
  return found;
}

void WatchedProcess::note_driver_start(int thread) {
  record_.driver_start_ns = now_ns_ = monotonic_ns();
  record_.driver_start.reset();
  if (!python_) refresh_map(true);
  find_python();
  read_environment();
  record_.environment_at_driver_start = record_.environment;
  const auto lines = lines_of(python_stack(thread));
  record_.driver_start = {.python_line = lines.innermost, .program_line = lines.own};
}

void WatchedProcess::read_environment() {
  const auto began_ns = thread_cpu_ns();
  auto environment = space_.environment(files_, libc_base_);
  // The map may be from before the C library was loaded.
  if (!environment && !space_.forbidden() && libc_base_ != 0 &&
      space_.mapping_at(libc_base_) == nullptr) {
    refresh_map(true);
    environment = space_.environment(files_, libc_base_);
  }
  environment_throttle_.done(began_ns, 200 * millisecond_ns);
  if (environment) note_environment(record_, std::move(*environment));
}

}  // namespace gpulife
