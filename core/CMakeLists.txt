# One library per folder, which may use only the folders named after it and those that they use.
function(gpulife_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  set(sources ${files})
  list(FILTER sources EXCLUDE REGEX "/measure/(worker|profiler|tracer)/")  # Programs of their own.
  list(FILTER sources EXCLUDE REGEX "/vendors/(.*/)?names.cpp")  # The model is linked with these.
  add_library(gpulife_${folder} STATIC ${sources})
  target_include_directories(gpulife_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(gpulife_${folder} PUBLIC ${arg_LINKS})

  set(allowed ${folder} features)
  foreach(used ${arg_USES})
    target_link_libraries(gpulife_${folder} PUBLIC gpulife_${used})
    list(APPEND allowed ${allowed_in_${used}})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set(allowed_in_${folder} ${allowed} PARENT_SCOPE)

  # The linker alone would not notice a header from a forbidden folder.
  set(checker ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  list(JOIN allowed "," allowed)
  add_custom_command(OUTPUT ${folder}.includes-checked DEPENDS ${files} ${checker} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} -DALLOWED=${allowed} -P ${checker}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}.includes-checked
    COMMENT "Checking the includes of core/${folder}")
  target_sources(gpulife_${folder} PRIVATE ${folder}.includes-checked)
  set_target_properties(gpulife_${folder} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
endfunction()

gpulife_folder(support LINKS gpulife_fmt utf8proc Threads::Threads)
gpulife_folder(stats USES support)
gpulife_folder(linux USES support)
gpulife_folder(model USES support)
gpulife_folder(io USES model LINKS nlohmann_json::nlohmann_json simdjson::simdjson)
target_include_directories(gpulife_io SYSTEM PRIVATE ${GPULIFE_TOML_INCLUDE})
set(worded_folders ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/cli ${PROJECT_SOURCE_DIR}/backends)
list(TRANSFORM worded_folders APPEND /*.?pp OUTPUT_VARIABLE worded_patterns)
file(GLOB_RECURSE worded_files CONFIGURE_DEPENDS ${worded_patterns})
add_custom_command(OUTPUT own_words_list.cpp VERBATIM
  DEPENDS ${worded_files} ${PROJECT_SOURCE_DIR}/cmake/list-own-words
  COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/list-own-words own_words_list.cpp ${worded_folders}
  COMMENT "Listing the words that --redact keeps")
target_sources(gpulife_io PRIVATE own_words_list.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/own_words_list.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
gpulife_folder(compare USES io stats)
gpulife_folder(fleet USES compare)
gpulife_folder(diagnose USES compare)
# Each folder of diagnose/vendors describes one vendor, so that no second list has to name them.
file(GLOB vendors CONFIGURE_DEPENDS diagnose/vendors/*/vendor.cpp)
list(TRANSFORM vendors REPLACE ".*/([^/]+)/vendor.cpp" "\\1")
list(JOIN vendors ",describe_" describers)
target_compile_definitions(gpulife_diagnose PRIVATE GPULIFE_VENDORS=describe_${describers})
# The model only declares the vendors' names, which are plain data beside each vendor's rules.
file(GLOB_RECURSE vendor_names CONFIGURE_DEPENDS diagnose/vendors/names.cpp)
list(JOIN vendors ",names_of_" namers)
target_sources(gpulife_model PRIVATE ${vendor_names})
target_compile_definitions(gpulife_model PRIVATE GPULIFE_VENDOR_NAMES=names_of_${namers})
gpulife_folder(plugin USES support LINKS ${CMAKE_DL_LIBS})
gpulife_folder(node USES io diagnose)
gpulife_folder(measure USES diagnose linux plugin node)
gpulife_folder(experiments USES measure)
gpulife_folder(report USES fleet diagnose)
target_compile_definitions(gpulife_measure PUBLIC GPULIFE_VERSION="${PROJECT_VERSION}")

# The worker links as little as it can: its start is the `spawn` step of every sample.
file(GLOB worker_sources CONFIGURE_DEPENDS measure/worker/*.cpp measure/worker/probes/*.cpp)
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
