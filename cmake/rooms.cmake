# belay_room(NAME [USES LIBRARY...] [EXCEPT FILE...]): the static library belay_NAME, from every C
# file at or below the current folder.
function(belay_room name)
  cmake_parse_arguments(ROOM "" "" "USES;EXCEPT" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  list(REMOVE_ITEM sources ${ROOM_EXCEPT} "")
  add_library(belay_${name} STATIC ${sources})
  target_link_libraries(belay_${name} PUBLIC ${ROOM_USES})
endfunction()

# belay_test(NAME COMMAND...): a test that sees only this build's driver and a cache of its own.
# It shows as skipped if it exits with 77.
# GCC 12's sanitizer can misread the thread-local storage of a loaded library, and then crashes while
# it looks for leaks. It still scans that storage, as memory that the dynamic linker allocated.
function(belay_test name)
  if(skip_reason)
    add_test(NAME ${name} COMMAND sh -c "echo \"$0\"; exit 77" "${skip_reason}")
  else()
    add_test(NAME ${name} COMMAND ${ARGN})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
    "OCL_ICD_VENDORS=${BELAY_ICD_DIR};XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/test-cache;BELAY_BUILD=${CMAKE_BINARY_DIR};ASAN_OPTIONS=intercept_tls_get_addr=0")
endfunction()

# belay_skip(REASON): the tests that follow, to the end of the folder or block(), show as skipped.
# A test that a build cannot run is skipped in this way, never left out.
macro(belay_skip reason)
  set(skip_reason "${reason}")
endmacro()

macro(belay_skip_if_sanitized reason)
  if(BELAY_SANITIZE)
    belay_skip("${reason}")
  endif()
endmacro()

# belay_unittests(NAME SCRIPT [VARIABLE=VALUE...]): a test for each one of a Python unittest script.
function(belay_unittests name script)
  get_filename_component(script ${script} ABSOLUTE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  set(runner ${CMAKE_COMMAND} -E env BELAY_BUILD=${CMAKE_BINARY_DIR} BELAY_SANITIZE=${BELAY_SANITIZE}
      PYTHONPATH=${PROJECT_SOURCE_DIR} ${ARGN}
      python3 -B ${PROJECT_SOURCE_DIR}/tests/support/unittests.py ${script})
  execute_process(COMMAND ${runner} OUTPUT_VARIABLE tests COMMAND_ERROR_IS_FATAL ANY)
  foreach(test ${tests})
    belay_test(${name}/${test} ${runner} ${test})
  endforeach()
endfunction()

# belay_cmocka_tests(LIBRARY...): one cmocka program for each NAME_test.c in the current folder.
function(belay_cmocka_tests)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *_test.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${area}_${name} ${source})
    target_include_directories(${area}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${area}_${name} PRIVATE ${ARGN} PkgConfig::CMOCKA m)
    belay_test(${area}/${name} ${area}_${name})
  endforeach()
endfunction()

# belay_opencl_tests([LIBRARY...]): the same for programs that reach the driver through the loader.
function(belay_opencl_tests)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_library(${area}_driver INTERFACE)
  add_dependencies(${area}_driver belay_driver belay-cc belay_builtins)
  belay_cmocka_tests(${area}_driver PkgConfig::OPENCL Threads::Threads ${ARGN})
endfunction()
