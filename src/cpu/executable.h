/* A program's machine code: which variants of each kernel are made, when, and which one a launch
 * runs. All variants give the same results, so that choice is only one of speed. */
#ifndef BELAY_CPU_EXECUTABLE_H
#define BELAY_CPU_EXECUTABLE_H

#include "cpu/launch.h"
#include "cpu/pool.h"
#include "program/abi.h"
#include "program/variant.h"

/* The code for one launch. It lives as long as the executable. */
struct choice {
    const struct abi_kernel *code; /* NULL if there is none yet */
    struct kernel_code *coming;    /* code that is being made for such a launch, or NULL */
    struct variant variant;        /* all that is true of the launch */
};

/* Chooses the request's local size if need be, and its code. It does not wait for the compiler. If
 * it gives neither code nor code to come, memory ran out. */
void executable_choose(struct launch_request *request, struct choice *choice);

/* Tells it how long a launch took, summed over its threads. */
void executable_note_time(const struct launch_request *request, uint64_t busy_ns);

/* A launch that chooses again when it starts. */
struct code_wait {
    struct choice choice;
    struct gate gate; /* opens when there is code, or none can be made */
    struct text log;  /* why not */
    struct link link;
};

/* These need the pool's lock. A wait is ended by taking it out of its list. */
void executable_wait(struct code_wait *wait);
void executable_choose_again(struct code_wait *wait);

/* The `index`th of the objects whose home is the program, once any code has been made. */
uint8_t *executable_variable(const struct executable *executable, size_t index);

const struct program *executable_program(const struct executable *executable);

/* False, with the cause in `log`, if it can be known at the build that some kernel can get no code.
 */
bool executable_is_possible(const struct program *program, struct text *log);

#endif
