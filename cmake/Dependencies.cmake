find_package(fmt 8 REQUIRED)
add_library(gpulife_fmt INTERFACE)
target_link_libraries(gpulife_fmt INTERFACE fmt::fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)  # Keeps fmt::format in fmt/core.h.
  target_compile_definitions(gpulife_fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json 3.10 REQUIRED)
find_package(simdjson REQUIRED)  # Version 3 or newer; its package refuses a range of versions.
find_path(GPULIFE_UTF8PROC_INCLUDE utf8proc.h REQUIRED)
find_library(GPULIFE_UTF8PROC_LIBRARY utf8proc REQUIRED)
add_library(utf8proc UNKNOWN IMPORTED)  # Debian's has no CMake package.
set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION ${GPULIFE_UTF8PROC_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${GPULIFE_UTF8PROC_INCLUDE})
# Its CMake package would link a shared library, which one file's use of it does not need.
find_path(GPULIFE_TOML_INCLUDE toml++/toml.h REQUIRED)
find_package(cxxopts 3 REQUIRED)
find_package(Threads REQUIRED)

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
if(GPULIFE_OPENCL AND GPULIFE_CLHPP_INCLUDE AND GPULIFE_OPENCL_LOADER)
  set(GPULIFE_HAS_OPENCL ON)
else()
  message(STATUS "gpulife: no OpenCL plug-in (it needs OpenCL-CLHPP and an ICD loader)")
endif()
