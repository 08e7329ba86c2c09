add_executable(fill_template fill_template.c)
target_link_libraries(fill_template PRIVATE belay_base)
foreach(file belay.1 belay.bash)
  add_custom_command(OUTPUT ${file} COMMAND fill_template ${CMAKE_CURRENT_SOURCE_DIR}/${file}.in ${file}
                     DEPENDS fill_template ${file}.in VERBATIM)
endforeach()
add_custom_target(belay_manual ALL DEPENDS belay.1 belay.bash)

# The parts find each other by this layout, so it does not follow GNUInstallDirs.
install(PROGRAMS ${BELAY_BIN_DIR}/belay DESTINATION bin)
install(DIRECTORY ${BELAY_LIB_DIR}/ DESTINATION lib/belay USE_SOURCE_PERMISSIONS
        PATTERN builtins EXCLUDE)
file(REAL_PATH ${BELAY_LIB_DIR}/builtins library) # it may be a link to another build's
install(DIRECTORY ${library}/ DESTINATION lib/belay/builtins)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/belay.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/belay.bash RENAME belay
        DESTINATION share/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION share/doc/belay)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/belay)
install(CODE "set(scratch [[${CMAKE_CURRENT_BINARY_DIR}]])")
install(SCRIPT register.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Belay project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL that does not crash")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "An OpenCL driver for the CPU, and a guard for other vendors' drivers, that turn
mistakes in host programs and kernels into error codes and reports.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
# Besides what is linked: the programs that belay-cc runs, and libraries loaded on first use.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-22, libgcc-s1, libdw1, libunwind8, zlib1g, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS llvm-spirv-15)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, gdb")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
include(CPack)
