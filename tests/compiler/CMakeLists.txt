add_executable(passes passes.c)
target_link_libraries(passes PRIVATE belay_compiler)

add_executable(random_kernels random/main.c random/generate.c random/grammar.c)
target_include_directories(random_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_kernels PRIVATE belay_program PkgConfig::OPENCL PkgConfig::CMOCKA)
add_dependencies(random_kernels belay_driver belay-cc belay_builtins)
belay_test(compiler/random_kernels random_kernels 0 200)
# Masks of bytes and of longs go into loops that run lane by lane; a narrow index wraps in one.
belay_test(compiler/random_masks random_kernels 12299 3 avx2)
belay_test(compiler/random_wrap random_kernels 15261 1 unchecked)

file(GLOB checked CONFIGURE_DEPENDS filecheck/*)
belay_test(compiler/passes ${CMAKE_CURRENT_SOURCE_DIR}/filecheck.sh $<TARGET_FILE:passes>
           ${LLVM_BINDIR}/FileCheck ${checked})

file(GLOB workloads CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/kernels/*.cl)
belay_test(compiler/vector_path ${CMAKE_CURRENT_SOURCE_DIR}/vector_path.sh ${BELAY_BIN_DIR}/belay
           ${workloads})
