# The library is many small bitcode files and an index of their symbols, so that belay-cc reads
# little more than a kernel uses.
set(library_dir ${BELAY_LIB_DIR}/builtins)
set(parts "")

set(BELAY_BUILTINS_FROM "" CACHE STRING "Another build folder, whose built-in library to use")
if(BELAY_BUILTINS_FROM)
  cmake_path(ABSOLUTE_PATH BELAY_BUILTINS_FROM BASE_DIRECTORY ${CMAKE_BINARY_DIR})
  file(MAKE_DIRECTORY ${BELAY_LIB_DIR})
  file(CREATE_LINK ${BELAY_BUILTINS_FROM}/lib/belay/builtins ${library_dir} SYMBOLIC)
  add_custom_target(belay_builtins)
  return()
endif()

# builtins_part(SOURCE [TYPE...]): builds SOURCE.cl, once for each TYPE if any are given.
function(builtins_part source)
  get_filename_component(stem ${source} NAME)
  set(types ${ARGN})
  if(NOT types)
    set(types void)
  endif()
  foreach(type ${types})
    set(part ${library_dir}/${stem}-${type}.bc)
    set(work ${CMAKE_CURRENT_BINARY_DIR}/${stem}-${type})
    add_custom_command(OUTPUT ${part}
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/compile.sh ${LLVM_BINDIR} ${part} ${work}
              ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cl -DT=${type} -I${PROJECT_SOURCE_DIR}/src
              $<$<BOOL:${BELAY_WERROR}>:-Werror>
      DEPENDS ${source}.cl compile.sh DEPFILE ${work}.d
      COMMENT "Building built-ins ${stem}-${type}" VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND parts ${part})
  endforeach()
  set(parts ${parts} PARENT_SCOPE)
endfunction()

set(integers char uchar short ushort int uint long ulong)
set(reals half float double)

foreach(source work_item address_space atomic sub_group_vote)
  builtins_part(${source})
endforeach()
foreach(source convert memory select sub_group)
  builtins_part(${source} ${integers} ${reals})
endforeach()
builtins_part(integer ${integers})
builtins_part(atomic_c11 int uint long ulong float double)
builtins_part(work_group int uint long ulong ${reals})
builtins_part(half_memory half)
builtins_part(common ${reals})
builtins_part(relational ${reals})
builtins_part(geometric float double)
foreach(source arithmetic parts remainder exponential logarithm power trigonometric inverse
               error_function)
  builtins_part(maths/${source} float double)
endforeach()
builtins_part(maths/bitwise ${reals})
builtins_part(maths/gamma double)
builtins_part(maths/native float)
builtins_part(maths/half half)
foreach(source handles query read write)
  builtins_part(images/${source})
endforeach()

add_custom_command(OUTPUT ${library_dir}/index
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/index.sh ${LLVM_BINDIR} ${library_dir}/index ${parts}
  DEPENDS index.sh ${parts} COMMENT "Indexing built-ins" VERBATIM)
add_custom_target(belay_builtins ALL DEPENDS ${library_dir}/index)
