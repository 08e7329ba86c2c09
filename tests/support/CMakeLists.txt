add_executable(support_outcomes outcomes.c)
target_include_directories(support_outcomes PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(support_outcomes PRIVATE PkgConfig::CMOCKA)
belay_unittests(support/skips skips_test.py)
