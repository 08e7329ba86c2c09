belay_skip_if_sanitized("Mono cannot load a driver that was built with sanitizers")

# Only this example needs Mono. Without it Belay still builds, and these tests fail.
belay_unittests(examples/boids boids_test.py)
find_program(MCS mcs)
if(NOT MCS)
  message(STATUS "Not building examples/boids, which needs mono-mcs")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cs)
add_custom_command(
  OUTPUT boids.exe
  COMMAND ${MCS} -optimize -warnaserror -out:boids.exe
          -resource:${CMAKE_CURRENT_SOURCE_DIR}/flock.cl,flock.cl ${sources}
  DEPENDS ${sources} flock.cl
  VERBATIM)
add_custom_target(boids_example ALL DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/boids.exe)
