/* The library that the fake driver leans on, as a real one does on its compiler. */
#ifndef BELAY_TESTS_DOCTOR_FAKE_HELPER_H
#define BELAY_TESTS_DOCTOR_FAKE_HELPER_H

#include <stdbool.h>

/* Misbehaves if the helper was built with this step as its FAULT_STEP. False for "fail". */
bool helper_pass(const char *step);

#endif
