# vendor_test(NAME OPTION...): NAME.c, run on Debian's PoCL under `belay run` with those options.
function(vendor_test name)
  add_executable(portable_${name} ${name}.c)
  target_include_directories(portable_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(portable_${name} PRIVATE belay_base PkgConfig::OPENCL PkgConfig::CMOCKA)
  belay_test(portable/${name} ${BELAY_BIN_DIR}/belay run --driver=/etc/OpenCL/vendors/pocl.icd
             --log=${CMAKE_CURRENT_BINARY_DIR}/${name}.log ${ARGN} $<TARGET_FILE:portable_${name}>)
  # PoCL and its LLVM never free what they start up with.
  set_property(TEST portable/${name} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endfunction()

vendor_test(checks)
vendor_test(binaries)
vendor_test(spirv)
target_compile_definitions(portable_spirv PRIVATE MODULES="${PROJECT_BINARY_DIR}/tests/front")
set_tests_properties(portable/spirv PROPERTIES FIXTURES_REQUIRED spirv)
vendor_test(prebuilt)
vendor_test(awaited)
vendor_test(light)
vendor_test(ahead)
vendor_test(kinds)
vendor_test(images)
vendor_test(pointers)
vendor_test(proved)
vendor_test(variables)
vendor_test(slices --slice=0.01us --checks=default,long-kernel --long-kernel=1us)

add_executable(random_proofs random_proofs.c)
target_include_directories(random_proofs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_proofs PRIVATE belay_program PkgConfig::OPENCL PkgConfig::CMOCKA)
add_dependencies(random_proofs belay_driver belay-cc belay_builtins)
belay_test(portable/random_proofs random_proofs)

add_subdirectory(units)
