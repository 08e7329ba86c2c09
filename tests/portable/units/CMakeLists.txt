add_library(portable_mangled OBJECT ${PROJECT_SOURCE_DIR}/src/compiler/portable/mangled.c)
target_link_libraries(portable_mangled PUBLIC belay_base)
belay_cmocka_tests(portable_mangled)
