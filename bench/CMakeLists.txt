foreach(program growth guard_allocate guard_enqueue guard_heap)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE PkgConfig::OPENCL Threads::Threads)
endforeach()

# compare.py builds its own copy. This one is for running a workload by hand.
add_executable(clbench clbench.c)
target_link_libraries(clbench PRIVATE PkgConfig::OPENCL m)
