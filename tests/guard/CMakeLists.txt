belay_cmocka_tests(belay_guard)

add_library(mock_driver MODULE mock_driver.c)
target_link_libraries(mock_driver PRIVATE belay_api Threads::Threads)
set(mock ${CMAKE_CURRENT_BINARY_DIR}/mock.icd)
file(GENERATE OUTPUT ${mock} CONTENT "$<TARGET_FILE:mock_driver>\n")

# A loader that a program brings along, under the usual name and under one of its own.
foreach(name OpenCL OpenCL-own)
  add_library(mock_${name} SHARED mock_driver.c)
  target_compile_definitions(mock_${name} PRIVATE MOCK_LOADER)
  target_link_libraries(mock_${name} PRIVATE belay_api Threads::Threads)
  set_target_properties(mock_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bundled)
endforeach()

foreach(program every_call heap_blocks scenarios)
  add_executable(guard_${program} ${program}.c)
  target_include_directories(guard_${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(guard_${program} PRIVATE PkgConfig::OPENCL PkgConfig::CMOCKA)
endforeach()
target_link_libraries(guard_every_call PRIVATE belay_guard)
# The tests name its functions in stacks.
target_compile_options(guard_scenarios PRIVATE -g -fno-optimize-sibling-calls)

set(run ${BELAY_BIN_DIR}/belay run)
# No kernel of the mock driver can have checks.
belay_test(guard/every_call ${run} --driver=${mock} --json=every_call.jsonl --log=every_call.log
           --checks=-unchecked $<TARGET_FILE:guard_every_call>)
belay_test(guard/heap_blocks ${run} $<TARGET_FILE:guard_heap_blocks>)
if(BELAY_SANITIZE)
  # These programs leave their objects and their bad memory behind on purpose.
  set(sanitized SANITIZED=1 ASAN_OPTIONS=detect_leaks=0)
  set_property(TEST guard/every_call APPEND PROPERTY ENVIRONMENT ${sanitized})
endif()
belay_unittests(guard/run run_test.py ${sanitized})
