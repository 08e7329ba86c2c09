/* A program's machine code, made on demand for what each launch lets it take for granted. */
#ifndef BELAY_CPU_EXECUTABLE_H
#define BELAY_CPU_EXECUTABLE_H

#include "cpu/launch.h"
#include "program/abi.h"

/* The code for a request whose local size has been chosen. It lives as long as the executable. NULL
 * on failure, with the cause in `log` unless memory ran out. If the code is general, `*meter_ns` is
 * where to add the time that it runs; otherwise NULL. */
const struct abi_kernel *executable_code(const struct launch_request *request,
                                         _Atomic uint64_t **meter_ns, struct text *log);

/* The `index`th of the objects whose home is the program, once any code has been made. */
uint8_t *executable_variable(const struct executable *executable, size_t index);

const struct program *executable_program(const struct executable *executable);

#endif
