# replay_program(FOLDER NAME LIBRARY...): a program in lib/belay, from the C files of the folder.
function(replay_program folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE belay_launch ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BELAY_LIB_DIR})
endfunction()

replay_program(player belay-replay PkgConfig::OPENCL)
replay_program(mirror belay-mirror belay_cpu)
