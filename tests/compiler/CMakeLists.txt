add_executable(passes passes.c)
target_link_libraries(passes PRIVATE belay_compiler)
