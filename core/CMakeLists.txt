# One library per folder; each may use only those named after it.
function(gpulife_layer folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/measure/(worker|profiler)/")  # Programs of their own.
  add_library(gpulife_${folder} STATIC ${sources})
  target_include_directories(gpulife_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(gpulife_${folder} PUBLIC ${ARGN})
endfunction()

gpulife_layer(support gpulife_fmt Threads::Threads)
gpulife_layer(model gpulife_support nlohmann_json::nlohmann_json)
gpulife_layer(analysis gpulife_model)
gpulife_layer(plugin gpulife_support ${CMAKE_DL_LIBS})
gpulife_layer(node gpulife_model)
gpulife_layer(measure gpulife_analysis gpulife_plugin gpulife_node)
gpulife_layer(experiments gpulife_measure)
gpulife_layer(report gpulife_analysis)
target_compile_definitions(gpulife_experiments PUBLIC GPULIFE_VERSION="${PROJECT_VERSION}")

# The worker links as little as it can: its start is the `spawn` step of every sample.
file(GLOB worker_sources CONFIGURE_DEPENDS measure/worker/*.cpp measure/worker/probes/*.cpp)
list(FILTER worker_sources EXCLUDE REGEX task_runner)
add_library(gpulife_worker OBJECT ${worker_sources} measure/protocol.cpp plugin/loader.cpp)
target_include_directories(gpulife_worker PUBLIC .)
target_link_libraries(gpulife_worker PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_executable(gpulife-worker measure/worker/task_runner.cpp)
target_link_libraries(gpulife-worker PRIVATE gpulife_worker)

file(GLOB profiler_sources CONFIGURE_DEPENDS measure/profiler/*.cpp)
add_executable(gpulife-profiler ${profiler_sources})
target_link_libraries(gpulife-profiler PRIVATE gpulife_worker Threads::Threads)
set_target_properties(gpulife-profiler PROPERTIES ENABLE_EXPORTS ON)

set_target_properties(gpulife-worker gpulife-profiler PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPULIFE_MODULE_DIR})
install(TARGETS gpulife-worker gpulife-profiler DESTINATION ${GPULIFE_MODULE_DIR})
install(FILES plugin/gpulife_plugin.h DESTINATION include)
