foreach(program attempt random_api soak)
  add_executable(${program} ${program}.c)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE belay_base PkgConfig::OPENCL PkgConfig::CMOCKA Threads::Threads)
endforeach()
add_library(sabotage MODULE sabotage.c)
target_link_libraries(random_api PRIVATE belay_runtime)

set(run ${BELAY_BIN_DIR}/belay run)
belay_test(stress/random_api random_api bare)
belay_test(stress/random_api_guarded ${run} --checks=all --log=random_api.log
           $<TARGET_FILE:random_api> guarded 50000)
belay_test(stress/soak ${run} --log=soak.log $<TARGET_FILE:soak>)
belay_unittests(stress/limits limits_test.py)
belay_unittests(stress/surroundings surroundings_test.py)

add_subdirectory(hosts)
