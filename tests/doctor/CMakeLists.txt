# The test compiles these itself, in many ways. Building them here holds them to our warnings.
add_library(doctor_fakes OBJECT fake_driver.c fake_helper.c)

belay_unittests(doctor/doctor_test doctor_test.py CC=${CMAKE_C_COMPILER})
