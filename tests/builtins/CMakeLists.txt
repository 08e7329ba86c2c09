add_library(builtins_numbers STATIC numbers.c)
target_include_directories(builtins_numbers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(builtins_numbers PUBLIC PkgConfig::CMOCKA m)

belay_opencl_tests(builtins_numbers belay_base)
target_link_libraries(builtins_link_test PRIVATE belay_compiler)
target_link_libraries(builtins_printf_test PRIVATE belay_cpu)

belay_test(builtins/declarations python3 ${CMAKE_CURRENT_SOURCE_DIR}/declarations.py
           ${LLVM_BINDIR} ${PROJECT_SOURCE_DIR}/src/program/features.c ${BELAY_LIB_DIR}/builtins)
foreach(simd off sse)
  belay_test(builtins/routine_${simd}_test
             ${CMAKE_COMMAND} -E env BELAY_SIMD=${simd} $<TARGET_FILE:builtins_routine_test>)
endforeach()
