add_library(simulated-machine STATIC scenario.cpp actions.cpp machine.cpp)

function(simulated_driver name source)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE simulated-machine ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES PREFIX "")
endfunction()

simulated_driver(simulated-cuda libcuda.cpp)
simulated_driver(simulated-nvml libnvml.cpp)
if(GPULIFE_HAS_OPENCL)
  simulated_driver(simulated-icd icd.cpp)
  target_include_directories(simulated-icd SYSTEM PRIVATE ${GPULIFE_CLHPP_INCLUDE})
endif()

add_library(backend-third MODULE third_backend.c)
target_include_directories(backend-third PRIVATE ${PROJECT_SOURCE_DIR}/core/plugin)
set_target_properties(backend-third PROPERTIES PREFIX "")
