foreach(name lock_step limits)
  add_executable(imitate_${name} ${name}.c)
  target_include_directories(imitate_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(imitate_${name} PRIVATE PkgConfig::OPENCL PkgConfig::CMOCKA)
  add_dependencies(imitate_${name} belay_driver belay-cc belay_builtins)
endforeach()
target_compile_definitions(imitate_lock_step PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/lock_step.cl")

belay_unittests(imitate/command ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py)
