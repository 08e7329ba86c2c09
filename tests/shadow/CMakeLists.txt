add_compile_definitions(KERNELS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
belay_opencl_tests(PkgConfig::JANSSON belay_base)

# What is found must not depend on how work-items are run.
belay_test(shadow/kernels_test_scalar
           ${CMAKE_COMMAND} -E env BELAY_SIMD=off BELAY_THREADS=1 $<TARGET_FILE:shadow_kernels_test>)
belay_test(shadow/launches_one_thread ${CMAKE_COMMAND} -E env BELAY_THREADS=1
           $<TARGET_FILE:shadow_launches_test>)
belay_test(shadow/same_value ${CMAKE_COMMAND} -E env BELAY_SAME_VALUE_RACES=yes
           $<TARGET_FILE:shadow_memory_test>)

belay_test(shadow/suppress ${CMAKE_CURRENT_SOURCE_DIR}/suppress.sh ${BELAY_BIN_DIR}/belay
           ${PROJECT_SOURCE_DIR}/tests/faults)
if(BELAY_SANITIZE)
  set_property(TEST shadow/suppress APPEND PROPERTY ENVIRONMENT
               "CFLAGS=-Wl,--no-as-needed -lasan" ASAN_OPTIONS=detect_leaks=0)
endif()
