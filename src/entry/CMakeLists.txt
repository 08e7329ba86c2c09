add_library(belay_driver MODULE icd.c)
set_target_properties(belay_driver PROPERTIES OUTPUT_NAME belay LIBRARY_OUTPUT_DIRECTORY ${BELAY_LIB_DIR})
target_link_libraries(belay_driver PRIVATE belay_runtime)
# Its threads and handles outlive a dlclose, so its code must too.
target_link_options(belay_driver PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
file(GENERATE OUTPUT ${BELAY_ICD_DIR}/belay.icd CONTENT "$<TARGET_FILE:belay_driver>\n")
