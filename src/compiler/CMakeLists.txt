belay_room(compiler USES belay_program LLVM m EXCEPT main.c resident_main.c)

target_link_libraries(belay_compiler PRIVATE PkgConfig::JANSSON)
target_compile_definitions(belay_compiler PRIVATE
  BELAY_CLANG_HEADERS="${LLVM_LIBDIR}/clang/22/include")

add_executable(belay-cc main.c)
target_link_libraries(belay-cc PRIVATE belay_compiler)
set_target_properties(belay-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BELAY_LIB_DIR})

# It enters Clang, which has no sanitizer.
add_library(belay_resident MODULE resident_main.c)
set_target_properties(belay_resident PROPERTIES PREFIX "" OUTPUT_NAME resident
                      LIBRARY_OUTPUT_DIRECTORY ${BELAY_LIB_DIR})
target_compile_options(belay_resident PRIVATE -fno-sanitize=all)
target_link_options(belay_resident PRIVATE -fno-sanitize=all)
add_dependencies(belay-cc belay_resident)
