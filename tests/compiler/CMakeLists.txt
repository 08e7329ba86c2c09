add_executable(passes passes.c)
target_link_libraries(passes PRIVATE belay_compiler)

add_executable(random_kernels random/main.c random/generate.c random/grammar.c)
target_include_directories(random_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_kernels PRIVATE belay_program PkgConfig::OPENCL PkgConfig::CMOCKA)
add_dependencies(random_kernels belay_driver belay-cc belay_builtins)
belay_test(compiler/random_kernels random_kernels 0 200)
