# Programs that need of the node only its C library, libgcc_s and the GPU driver.
#
# A driver may load the node's libstdc++ beside the copies linked in here, so these export none of
# their symbols. libgcc_s stays shared: a process must have a single unwinder.
set(hidden_cxx "${CMAKE_CURRENT_LIST_DIR}/hide-cxx-symbols.map")
add_link_options("$<$<LINK_LANGUAGE:CXX>:-static-libstdc++;-shared-libgcc>"
                 LINKER:--exclude-libs,ALL LINKER:--gc-sections "LINKER:--version-script=${hidden_cxx}")

# Before glibc 2.34, libstdc++'s locks and threads work only if libpthread is there from the start.
add_link_options(-pthread)

# conda's compiler gives all that it links a run path into the environment. Through that, the OpenCL
# plug-in would find the environment's ICD loader, which knows none of the node's drivers.
set(CMAKE_SKIP_RPATH ON)
foreach(rule LINK_EXECUTABLE CREATE_SHARED_MODULE)
  list(APPEND CMAKE_CXX_${rule}
       "\"${CMAKE_COMMAND}\" -DELF=<TARGET> -P \"${CMAKE_CURRENT_LIST_DIR}/RemoveRunPath.cmake\"")
endforeach()
