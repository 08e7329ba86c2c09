foreach(program guard_allocate guard_enqueue)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE PkgConfig::OPENCL Threads::Threads)
endforeach()
