belay_cmocka_tests(belay_program)

belay_unittests(front/command_test command_test.py)

# Assembled when the tests run, so that building Belay does not need SPIRV-Tools.
set(fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
foreach(name specialised hoisted nested)
  belay_test(front/assemble_${name} spirv-as --target-env spv1.0 ${fixtures}/${name}.spvasm
             -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  set_tests_properties(front/assemble_${name} PROPERTIES FIXTURES_SETUP spirv)
endforeach()
set_tests_properties(front/stored_test PROPERTIES FIXTURES_REQUIRED spirv)
target_compile_definitions(front_stored_test PRIVATE FIXTURES="${fixtures}" MODULES="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(front_privacy_test PRIVATE FIXTURES="${fixtures}")
target_link_libraries(front_stored_test PRIVATE PkgConfig::OPENCL)
