add_library(portable_parts OBJECT ${PROJECT_SOURCE_DIR}/src/compiler/portable/mangled.c
                                  ${PROJECT_SOURCE_DIR}/src/guard/vendor/pace.c)
target_link_libraries(portable_parts PUBLIC belay_base)
belay_cmocka_tests(portable_parts)
