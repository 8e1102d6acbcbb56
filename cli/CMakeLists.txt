file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpulife ${sources})
target_include_directories(gpulife PRIVATE .)
target_link_libraries(gpulife PRIVATE gpulife_core cxxopts::cxxopts Threads::Threads)
set_target_properties(gpulife PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

get_property(plugins GLOBAL PROPERTY GPULIFE_PLUGINS)
add_dependencies(gpulife gpulife-worker gpulife-profiler ${plugins})

install(TARGETS gpulife DESTINATION bin)
