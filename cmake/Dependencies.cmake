# Looks for all that a build needs before it gives up, so that one message names all that is missing.
set(missing "")
set(missing_debian "")
macro(lacks what debian_package)
  string(APPEND missing "   ${what}\n")
  string(APPEND missing_debian " ${debian_package}")
endmacro()

# enable_language would stop at a missing compiler, before the libraries are looked for.
find_program(any_compiler NAMES c++ g++ clang++ NO_CACHE)
if(any_compiler OR CMAKE_CXX_COMPILER OR DEFINED ENV{CXX})
  enable_language(C CXX)
endif()
# GCC 11 is the first whose std::from_chars reads a double.
if(NOT CMAKE_CXX_COMPILER_LOADED OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11))
  lacks("a C++20 compiler, such as GCC 12" g++)
endif()

# CMake cannot load a package without a compiler. Its header then shows whether it is there.
macro(need_package name version header debian_package)
  if(CMAKE_CXX_COMPILER_LOADED)
    find_package(${name} QUIET)
  else()
    find_path(${name}_FOUND ${header} NO_CACHE)
  endif()
  if(NOT ${name}_FOUND OR (${name}_VERSION AND ${name}_VERSION VERSION_LESS ${version}))
    lacks("${name} ${version} or newer" ${debian_package})
  endif()
endmacro()

need_package(fmt 8 fmt/core.h libfmt-dev)
need_package(nlohmann_json 3.10 nlohmann/json.hpp nlohmann-json3-dev)
need_package(cxxopts 3 cxxopts.hpp libcxxopts-dev)
need_package(simdjson 3 simdjson.h libsimdjson-dev)
# Debian's has no CMake package.
find_path(GPULIFE_UTF8PROC_INCLUDE utf8proc.h)
find_library(GPULIFE_UTF8PROC_LIBRARY utf8proc)
if(NOT GPULIFE_UTF8PROC_INCLUDE OR (CMAKE_CXX_COMPILER_LOADED AND NOT GPULIFE_UTF8PROC_LIBRARY))
  lacks(utf8proc libutf8proc-dev)
endif()
# Its CMake package would link a shared library, which one file's use of it does not need.
find_path(GPULIFE_TOML_INCLUDE toml++/toml.h)
if(NOT GPULIFE_TOML_INCLUDE)
  lacks("toml++ 3 or newer" libtomlplusplus-dev)
endif()

# Only NVIDIA's headers are needed: the libraries are opened at run time. build/deps is where
# scripts/install-deps puts a header that the toolkit lacks.
if(GPULIFE_CUDA)
  set(nvidia_roots ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda
                   ENV CONDA_PREFIX "${PROJECT_SOURCE_DIR}/build/deps/nvidia")
  set(nvidia_suffixes include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
  find_path(GPULIFE_CUDA_INCLUDE cuda.h HINTS ${nvidia_roots} PATH_SUFFIXES ${nvidia_suffixes})
  find_path(GPULIFE_NVML_INCLUDE nvml.h HINTS ${nvidia_roots} PATH_SUFFIXES ${nvidia_suffixes})
endif()
if(GPULIFE_CUDA AND GPULIFE_CUDA_INCLUDE)
  set(GPULIFE_HAS_CUDA ON)
else()
  message(STATUS "gpulife: no CUDA plug-in (it needs cuda.h from the CUDA Toolkit; set CUDA_HOME)")
endif()
if(GPULIFE_CUDA AND GPULIFE_NVML_INCLUDE)
  set(GPULIFE_HAS_NVML ON)
else()
  message(STATUS "gpulife: no NVML facts (they need nvml.h from the CUDA Toolkit)")
endif()

if(GPULIFE_OPENCL)
  find_path(GPULIFE_CLHPP_INCLUDE CL/opencl.hpp)
  find_library(GPULIFE_OPENCL_LOADER OpenCL)
endif()
if(GPULIFE_OPENCL AND GPULIFE_CLHPP_INCLUDE AND (GPULIFE_OPENCL_LOADER OR NOT CMAKE_CXX_COMPILER_LOADED))
  set(GPULIFE_HAS_OPENCL ON)
else()
  message(STATUS "gpulife: no OpenCL plug-in (it needs OpenCL-CLHPP and an ICD loader)")
endif()

set(without_backend "")
if((GPULIFE_CUDA OR GPULIFE_OPENCL) AND NOT GPULIFE_HAS_CUDA AND NOT GPULIFE_HAS_OPENCL)
  lacks("cuda.h (set CUDA_HOME), or OpenCL-CLHPP and an ICD loader" "opencl-clhpp-headers ocl-icd-opencl-dev")
  string(CONCAT without_backend " To only trace programs and read records, give CMake these options:\n"
                "   -DGPULIFE_CUDA=OFF -DGPULIFE_OPENCL=OFF\n")
endif()

# CMake does not wrap a line that starts with a space.
if(missing)
  message(FATAL_ERROR " gpulife cannot be built without:\n${missing}"
          " On Debian or Ubuntu, run:\n"
          "   sudo apt-get install${missing_debian}\n"
          " Without root, run this in gpulife's source directory:\n"
          "   conda env create -f environment.yml && conda activate gpulife-build\n"
          " For a library that you have, name the directory above its include/ and lib/:\n"
          "   export CMAKE_PREFIX_PATH=/path/to/prefix\n"
          "${without_backend}")
endif()

find_package(Threads REQUIRED)
add_library(gpulife_fmt INTERFACE)
target_link_libraries(gpulife_fmt INTERFACE fmt::fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)  # Keeps fmt::format in fmt/core.h.
  target_compile_definitions(gpulife_fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
add_library(utf8proc UNKNOWN IMPORTED)
set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION ${GPULIFE_UTF8PROC_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${GPULIFE_UTF8PROC_INCLUDE})
