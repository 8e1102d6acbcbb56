# What keeps a build short.
set(cold_code gpulife_writing gpulife_layers gpulife_features gpulife)
set(record_users gpulife_base gpulife_comparing ${cold_code})
if(TARGET unit-tests)
  list(APPEND record_users unit-tests)
endif()

# Checking every pointer doubles the time to compile. Code that only uses containers goes without;
# AddressSanitizer still sees any stray access there.
if(GPULIFE_SANITIZE)
  foreach(target IN LISTS record_users)
    target_compile_options(${target} PRIVATE -fno-sanitize=null,alignment,pointer-overflow,vptr)
  endforeach()
endif()

# File by file, half of the time would go to reading the same headers again.
if(NOT CMAKE_UNITY_BUILD)
  foreach(target IN LISTS record_users)
    target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <functional> <memory> <set> <variant>
                              <fmt/format.h> ${PROJECT_SOURCE_DIR}/core/record/record.hpp)
  endforeach()
  if(TARGET unit-tests)
    target_precompile_headers(unit-tests PRIVATE <doctest/doctest.h>)
    set_source_files_properties(tests/unit/main.cpp TARGET_DIRECTORY unit-tests
                                PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
endif()

# This code runs once for a command and is never timed. At -O1 it compiles in half the time. conda's
# compiler would still vectorise it.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES -O2)
  foreach(target IN LISTS cold_code)
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O1;-fno-tree-vectorize>")
  endforeach()
endif()
