# Beside gpulife, since they find the worker and the plug-ins as it does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(gpulife-bare bare.cpp ${PROJECT_SOURCE_DIR}/backends/cuda/ptx.cpp)
target_include_directories(gpulife-bare PRIVATE ${PROJECT_SOURCE_DIR}/backends ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(gpulife-bare PRIVATE ${CMAKE_DL_LIBS})
if(GPULIFE_HAS_OPENCL)
  target_compile_definitions(gpulife-bare PRIVATE GPULIFE_HAS_OPENCL)
  target_include_directories(gpulife-bare SYSTEM PRIVATE ${GPULIFE_CLHPP_INCLUDE})
endif()

add_executable(gpulife-overhead overhead.cpp)
target_link_libraries(gpulife-overhead PRIVATE gpulife_core)

# It is linked with the simulated driver, and finds the real one when it runs.
add_executable(launch-cost launch_cost.c)
target_link_libraries(launch-cost PRIVATE simulated-cuda-recent ${CMAKE_DL_LIBS})
target_compile_options(launch-cost PRIVATE -fno-sanitize=all)
target_link_options(launch-cost PRIVATE -fno-sanitize=all)
set_target_properties(launch-cost PROPERTIES SKIP_BUILD_RPATH ON)

add_library(plant-delay MODULE plant_delay.c)
set_target_properties(plant-delay PROPERTIES PREFIX "")
