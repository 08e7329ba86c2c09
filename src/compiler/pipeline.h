/* The passes between a program's bitcode and a kernel's machine code, in order. */
#ifndef BELAY_COMPILER_PIPELINE_H
#define BELAY_COMPILER_PIPELINE_H

#include "compiler/ir/unit.h"

struct pass {
    const char *name;
    void (*run)(struct unit *unit);
};

extern const struct pass pipeline[];
extern const size_t pipeline_length;

/* False, with LLVM's complaint in `log`, if the unit's IR is malformed. */
bool pipeline_verify(const struct unit *unit, const char *after, struct text *log);

#endif
