# What is installed beside the programs, and the packages that CPack makes of it all.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

install(DIRECTORY data/ DESTINATION share/gpulife)
install(DIRECTORY docs DESTINATION share/doc/gpulife)
install(DIRECTORY packaging DESTINATION share/doc/gpulife USE_SOURCE_PERMISSIONS
        PATTERN manual EXCLUDE PATTERN conda EXCLUDE)
install(FILES README.md NOTICE DESTINATION share/doc/gpulife)
install(FILES LICENSE DESTINATION share/doc/gpulife RENAME copyright)
install(FILES ${packaging}/manual/completion.bash DESTINATION share/bash-completion/completions
        RENAME gpulife)

# Libraries from CMAKE_PREFIX_PATH are found after installing too. This program loads no driver.
set_target_properties(gpulife PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The man page is made from the program's own help, so the program must run here.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT gpulife.1.gz
                     COMMAND bash ${packaging}/manual/make-man-page $<TARGET_FILE:gpulife> gpulife.1
                     COMMAND gzip -9nf gpulife.1
                     DEPENDS gpulife ${packaging}/manual/make-man-page ${packaging}/manual/gpulife.1.in
                     VERBATIM)
  add_custom_target(man-page ALL DEPENDS gpulife.1.gz)
  install(FILES ${PROJECT_BINARY_DIR}/gpulife.1.gz DESTINATION share/man/man1)
endif()

set(CPACK_PACKAGE_CONTACT "The gpulife authors")
set(CPACK_PACKAGE_DESCRIPTION
    "gpulife times how a machine brings a GPU up and down, step by step, on CUDA
and OpenCL. It compares drivers and nodes, and names the cause and the fix.")
set(CPACK_PACKAGE_FILE_NAME gpulife-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/OpenPermissions.cmake)

if(GPULIFE_PORTABLE)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libnuma1)  # Opened at run time, as the drivers are.
include(CPack)
