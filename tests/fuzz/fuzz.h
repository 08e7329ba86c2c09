/* libFuzzer's entry point. */
#ifndef BELAY_TESTS_FUZZ_H
#define BELAY_TESTS_FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
