set(generated ${CMAKE_BINARY_DIR}/generated/guard)
add_custom_command(
  OUTPUT ${generated}/api_calls.h ${generated}/api_calls.c ${generated}/wrappers.c
         ${generated}/loader.map
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/api/generate.py ${generated}
  DEPENDS api/api.table api/api_table.py api/generate.py
  COMMENT "Generating the API's forwarding code")
add_custom_target(belay_api_generated DEPENDS ${generated}/api_calls.h)
add_library(belay_api INTERFACE)
target_include_directories(belay_api SYSTEM INTERFACE ${CMAKE_BINARY_DIR}/generated)
add_dependencies(belay_api belay_api_generated)

find_file(OPENCL_HEADER CL/cl.h HINTS ${OPENCL_INCLUDE_DIRS} REQUIRED)
add_custom_command(
  OUTPUT ${generated}/constant_names.c
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/trace/constants.py ${OPENCL_HEADER}
          ${generated}/constant_names.c
  DEPENDS trace/constants.py ${OPENCL_HEADER} ${generated}/api_calls.h
  COMMENT "Generating the names of OpenCL's constants")

belay_room(guard USES belay_api belay_launch belay_program belay_report belay_base PkgConfig::XXHASH)
target_sources(belay_guard PRIVATE ${generated}/api_calls.c ${generated}/wrappers.c
               ${generated}/constant_names.c)
