add_compile_definitions(CASES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
belay_opencl_tests(belay_base PkgConfig::JANSSON)
belay_test(cpu/large_scalar_test ${CMAKE_COMMAND} -E env BELAY_SIMD=off $<TARGET_FILE:cpu_large_test>)
belay_test(cpu/wild_scalar_test ${CMAKE_COMMAND} -E env BELAY_SIMD=off $<TARGET_FILE:cpu_wild_test> 1000 30)
belay_test(cpu/straddle_scalar_test ${CMAKE_COMMAND} -E env BELAY_SIMD=off $<TARGET_FILE:cpu_straddle_test>)
if(NOT BELAY_SANITIZE)
  belay_test(cpu/straddle_pocl_test ${BELAY_BIN_DIR}/belay run --driver=/etc/OpenCL/vendors/pocl.icd
             $<TARGET_FILE:cpu_straddle_test>)
endif()
