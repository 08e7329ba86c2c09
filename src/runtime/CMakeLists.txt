set(generated ${CMAKE_BINARY_DIR}/generated/runtime/core)
set(table_folder ${PROJECT_SOURCE_DIR}/src/guard/api)
add_custom_command(
  OUTPUT ${generated}/api.h ${generated}/entries.c
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${table_folder} ${Python3_EXECUTABLE} -B
          ${CMAKE_CURRENT_SOURCE_DIR}/core/generate_entries.py ${generated}
  DEPENDS ${table_folder}/api.table ${table_folder}/api_table.py core/generate_entries.py
  COMMENT "Generating the runtime's entry points")

belay_room(runtime USES belay_cpu belay_launch belay_program belay_report)
target_sources(belay_runtime PRIVATE ${generated}/entries.c)
target_include_directories(belay_runtime SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/generated)
