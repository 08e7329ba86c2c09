add_executable(tools_subject subject.c)
target_compile_options(tools_subject PRIVATE -O0)
target_link_libraries(tools_subject PRIVATE PkgConfig::OPENCL Threads::Threads)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  belay_unittests(tools/${name} ${script})
endforeach()
