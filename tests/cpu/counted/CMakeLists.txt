# A driver that counts the accesses which kernels leave to the host.
get_target_property(entry_sources belay_driver SOURCES)
list(TRANSFORM entry_sources PREPEND ${PROJECT_SOURCE_DIR}/src/entry/)
add_library(counting_driver MODULE counting.c ${entry_sources})
target_link_libraries(counting_driver PRIVATE belay_guard belay_runtime)
target_link_options(counting_driver PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic
                    LINKER:--wrap=host_functions)
add_dependencies(counting_driver belay-cc belay_builtins)
file(GENERATE OUTPUT counting.icd CONTENT "$<TARGET_FILE:counting_driver>\n")

add_executable(valid_accesses valid_accesses.c)
target_include_directories(valid_accesses PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(valid_accesses PRIVATE DRIVER="$<TARGET_FILE:counting_driver>")
target_link_libraries(valid_accesses PRIVATE belay_base PkgConfig::OPENCL PkgConfig::CMOCKA)
add_dependencies(valid_accesses counting_driver)
foreach(simd auto avx2 sse)
  belay_test(cpu/valid_accesses_${simd} ${CMAKE_COMMAND} -E env BELAY_SIMD=${simd}
             OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:valid_accesses>)
endforeach()
