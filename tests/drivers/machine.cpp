#include "machine.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "actions.hpp"

namespace simulated {
namespace {

std::string variable(const std::string& name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? otherwise : value;
}

// As CUDA does, this takes indices and UUIDs, and stops at the first entry that is neither.
std::vector<int> visible_gpus() {
  std::vector<int> all(static_cast<std::size_t>(scenario().number("devices", 1)));
  std::iota(all.begin(), all.end(), 0);
  const auto list = variable(scenario().text("obeys", "CUDA_VISIBLE_DEVICES"), "all");
  if (list == "all") return all;
  std::vector<int> visible;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const auto gpu = std::find_if(all.begin(), all.end(), [&](int each) {
      return entry == std::to_string(each) || entry == uuid_text(each);
    });
    if (gpu == all.end()) break;
    visible.push_back(*gpu);
  }
  return visible;
}

bool has_setting(const std::string& assignment) {
  const auto at = assignment.find('=');
  if (at == std::string::npos) return std::getenv(assignment.c_str()) != nullptr;
  return variable(assignment.substr(0, at)) == assignment.substr(at + 1);
}

// A process with a context holds a shared lock on this file for as long as it lives.
int open_holders_file() {
  return open((scenario().directory + "/holders").c_str(), O_CREAT | O_RDWR, 0600);
}

bool held_by_another() {
  const int file = open_holders_file();
  const bool held = flock(file, LOCK_EX | LOCK_NB) != 0;
  close(file);
  return held;
}

double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// When the last kernel ended, in a file, so that the NVML stand-in knows it too.
double& last_busy() {
  static auto* const shared = [] {
    const int file = open((scenario().directory + "/busy").c_str(), O_CREAT | O_RDWR, 0600);
    if (ftruncate(file, sizeof(double)) != 0) std::abort();
    void* page = mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return static_cast<double*>(page);
  }();
  return *shared;
}

// "during=A-B", in seconds since the library was loaded, or with "every=P" into each period.
const double loaded_at = now_seconds();
bool is_time_for(const Rule& rule, const std::string& span) {
  double age = now_seconds() - loaded_at;
  if (rule.options.contains("every")) age = std::fmod(age, std::stod(rule.options.at("every")));
  return age >= std::stod(span) && age < std::stod(span.substr(span.find('-') + 1));
}

bool applies(const Rule& rule, int gpu, const std::string& memory, const std::vector<int>& visible,
             std::set<int>& played) {
  return std::all_of(rule.options.begin(), rule.options.end(), [&](const auto& option) {
    const std::string& name = option.first;
    const std::string& value = option.second;
    if (name == "device") return gpu == std::stoi(value);
    if (name == "visible") return std::count(visible.begin(), visible.end(), std::stoi(value)) > 0;
    if (name == "if") return has_setting(value);
    if (name == "unless") return !has_setting(value);
    if (name == "held") return held_by_another() == (value == "yes");
    if (name == "memory") return memory == value;
    if (name == "during") return is_time_for(rule, value);
    if (name == "idle") return now_seconds() - last_busy() >= std::stod(value);
    if (name == "only") return played.insert(rule.line).second;
    if (name == "time")
      return append_to("count" + std::to_string(rule.line), ".") == std::stol(value);
    return true;
  });
}

template <class Numbers>
std::string json_list(const Numbers& numbers) {
  std::string text;
  for (const int number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
  return "[" + text + "]";
}

}  // namespace

Machine::Machine() : visible_(visible_gpus()) {}

Machine::~Machine() {
  if (used_.empty()) return;
  append_to("journal", "{\"visible\":" + json_list(visible_) + ",\"used\":" + json_list(used_) +
                           ",\"unreleased\":" + std::to_string(live_objects_) + notes_ + "}\n");
  happen("exit");
}

int Machine::happen(const char* event, int gpu, const Circumstances& circumstances) const {
  for (const auto& rule : scenario().rules) {
    if (rule.event != event || !applies(rule, gpu, circumstances.memory, visible_, played_rules_))
      continue;
    double scale = 1;
    if (const auto per = rule.options.find("per"); per != rule.options.end()) {
      scale = static_cast<double>(per->second == "visible" ? visible_.size() : used_.size());
      if (per->second == "mb") scale = circumstances.megabytes;
    }
    if (rule.action == "sleep") delays_ += std::stod(rule.argument) * scale;
    if (const int code = act(rule, scale); code != 0) return code;
  }
  return 0;
}

void Machine::use(int gpu) {
  if (used_.empty()) flock(open_holders_file(), LOCK_SH);
  used_.insert(gpu);
}

void Machine::note(const std::string& name, const std::string& value) {
  std::ostringstream entry;
  entry << ',' << std::quoted(name) << ':' << std::quoted(value);
  notes_ += entry.str();
}

void Machine::compile(const char* event, const std::string& text) const {
  const std::filesystem::path cache =
      variable("CUDA_CACHE_PATH", variable("HOME") + "/.nv/ComputeCache");
  const auto entry = cache / std::to_string(std::hash<std::string>{}(text));
  const bool enabled =
      variable("CUDA_CACHE_DISABLE") != "1" && variable("CUDA_CACHE_MAXSIZE") != "1";
  std::error_code ignored;
  if (enabled && std::filesystem::exists(entry, ignored)) return;
  happen(event);
  if (!enabled) return;
  std::filesystem::create_directories(cache, ignored);
  std::ofstream(entry) << "compiled";
}

int Machine::occupy_device(const char* event, int gpu, const Circumstances& circumstances) {
  const double before = delays_;
  const int error = happen(event, gpu, circumstances);
  device_clock_ += delays_ - before + 1e-6;
  if (scenario().number("idles", 0) != 0) last_busy() = now_seconds();
  return error;
}

Machine& machine() {
  scenario();  // First, so that it outlives the machine.
  static Machine instance;
  return instance;
}

std::array<unsigned char, 16> uuid_bytes(int gpu) {
  std::array<unsigned char, 16> bytes{};
  bytes.fill(0x5e);
  bytes[0] = static_cast<unsigned char>(0xa0 + gpu);
  return bytes;
}

std::string uuid_text(int gpu) {
  std::ostringstream text;
  text << "GPU-" << std::hex << 0xa0 + gpu << "5e5e5e-5e5e-5e5e-5e5e-5e5e5e5e5e5e";
  return text.str();
}

}  // namespace simulated
