belay_cmocka_tests(belay_compiler)

add_executable(passes passes.c)
target_link_libraries(passes PRIVATE belay_compiler)

# The host's build of each random kernel finds these functions in the program that loads it.
add_custom_command(OUTPUT host_builtins.o DEPENDS random/host_builtins.cl random/host_abi.h
  COMMAND ${LLVM_BINDIR}/clang -cl-std=CL2.0 -O0 -fwrapv -fPIC -Wno-psabi -c -o host_builtins.o
          ${CMAKE_CURRENT_SOURCE_DIR}/random/host_builtins.cl)
file(GLOB generator CONFIGURE_DEPENDS random/*.c)
add_executable(random_kernels ${generator} host_builtins.o)
set_target_properties(random_kernels PROPERTIES ENABLE_EXPORTS ON)
target_include_directories(random_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_kernels PRIVATE belay_program PkgConfig::OPENCL PkgConfig::CMOCKA m)
add_dependencies(random_kernels belay_driver belay-cc belay_builtins)
belay_test(compiler/random_kernels random_kernels 0 240)

# Kernels that once failed, each named NAME.WAY.cl.
file(GLOB kept CONFIGURE_DEPENDS random/kept/*.cl)
foreach(path ${kept})
  string(REGEX MATCH "([^/.]+)\\.([^/.]+)\\.cl$" matched ${path})
  belay_test(compiler/random_${CMAKE_MATCH_1} random_kernels ${path} ${CMAKE_MATCH_2})
endforeach()

file(GLOB checked CONFIGURE_DEPENDS filecheck/*)
belay_test(compiler/passes ${CMAKE_CURRENT_SOURCE_DIR}/filecheck.sh $<TARGET_FILE:passes>
           ${LLVM_BINDIR}/FileCheck ${checked})

file(GLOB workloads CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/kernels/*.cl)
belay_test(compiler/vector_path ${CMAKE_CURRENT_SOURCE_DIR}/vector_path.sh ${BELAY_BIN_DIR}/belay
           ${workloads})
