belay_cmocka_tests(belay_program)

belay_test(front/command_test ${CMAKE_COMMAND} -E env BELAY_SANITIZE=${BELAY_SANITIZE}
           python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py)
