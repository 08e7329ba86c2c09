add_compile_definitions(KERNELS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
belay_opencl_tests(PkgConfig::JANSSON belay_base)

# What is found must not depend on how work-items are run, nor on the other checks.
set(cases $<TARGET_FILE:suspect_cases_test>)
belay_test(suspect/scalar ${CMAKE_COMMAND} -E env BELAY_SIMD=off ${cases})
belay_test(suspect/with_all ${cases} all,suspect,-portability,-long-kernel,-unchecked)
belay_test(suspect/unoptimised ${cases} nan-origin,undefined-arithmetic -cl-opt-disable)

set(module ${CMAKE_CURRENT_BINARY_DIR}/arithmetic.spv)
belay_test(suspect/assemble spirv-as --target-env spv1.0
           ${CMAKE_CURRENT_SOURCE_DIR}/arithmetic.spvasm -o ${module})
set_tests_properties(suspect/assemble PROPERTIES FIXTURES_SETUP suspect_spirv)
set_tests_properties(suspect/launches_test PROPERTIES FIXTURES_REQUIRED suspect_spirv)
target_compile_definitions(suspect_launches_test PRIVATE MODULE="${module}")
