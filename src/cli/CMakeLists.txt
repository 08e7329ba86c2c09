belay_room(cli USES belay_launch belay_program belay_report belay_base EXCEPT main.c)

add_executable(belay main.c)
set_target_properties(belay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BELAY_BIN_DIR})
target_link_libraries(belay PRIVATE belay_cli)
