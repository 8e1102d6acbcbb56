# What keeps a build short.
set(record_users gpulife_io gpulife_compare gpulife_fleet gpulife_diagnose gpulife_node
                 gpulife_experiments gpulife_report gpulife)
if(TARGET unit-tests)
  list(APPEND record_users unit-tests)
endif()

# Checking every pointer doubles the time to compile. Code that only uses containers goes without;
# AddressSanitizer still sees any stray access there.
if(GPULIFE_SANITIZE)
  foreach(target IN LISTS record_users ITEMS gpulife_model gpulife_stats)
    target_compile_options(${target} PRIVATE -fno-sanitize=null,alignment,pointer-overflow,vptr)
  endforeach()
endif()

# File by file, half of the time would go to reading the same headers again.
if(NOT CMAKE_UNITY_BUILD)
  foreach(target IN LISTS record_users ITEMS gpulife_measure)
    target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <functional> <memory> <set> <variant>
                              <fmt/format.h> ${PROJECT_SOURCE_DIR}/core/model/record.hpp)
  endforeach()
  target_precompile_headers(gpulife_report PRIVATE <nlohmann/json.hpp>)
  if(TARGET unit-tests)
    target_precompile_headers(unit-tests PRIVATE <doctest/doctest.h>)
    set_source_files_properties(tests/unit/main.cpp TARGET_DIRECTORY unit-tests
                                PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
endif()

# This code runs once for a command and is never timed. At -O1 it compiles in half the time.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES -O2)
  foreach(target gpulife_io gpulife_diagnose gpulife_node gpulife_experiments gpulife_report gpulife)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
  # Every byte of a fleet's records passes through these.
  set_source_files_properties(core/io/record_reader.cpp core/io/record_stream.cpp TARGET_DIRECTORY gpulife_io
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endif()
