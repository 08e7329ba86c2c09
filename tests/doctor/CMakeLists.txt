# The test compiles these itself, in many ways. Building them here holds them to our warnings.
add_library(doctor_fakes OBJECT fake_driver.c fake_helper.c)

belay_test(doctor/doctor_test ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER}
           BELAY_SANITIZE=${BELAY_SANITIZE} python3 ${CMAKE_CURRENT_SOURCE_DIR}/doctor_test.py)
