add_executable(replay_subject subject.c)
target_link_libraries(replay_subject PRIVATE PkgConfig::OPENCL Threads::Threads)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  belay_unittests(replay/${name} ${script})
endforeach()

belay_cmocka_tests(belay_launch)
