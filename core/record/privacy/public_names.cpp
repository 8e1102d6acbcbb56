#include "record/privacy/public_names.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "record/facts/python_frameworks.hpp"
#include "record/facts/vendor_names.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

constexpr PublicNames names_of_system{
    .programs =
        "sh bash dash env ldconfig uname gcc g++ cc c++ cc1plus clang clang++ as ld "
        "collect ninja mpirun srun gpulife",
    .libraries =
        "ld ld-linux-x ld-linux-aarch linux-vdso libc libm libdl librt libutil libpthread "
        "libstdc++ libc++ libgcc_s libgomp libomp libiomp libgfortran libquadmath libz "
        "libzstd liblzma libbz libssl libcrypto libffi libexpat libuuid libxml libtinfo "
        "libedit libelf libnuma libhwloc libudev libdrm libllvm libclang-cpp libopenblas "
        "libmkl_core libmkl_rt libtbb libmpi libucp libucs libuct libibverbs libfabric "
        "libjemalloc libtcmalloc libasan tracer libblas liblapack libsqlite",
    .files =
        "none bin sbin lib libexec include opt tmp var run home scratch data mnt local "
        "share cache usr etc dev proc sys shm x86_64-linux-gnu aarch64-linux-gnu "
        "x86_64-linux dri renderd",
    .endings = "so x86 aarch64 linux gnu d",
    .variables =
        "PATH LD_LIBRARY_PATH LD_PRELOAD LD_BIND_NOW TMPDIR OMP_NUM_THREADS "
        "MKL_NUM_THREADS OPENBLAS_NUM_THREADS"};

// Those of one sort, from the system and from all vendors.
auto public_names(std::string_view PublicNames::*sort) {
  auto text = std::string(names_of_system.*sort);
  for (const auto& vendor : vendor_list()) text.append(" ").append(vendor.public_names.*sort);
  const auto list = split_list(text, ' ');
  return std::set<std::string, std::less<>>(list.begin(), list.end());
}

}  // namespace

bool is_public_program(std::string_view stem) {
  static const auto names = public_names(&PublicNames::programs);
  return names.contains(stem);
}

bool is_public_library(std::string_view stem) {
  static const auto names = public_names(&PublicNames::libraries);
  return names.contains(stem);
}

bool is_public_package(std::string_view stem) {
  static const auto names = public_names(&PublicNames::packages);
  return names.contains(stem);
}

bool is_public_file(std::string_view stem) {
  static const auto names = public_names(&PublicNames::files);
  return names.contains(stem);
}

bool is_public_ending(std::string_view word) {
  static const auto names = public_names(&PublicNames::endings);
  return names.contains(word);
}

bool is_known_variable(std::string_view name) {
  static const auto names = public_names(&PublicNames::variables);
  const auto reads_it = [&](const PythonFramework& framework) {
    return name == framework.cache_variable ||
           std::ranges::count(framework.switches, name, &PythonFramework::Switch::variable) > 0;
  };
  return role_of_variable(name) != VariableRole::none || names.contains(name) ||
         std::ranges::any_of(python_frameworks(), reads_it);
}

}  // namespace gpulife
