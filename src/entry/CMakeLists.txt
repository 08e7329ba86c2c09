# One library is the driver, the loader's layer and the guard behind the stand-in loader, so that a
# process has one set of records whichever ways its calls come in.
add_library(belay_driver MODULE icd.c layer.c loader.c real_loader.c)
set_target_properties(belay_driver PROPERTIES OUTPUT_NAME belay LIBRARY_OUTPUT_DIRECTORY ${BELAY_LIB_DIR})
target_link_libraries(belay_driver PRIVATE belay_guard belay_runtime)
# Its threads and handles outlive a dlclose, so its code must too.
target_link_options(belay_driver PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
# It needs nothing from there, but see real_loader.c.
set_target_properties(belay_driver PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
target_link_options(belay_driver PRIVATE LINKER:--enable-new-dtags)
file(GENERATE OUTPUT ${BELAY_ICD_DIR}/belay.icd CONTENT "$<TARGET_FILE:belay_driver>\n")

# The stand-in loader, with the allocation hooks and the signal shield. It enters processes that have
# no sanitizer, and relies on tail calls, whatever the build type. A sanitizer behind it finds who
# allocated a block by frame pointers.
file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.c)
add_library(belay_stand_in SHARED ${preload_sources})
set_target_properties(belay_stand_in PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${BELAY_LIB_DIR}/loader)
target_link_libraries(belay_stand_in PRIVATE belay_api)
target_compile_options(belay_stand_in PRIVATE -O2 -fno-sanitize=all -fno-builtin -ftls-model=initial-exec
                       -fno-omit-frame-pointer)
target_link_options(belay_stand_in PRIVATE -fno-sanitize=all LINKER:-z,nodelete LINKER:-z,now
                    LINKER:--version-script=${CMAKE_BINARY_DIR}/generated/guard/loader.map)
