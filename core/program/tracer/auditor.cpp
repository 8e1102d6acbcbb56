// The dynamic loader's auditing interface (rtld-audit(7)). Unlike a preloaded library, an auditor
// also sees what dlsym hands out, which is how a run-time library finds its driver.
#include <algorithm>

#include "program/tracer/accounts.hpp"
#include "program/tracer/children.hpp"
#include "program/tracer/elf_tables.hpp"
#include "program/tracer/library_times.hpp"
#include "program/tracer/own_times.hpp"
#include "program/tracer/pauses.hpp"
#include "program/tracer/static_tls.hpp"
#include "program/tracer/symbol_redirection.hpp"
#include "program/tracer/wrappers.hpp"
#include "support/clock.hpp"

namespace gpulife::trace {
namespace {

// What the loader hands back to name an object.
enum Role : std::uintptr_t { other, driver, program, c_library };

Memory* shared = nullptr;

std::string_view file_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// Where symbols cannot be redirected, la_symbind64 still sees the calls through a PLT and dlsym.
Role inspect_object(const link_map* object, LoaderIndex index) {
  const auto name = file_name(object->l_name);
  note_library(name);
  if (name == "libc.so.6")
    return redirect_symbols(object, index, wrapped_process_call) ? other : c_library;
  if (const auto* api = api_of(name)) {
    api->on_library(object);
    if (!can_wrap_whole_library() || !redirect_symbols(object, index, wrapped))
      set_name(shared->unseen_driver, name);
    return driver;
  }
  return name.empty() ? program : other;
}

}  // namespace
}  // namespace gpulife::trace

namespace trace = gpulife::trace;

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// Declining would make the loader complain on the program's standard error, so this never does.
unsigned la_version(unsigned version) {
  const auto began_ns = gpulife::monotonic_ns();
  trace::shared = trace::attach_memory();
  if (trace::shared != nullptr) {
    trace::note_tracer_loaded(trace::shared->children);
    trace::begin_library_times(trace::shared->startup);
    trace::on_driver_start = [](trace::Api) {
      trace::pause_at_driver_start(trace::shared->startup);
    };
    trace::begin_own_times(trace::shared->startup, began_ns);
    if (trace::was_restarted()) trace::end_restart();
  }
  return std::min<unsigned>(version, LAV_CURRENT);
}

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned step) {
  if (step == LA_SER_ORIG) trace::note_search(name);
  return const_cast<char*>(name);
}

void la_activity(uintptr_t* /*cookie*/, unsigned step) {
  if (step != LA_ACT_CONSISTENT) return;
  trace::end_static_tls_count();
  trace::note_all_mapped();
}

unsigned la_objopen(link_map* object, Lmid_t /*name_space*/, uintptr_t* cookie) {
  const auto began_ns = gpulife::monotonic_ns();
  if (trace::outgrows_static_tls(object)) {
    trace::note_unloaded();
    trace::time_restart(trace::restart_with_static_tls);
  }
  auto** const index = trace::loader_index(object);
  trace::note_mapped(object, index);
  *cookie = trace::shared == nullptr ? trace::other : trace::inspect_object(object, index);
  const bool has_wrappers = *cookie == trace::driver || *cookie == trace::c_library;
  trace::note_own_time(trace::OwnWork::hooks, began_ns);
  return has_wrappers ? LA_FLG_BINDTO | LA_FLG_BINDFROM : LA_FLG_BINDFROM;
}

unsigned la_objclose(uintptr_t* cookie) {
  trace::note_unloaded();
  if (*cookie == trace::program) {
    trace::copy_environment_at_exit(trace::shared->startup);
    trace::note_exit();
  }
  return 0;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* /*user*/, uintptr_t* owner,
                       unsigned* /*flags*/, const char* name) {
  if (*owner == trace::c_library) return trace::wrapped_process_call(name, symbol->st_value);
  return *owner == trace::driver ? trace::wrapped(name, symbol->st_value) : symbol->st_value;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
