# Each folder may use only those before it. cmake/CheckIncludes.cmake holds every build to that.
set(layers support stats linux record plugin measure program compare findings vendors report)
set(features run trace diff probe doctor faster policy check fleet history)

file(GLOB_RECURSE all_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*.?pp
     ${PROJECT_SOURCE_DIR}/cli/*.?pp ${PROJECT_SOURCE_DIR}/backends/*.?pp)
set(checker ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
add_custom_command(OUTPUT includes-checked DEPENDS ${all_files} ${checker} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DLAYERS=${layers}" "-DFEATURES=${features}" -P ${checker}
  COMMAND ${CMAKE_COMMAND} -E touch includes-checked
  COMMENT "Checking the order of the folders")

# Neighbouring folders are compiled as one library, since each unit costs seconds for its headers.
file(GLOB_RECURSE unclaimed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER unclaimed EXCLUDE REGEX "/(worker|profiler|tracer)/")  # Programs of their own.
add_library(gpulife_core INTERFACE)
function(gpulife_library name pattern)
  set(sources ${unclaimed})
  list(FILTER sources INCLUDE REGEX "${pattern}")
  cmake_parse_arguments(PARSE_ARGV 2 arg "" EXCEPT "")
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  list(REMOVE_ITEM unclaimed ${sources})
  set(unclaimed ${unclaimed} PARENT_SCOPE)
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${name} PUBLIC GPULIFE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PUBLIC gpulife_fmt utf8proc nlohmann_json::nlohmann_json
                        simdjson::simdjson Threads::Threads ${CMAKE_DL_LIBS})
  # CMake lists a precompiled header among the objects.
  target_link_libraries(gpulife_core INTERFACE ${name}
                        "$<FILTER:$<TARGET_OBJECTS:${name}>,EXCLUDE,[.][gp]ch$>")
endfunction()

# nlohmann-json takes seconds to compile, so its users are kept to the first and the last of these.
gpulife_library(gpulife_writing
                "^record/(privacy/|tables/|json/(record_writer|json_syntax))|^vendors/(.*/)?names")
gpulife_library(gpulife_base "^(support|stats|record)/")
gpulife_library(gpulife_comparing "^compare/|^features/(fleet|history)/" EXCEPT "_(view|text|charts|export)")
gpulife_library(gpulife_layers "^(linux|plugin|measure|program|findings|vendors|report)/" EXCEPT json_rows)
gpulife_library(gpulife_features "^features/|json_rows")
target_sources(gpulife_features PRIVATE includes-checked)
target_include_directories(gpulife_features SYSTEM PRIVATE ${GPULIFE_TOML_INCLUDE})

# Each folder of vendors/ describes one vendor, so that no second list has to name them.
file(GLOB vendors CONFIGURE_DEPENDS vendors/*/vendor.cpp)
list(TRANSFORM vendors REPLACE ".*/([^/]+)/vendor.cpp" "\\1")
list(JOIN vendors ",describe_" describers)
list(JOIN vendors ",names_of_" namers)
target_compile_definitions(gpulife_layers PRIVATE GPULIFE_VENDORS=describe_${describers})
target_compile_definitions(gpulife_writing PRIVATE GPULIFE_VENDOR_NAMES=names_of_${namers})

set(word_lister ${PROJECT_SOURCE_DIR}/cmake/list-own-words)
add_custom_command(OUTPUT own_words_list.cpp DEPENDS ${all_files} ${word_lister} VERBATIM
  COMMAND bash ${word_lister} ${CMAKE_CURRENT_BINARY_DIR}/own_words_list.cpp core cli backends
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Listing the words that --redact keeps")
target_sources(gpulife_writing PRIVATE own_words_list.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/own_words_list.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

# The worker links as little as it can: its start is the `spawn` step of every sample.
file(GLOB worker_sources CONFIGURE_DEPENDS measure/worker/*.cpp features/*/worker/*.cpp)
list(FILTER worker_sources EXCLUDE REGEX task_runner)
add_library(gpulife_worker OBJECT ${worker_sources} measure/protocol.cpp plugin/loader.cpp)
target_include_directories(gpulife_worker PUBLIC .)
target_link_libraries(gpulife_worker PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_executable(gpulife-worker measure/worker/task_runner.cpp)
target_link_libraries(gpulife-worker PRIVATE gpulife_worker)

file(GLOB profiler_sources CONFIGURE_DEPENDS measure/profiler/*.cpp)
add_executable(gpulife-profiler ${profiler_sources} linux/blocking_calls.cpp linux/demangle.cpp)
target_link_libraries(gpulife-profiler PRIVATE gpulife_worker Threads::Threads)
set_target_properties(gpulife-profiler PROPERTIES ENABLE_EXPORTS ON)

set_target_properties(gpulife-worker gpulife-profiler PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULIFE_MODULE_DIR})
install(TARGETS gpulife-worker gpulife-profiler DESTINATION ${GPULIFE_MODULE_DIR})
install(FILES plugin/gpulife_plugin.h DESTINATION include)
