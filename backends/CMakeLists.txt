function(gpulife_plugin name folder vendor_headers)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} MODULE ${sources})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/core)
  target_include_directories(${name} SYSTEM PRIVATE ${vendor_headers})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} ${ARGN})
  # No run path: the loader that is timed must be the one that the user's programs get.
  set_target_properties(${name} PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULIFE_MODULE_DIR})
  install(TARGETS ${name} DESTINATION ${GPULIFE_MODULE_DIR})
  set_property(GLOBAL APPEND PROPERTY GPULIFE_PLUGINS ${name})
endfunction()

if(GPULIFE_HAS_CUDA)
  gpulife_plugin(backend-cuda cuda ${GPULIFE_CUDA_INCLUDE})
endif()
if(GPULIFE_HAS_CUDA AND GPULIFE_HAS_NVML)  # Only NVML lists all of a node's MIG instances.
  target_sources(backend-cuda PRIVATE nvml/nvml_library.cpp)
  target_include_directories(backend-cuda SYSTEM PRIVATE ${GPULIFE_NVML_INCLUDE})
  target_compile_definitions(backend-cuda PRIVATE GPULIFE_HAS_NVML)
endif()
if(GPULIFE_HAS_NVML)
  gpulife_plugin(monitor-nvml nvml ${GPULIFE_NVML_INCLUDE})
endif()
if(GPULIFE_HAS_OPENCL)
  gpulife_plugin(backend-opencl opencl ${GPULIFE_CLHPP_INCLUDE} ${GPULIFE_OPENCL_LOADER})
endif()

# The tracer is loaded into the user's programs, so it brings neither the C++ run-time library nor
# a sanitizer's. It needs no vendor's headers, and is always built.
file(GLOB tracer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/program/tracer/*.cpp
     traced_apis.cpp */tracing/*.cpp)
add_library(tracer MODULE ${tracer_sources})
target_include_directories(tracer PRIVATE . ${PROJECT_SOURCE_DIR}/core)
target_compile_options(tracer PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(tracer PRIVATE -fno-sanitize=all LINKER:--no-undefined)
# Always as one unit, so that the way of a launch can be inlined.
set_target_properties(tracer PROPERTIES PREFIX "" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULIFE_MODULE_DIR})
install(TARGETS tracer DESTINATION ${GPULIFE_MODULE_DIR})
set_property(GLOBAL APPEND PROPERTY GPULIFE_PLUGINS tracer)
