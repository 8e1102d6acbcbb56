#include "measure/worker/host.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstring>

#include "record/sample.hpp"
#include "support/descriptor.hpp"

namespace gpulife {
namespace {

SharedPage* map_page() {
  void* memory = mmap(nullptr, sizeof(SharedPage), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_POPULATE, channel_descriptor, 0);
  if (memory == MAP_FAILED) throw_errno("this program is started by gpulife, not by hand");
  return static_cast<SharedPage*>(memory);
}

// Children count too: some drivers run a linker.
CpuTime cpu_time() {
  CpuTime total;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    total.user_us += usage.ru_utime.tv_sec * 1'000'000 + usage.ru_utime.tv_usec;
    total.system_us += usage.ru_stime.tv_sec * 1'000'000 + usage.ru_stime.tv_usec;
  }
  return total;
}

Host& host_of(void* context) { return *static_cast<Host*>(context); }

std::string_view text_or_empty(const char* text) { return text == nullptr ? "" : text; }

// An older plug-in's struct ends before the class, and a newer one's class may be unknown here.
const char* error_class_of(const gpulife_error& error) {
  if (error.absent != 0) return error_class::absent;
  if (error.size < offsetof(gpulife_error, error_class) + sizeof error.error_class) return "";
  return error_class_name(error.error_class);
}

}  // namespace

Host::Host(std::int64_t entered_ns)
    : page_(map_page()),
      job_(decode_job(read_at(channel_descriptor, sizeof(SharedPage), page_->job_bytes))) {
  fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
  close(entered_ns, entered_ns);
  services_ = {
      .size = sizeof(gpulife_host),
      .context = this,
      .enter_call = [](void* self, const char* call) { host_of(self).enter_call(call); },
      .enter_device = [](void* self, std::int32_t at) { host_of(self).enter_device(at); },
      .fail = [](void* self, const gpulife_error* error) { host_of(self).report_error(*error); },
      .item = [](void* self, const char* kind) { host_of(self).report("#item", kind); },
      .fact = [](void* self, const char* name,
                 const char* value) { host_of(self).report(name, text_or_empty(value)); }};
}

void Host::open(Step step) {
  page_->open_step = static_cast<std::int32_t>(step);
  page_->open_device = -1;
  page_->open_call[0] = '\0';
}

void Host::close(std::int64_t begin_ns, std::int64_t end_ns) {
  auto& entry = page_->steps.at(static_cast<std::size_t>(page_->open_step));
  const auto before = page_->cpu_so_far;
  page_->cpu_so_far = cpu_time();
  entry.cpu = {page_->cpu_so_far.user_us - before.user_us,
               page_->cpu_so_far.system_us - before.system_us};
  entry.output_bytes = lseek(STDOUT_FILENO, 0, SEEK_CUR);
  entry.begin_ns = begin_ns;
  entry.end_ns = end_ns;
}

void Host::skip_cpu_time() { page_->cpu_so_far = cpu_time(); }

void Host::enter_call(const char* call) {
  std::strncpy(page_->open_call.data(), call, page_->open_call.size() - 1);
}

void Host::enter_device(std::int32_t position) {
  const auto now_ns = monotonic_ns();
  const auto previous = static_cast<std::size_t>(page_->open_device);
  auto& entry = page_->steps.at(static_cast<std::size_t>(page_->open_step));
  if (previous < itemised_devices) entry.device_ns.at(previous) += now_ns - device_since_ns_;
  page_->open_device = position;
  device_since_ns_ = now_ns;
}

void Host::wait_at_gate() {
  const auto arrived_ns = monotonic_ns();
  page_->at_gate = 1;
  char nothing = 0;
  while (read(gate_descriptor, &nothing, 1) < 0 && errno == EINTR) {
  }
  page_->gate_ns = monotonic_ns() - arrived_ns;
}

// Written at once, so that what was learned survives a crash.
void Host::report(std::string_view name, std::string_view value) {
  std::string bytes;
  append_field(bytes, name, value);
  if (!write_all(channel_descriptor, bytes)) throw_errno("cannot report to gpulife");
}

void Host::report_error(const gpulife_error& error) {
  failed_ = true;
  const std::string_view meaning = error_class_of(error);
  report("#status", meaning == error_class::absent ? status::absent : status::error);
  report("#error_class", meaning);
  report("#call", text_or_empty(error.call));
  report("#detail", text_or_empty(error.detail));
  if (error.name != nullptr) {
    report("#error", error.name);
    report("#code", std::to_string(error.code));
  }
}

// After a failure no exit handler runs: a driver that hung in one would hide the first fault.
void Host::require(int result) {
  if (result == 0) return;
  if (!failed_) fail(status::error, "", "the plug-in failed without saying why");
  _exit(1);
}

void Host::fail(const char* status, const std::string& call, const std::string& detail) {
  report("#status", status);
  report("#call", call);
  report("#detail", detail);
  _exit(1);
}

}  // namespace gpulife
