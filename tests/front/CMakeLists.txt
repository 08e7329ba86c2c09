belay_cmocka_tests(belay_program)

belay_unittests(front/command_test command_test.py)

# Assembled when the tests run, so that building Belay does not need SPIRV-Tools.
set(fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
set(module ${CMAKE_CURRENT_BINARY_DIR}/specialised.spv)
belay_test(front/assemble spirv-as --target-env spv1.0 ${fixtures}/specialised.spvasm -o ${module})
set_tests_properties(front/assemble PROPERTIES FIXTURES_SETUP spirv)
set_tests_properties(front/stored_test PROPERTIES FIXTURES_REQUIRED spirv)
target_compile_definitions(front_stored_test PRIVATE FIXTURES="${fixtures}" SPIRV_MODULE="${module}")
target_compile_definitions(front_privacy_test PRIVATE FIXTURES="${fixtures}")
target_link_libraries(front_stored_test PRIVATE PkgConfig::OPENCL)
