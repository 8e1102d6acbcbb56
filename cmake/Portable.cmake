# Programs that need of the node only its C library, libgcc_s and the GPU driver.
#
# A driver may load the node's libstdc++ beside the copies linked in here, so these export none of
# their symbols. libgcc_s stays shared: a process must have a single unwinder.
set(hidden_cxx "${CMAKE_CURRENT_LIST_DIR}/hide-cxx-symbols.map")
add_link_options("$<$<LINK_LANGUAGE:CXX>:-static-libstdc++;-shared-libgcc>"
                 LINKER:--exclude-libs,ALL LINKER:--gc-sections "LINKER:--version-script=${hidden_cxx}")

# conda's libstdc++ would add 9 MB of debugging information to each file, and time to each link.
add_link_options($<$<CONFIG:Release>:LINKER:--strip-debug>)

# Before glibc 2.34, libstdc++'s locks and threads work only if libpthread is there from the start.
add_link_options(-pthread)

# conda's compiler gives all that it links a run path into the environment. Through that, the OpenCL
# plug-in would find the environment's ICD loader, which knows none of the node's drivers.
set(CMAKE_SKIP_RPATH ON)
foreach(rule LINK_EXECUTABLE CREATE_SHARED_MODULE)
  list(APPEND CMAKE_CXX_${rule}
       "\"${CMAKE_COMMAND}\" -DELF=<TARGET> -P \"${CMAKE_CURRENT_LIST_DIR}/RemoveRunPath.cmake\"")
endforeach()

# conda-forge has fmt, simdjson and utf8proc only as shared libraries, which need a shared libstdc++.
# All four are copied to a folder that only gpulife itself searches. It loads no driver, so no driver
# meets these copies.
set(bundle ${GPULIFE_MODULE_DIR}/libraries)
get_target_property(simdjson_file simdjson::simdjson LOCATION)
cmake_path(GET simdjson_file PARENT_PATH simdjson_folder)
file(GLOB libraries ${simdjson_folder}/libfmt.so.* ${simdjson_folder}/libsimdjson.so.*
     ${GPULIFE_UTF8PROC_LIBRARY}.* ${simdjson_folder}/libstdc++.so.6)
# A wheel cannot hold links, so each is one file, with the name that the loader asks for.
list(FILTER libraries INCLUDE REGEX "\\.so\\.[0-9]+$")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${bundle})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  set(copy ${PROJECT_BINARY_DIR}/${bundle}/${name})
  add_custom_command(OUTPUT ${copy} DEPENDS ${library} COMMAND ${CMAKE_STRIP} -o ${copy} ${library} VERBATIM)
  list(APPEND bundled ${copy})
endforeach()
add_custom_target(bundled-libraries DEPENDS ${bundled})
add_dependencies(utf8proc bundled-libraries)
install(FILES ${bundled} DESTINATION ${bundle})
# The first entry is for the installed program, the second for the one in the build tree.
target_link_options(utf8proc INTERFACE "LINKER:-rpath,$ORIGIN/../${bundle}:$ORIGIN/${bundle}")

include(${CMAKE_CURRENT_LIST_DIR}/Licenses.cmake)
install_licenses(${simdjson_folder}/..)
