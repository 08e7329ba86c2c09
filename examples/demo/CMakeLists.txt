add_executable(demo demo.c)
target_link_libraries(demo PRIVATE PkgConfig::OPENCL)

belay_test(examples/demo ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_BINARY_DIR})
