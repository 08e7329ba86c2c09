/* A loop that is written twice: once without the checks that a test ahead of it makes needless, and
 * once with them, for when the test fails. Both copies use the same variables. */
#ifndef BELAY_COMPILER_PORTABLE_LOOPS_H
#define BELAY_COMPILER_PORTABLE_LOOPS_H

#include "compiler/analysis/cfg.h"
#include "compiler/portable/writer.h"

struct walk {
    LLVMValueRef access;
    const char *pointer; /* the variable that follows it through the loop */
};

struct quick_loop {
    int latch;
    unsigned length;  /* in instructions */
    const char *span; /* the value of the uint `span`, which the test uses */
    struct text test;
    struct text start, advance; /* statements that set the pointers, and move them on */
    ARRAY(struct walk) walks;
};

/* The texts are for the moment when the header's phis are about to take their first values. There
 * are no walks if the loop is not of a kind that can be tested ahead. */
void quick_loop_find(struct writer *writer, const struct cfg *cfg, int header,
                     struct quick_loop *loop);
void quick_loop_free(struct quick_loop *loop);

#endif
