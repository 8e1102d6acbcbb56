cmake_minimum_required(VERSION 3.21)
# The program, the man page and all packages take their version from this line.
project(gpulife VERSION 0.2.0 DESCRIPTION "Profiler of the GPU context lifecycle" LANGUAGES NONE)

option(GPULIFE_TESTS "Build the tests, simulated drivers and benchmarks" ON)
option(GPULIFE_STRICT "Treat warnings as errors" OFF)
option(GPULIFE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GPULIFE_FUZZ "Build the fuzzers of tests/fuzz (needs clang)" OFF)
option(GPULIFE_CUDA "Build the CUDA and NVML plug-ins, if their headers are found" ON)
option(GPULIFE_OPENCL "Build the OpenCL plug-in, if its headers and loader are found" ON)
string(COMPARE NOTEQUAL "$ENV{CONDA_BUILD_SYSROOT}" "" has_conda_compiler)
option(GPULIFE_PORTABLE "Need no library of the build machine at run time" ${has_conda_compiler})

include(cmake/Dependencies.cmake)
include(cmake/Compiler.cmake)

# The same relative to the program in the build tree and, with bin/ beside it, when installed.
set(GPULIFE_MODULE_DIR lib/gpulife)
if(GPULIFE_PORTABLE)
  include(cmake/Portable.cmake)
endif()

add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(cli)
if(GPULIFE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GPULIFE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/BuildTime.cmake)
include(cmake/Packaging.cmake)
