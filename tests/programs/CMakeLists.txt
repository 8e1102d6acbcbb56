# Programs to trace, linked in each of the ways that matter to the tracer.
add_compile_options(-fno-sanitize=all -fplt)  # conda's compiler has -fno-plt by default.
add_link_options(-fno-sanitize=all)
set(CMAKE_SKIP_BUILD_RPATH ON)

foreach(binding lazy now no-plt)
  add_executable(launcher-${binding} launcher.c)
  target_link_libraries(launcher-${binding} PRIVATE simulated-cuda-recent)
endforeach()
target_link_options(launcher-lazy PRIVATE LINKER:-z,lazy)
target_link_options(launcher-now PRIVATE LINKER:-z,now)
target_compile_options(launcher-no-plt PRIVATE -fno-plt)

# As conda builds its packages.
add_library(address-taker MODULE address_taker.c)
target_link_libraries(address-taker PRIVATE simulated-cuda-recent ${CMAKE_DL_LIBS})
target_compile_options(address-taker PRIVATE -fno-plt)
target_link_options(address-taker PRIVATE LINKER:-z,relro,-z,now)
set_target_properties(address-taker PROPERTIES PREFIX "" C_VISIBILITY_PRESET default)

add_library(kernel-library MODULE kernel_library.c)
target_link_libraries(kernel-library PRIVATE simulated-cuda-recent)
set_target_properties(kernel-library PROPERTIES PREFIX "" C_VISIBILITY_PRESET default)

include(CheckLinkerFlag)
check_linker_flag(C -static GPULIFE_CAN_LINK_STATICALLY)
if(GPULIFE_CAN_LINK_STATICALLY)
  add_executable(static-sleeper sleeper.c)
  target_link_options(static-sleeper PRIVATE -static)
endif()

if(GPULIFE_HAS_OPENCL AND EXISTS ${GPULIFE_CLHPP_INCLUDE}/CL/cl_layer.h)
  add_library(counting-layer MODULE counting_layer.c)
  target_include_directories(counting-layer SYSTEM PRIVATE ${GPULIFE_CLHPP_INCLUDE})
  set_target_properties(counting-layer PROPERTIES PREFIX "")
endif()

add_library(loopback-only MODULE loopback_only.c)
set_target_properties(loopback-only PROPERTIES PREFIX "")

add_executable(small-stack small_stack.c)
target_link_libraries(small-stack PRIVATE Threads::Threads)
foreach(bytes 4096 800000)
  add_library(static-tls-${bytes} MODULE small_stack.c)
  target_compile_definitions(static-tls-${bytes} PRIVATE TLS_BYTES=${bytes})
  set_target_properties(static-tls-${bytes} PROPERTIES PREFIX "")
endforeach()

add_library(private-tls MODULE small_stack.c)
target_compile_definitions(private-tls PRIVATE TLS_BYTES=4096 PRIVATE_TLS)
set_target_properties(private-tls PROPERTIES PREFIX "")

add_library(slow-library SHARED slow_library.c)
set_target_properties(slow-library PROPERTIES C_VISIBILITY_PRESET default)
target_link_options(slow-library PRIVATE LINKER:-init,oldest_constructor)
add_executable(slow-start slow_start.c)
target_link_libraries(slow-start PRIVATE slow-library)
