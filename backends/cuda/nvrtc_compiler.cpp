#include "cuda/nvrtc_compiler.hpp"

#if __has_include(<nvrtc.h>)
#include <nvrtc.h>

#include <algorithm>
#include <iomanip>
#include <optional>
#include <sstream>
#include <vector>

#include "common/compile_cache.hpp"
#include "common/library.hpp"
#include "common/user_source.hpp"

namespace gpulife::cuda {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

constexpr const char* use_nvcc = "give --source the output of nvcc -ptx";

// One release of NVRTC, for one compilation.
class Nvrtc {
 public:
  Nvrtc(const kit::Reporter& reporter, const std::string& name) : reporter_(reporter) {
    const kit::Library library(reporter, {name.c_str()});
    library.require(create_, "nvrtcCreateProgram");
    library.require(compile_, "nvrtcCompileProgram");
    library.require(log_size_, "nvrtcGetProgramLogSize");
    library.require(log_, "nvrtcGetProgramLog");
    library.require(ptx_size_, "nvrtcGetPTXSize");
    library.require(ptx_, "nvrtcGetPTX");
    library.require(destroy_, "nvrtcDestroyProgram");
    library.require(error_name_, "nvrtcGetErrorString");
    library.find(architecture_count_, "nvrtcGetNumSupportedArchs");
    library.find(architectures_, "nvrtcGetSupportedArchs");
  }
  Nvrtc(const Nvrtc&) = delete;
  Nvrtc& operator=(const Nvrtc&) = delete;
  ~Nvrtc() {
    if (program_ != nullptr) destroy_.function(&program_);
  }

  fs::path file() const {
    return kit::file_holding(reinterpret_cast<const void*>(create_.function));
  }

  // The newest architecture whose PTX this GPU can run; 0 if the release has dropped such GPUs.
  int architecture_for(int capability) const {
    if (architectures_.function == nullptr) return capability;  // Before 11.2.
    int count = 0;
    call(architecture_count_, &count);
    std::vector<int> supported(static_cast<std::size_t>(count));
    call(architectures_, supported.data());
    int best = 0;
    for (const int each : supported) best = each <= capability ? std::max(best, each) : best;
    return best;
  }

  std::string compile(const char* source, const std::string& name, const Words& words) {
    std::vector<const char*> options;
    options.reserve(words.size());
    for (const auto& word : words) options.push_back(word.c_str());
    call(create_, &program_, source, name.c_str(), 0, nullptr, nullptr);
    try {
      call(compile_, program_, static_cast<int>(options.size()), options.data());
    } catch (kit::DriverError& error) {
      error.detail = kit::with_include_advice(
          text(log_size_, log_),
          std::string("\nNVRTC cannot use host headers such as stdio.h; for those, ") + use_nvcc +
              ".");
      throw;
    }
    return text(ptx_size_, ptx_);
  }

 private:
  using SizeEntry = kit::Entry<decltype(&nvrtcGetPTXSize)>;
  using TextEntry = kit::Entry<decltype(&nvrtcGetPTX)>;

  template <class Pointer, class... Arguments>
  void call(const kit::Entry<Pointer>& entry, Arguments... arguments) const {
    reporter_.enter_call(entry.name);
    const nvrtcResult result = entry.function(arguments...);
    if (result != NVRTC_SUCCESS) {
      throw kit::DriverError(entry.name, error_name_.function(result), static_cast<int>(result));
    }
  }

  std::string text(const SizeEntry& size_entry, const TextEntry& text_entry) const {
    std::size_t size = 0;
    call(size_entry, program_, &size);
    std::vector<char> letters(size + 1);
    call(text_entry, program_, letters.data());
    return letters.data();
  }

  kit::Reporter reporter_;
  nvrtcProgram program_ = nullptr;
  kit::Entry<decltype(&nvrtcCreateProgram)> create_;
  kit::Entry<decltype(&nvrtcCompileProgram)> compile_;
  SizeEntry log_size_;
  TextEntry log_;
  SizeEntry ptx_size_;
  TextEntry ptx_;
  kit::Entry<decltype(&nvrtcDestroyProgram)> destroy_;
  kit::Entry<decltype(&nvrtcGetErrorString)> error_name_;
  kit::Entry<nvrtcResult (*)(int*)> architecture_count_;
  kit::Entry<nvrtcResult (*)(int*)> architectures_;
};

Words toolkit_directories() {
  Words directories;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto value = kit::variable_or(variable); !value.empty()) directories.push_back(value);
  }
  directories.emplace_back("/usr/local/cuda");
  return directories;
}

// Loading a release counts as compilation, so one that may be too new for the GPU comes last.
// CUDA 13 dropped the GPUs before Turing, and CUDA 12 those before Maxwell.
Words library_names(int capability) {
  Words names{"libnvrtc.so",      "libnvrtc.so.13",   "libnvrtc.so.12",
              "libnvrtc.so.11.2", "libnvrtc.so.11.1", "libnvrtc.so.11.0"};
  for (const auto& toolkit : toolkit_directories()) names.push_back(toolkit + "/lib64/libnvrtc.so");
  constexpr int turing = 75;
  constexpr int maxwell = 50;
  const int first_likely = capability < maxwell ? 3 : capability < turing ? 2 : 0;
  std::rotate(names.begin(), names.begin() + first_likely, names.end());
  return names;
}

// NVRTC has no include path of its own. Headers of its own release come first: a toolkit and conda
// keep them beside the library, pip in another package, and Debian in /usr/include.
void add_toolkit_headers(const fs::path& library, Words& words) {
  const auto prefix = library.parent_path().parent_path();
  std::vector<fs::path> places{prefix, prefix.parent_path() / "cuda_runtime"};
  for (const auto& toolkit : toolkit_directories()) places.emplace_back(toolkit);
  places.emplace_back("/usr");
  for (const auto& place : places) {
    if (std::error_code ignored; !fs::exists(place / "include/cuda_fp16.h", ignored)) continue;
    words.push_back("--include-path=" + (place / "include").string());
    words.push_back("--include-path=" + (place / "include/cccl").string());  // Since CUDA 13.
    return;
  }
}

Words words_of(const char* options) {
  Words words;
  std::istringstream stream(options);
  for (std::string word; stream >> std::quoted(word);) {
    // nvcc takes the directory as a word of its own, and NVRTC does not.
    if (!words.empty() && words.back() == "-I") {
      words.back() += word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

// Takes the first release that can build for the GPU.
std::string compile_to_ptx(const kit::Reporter& reporter, const gpulife_request& request,
                           int capability) {
  auto words = words_of(request.build_options);
  const bool has_architecture = std::ranges::any_of(words, [](const std::string& word) {
    return word.starts_with("-arch") || word.starts_with("--gpu-architecture");
  });
  std::string problem = "libnvrtc.so not found; put NVRTC on LD_LIBRARY_PATH";
  for (const auto& name : library_names(capability)) {
    std::optional<Nvrtc> nvrtc;
    try {
      nvrtc.emplace(reporter, name);
    } catch (const kit::DriverError& error) {
      if (error.error_class != GPULIFE_ERROR_ABSENT) problem = error.detail + "; repair NVRTC";
      continue;
    }
    const int architecture = nvrtc->architecture_for(capability);
    if (architecture == 0) {
      problem = nvrtc->file().string() + " cannot build for compute capability " +
                std::to_string(capability / 10) + "." + std::to_string(capability % 10) +
                "; put an older NVRTC on LD_LIBRARY_PATH";
      continue;
    }
    if (!has_architecture)
      words.push_back("--gpu-architecture=compute_" + std::to_string(architecture));
    const auto path = kit::source_path(request);
    if (!path.empty()) words.push_back("--include-path=" + path.parent_path().string());
    add_toolkit_headers(nvrtc->file(), words);
    return nvrtc->compile(request.source, path.empty() ? "source.cu" : path.string(), words);
  }
  throw kit::DriverError("dlopen", "", 0, problem + ", or " + use_nvcc, GPULIFE_ERROR_INSTALLATION);
}

}  // namespace gpulife::cuda

#else

std::string gpulife::cuda::compile_to_ptx(const kit::Reporter&, const gpulife_request&, int) {
  throw kit::DriverError("", "", 0, "built without nvrtc.h; give --source the output of nvcc -ptx");
}

#endif
