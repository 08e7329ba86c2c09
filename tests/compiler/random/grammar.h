/* The grammar of random kernels. In a rule's text, `@name` stands for one of that symbol's rules,
 * or for one of the few words that generate.c fills in. A symbol with no rule that applies is
 * empty. */
#ifndef BELAY_TESTS_GRAMMAR_H
#define BELAY_TESTS_GRAMMAR_H

#include <stdint.h>

/* What a kernel uses. Each has only some of these, to stay small. */
enum {
    ARRAYS = 1 << 0,
    STRUCTS = 1 << 1,
    POINTERS = 1 << 2,
    VECTORS = 1 << 3,
    REALS = 1 << 4,
    ATOMICS = 1 << 5,
    OWN_MEMORY = 1 << 6,
    CONSTANTS = 1 << 7,
    CASTS = 1 << 8,
    TRIPLES = 1 << 9,
    TABLES = 1 << 10,
    GUARDS = 1 << 11,
    ALIASES = 1 << 12,
    VOLATILES = 1 << 13,
    ALIGNMENTS = 1 << 14,
    IMAGES = 1 << 15,
    FEATURES = (1 << 16) - 1,
    GROUPS = 1 << 16,
    LOCAL_MEMORY = 1 << 17,
};

/* Where in the kernel a rule stands. */
enum {
    TOGETHER = 1 << 18, /* under no condition on which work-items may disagree */
    BARRIERS = 1 << 19, /* that, and all of the group are certainly there */
    MAY_BREAK = 1 << 20,
    MAY_CONTINUE = 1 << 21,
    MAY_GOTO = 1 << 22,
    MAY_RETURN = 1 << 23,
    IN_LOOP = 1 << 24,
    NESTS = 1 << 25,   /* statements may go one level deeper */
    DEEPENS = 1 << 26, /* so may expressions */
    VARIES = 1 << 27,  /* a value need not be a constant */
    LOOP = MAY_BREAK | MAY_CONTINUE | IN_LOOP,
};

/* What @shape is: a scalar or a vector of any type. */
#define INTEGRAL (UINT64_C(1) << 28)
#define FRACTIONAL (UINT64_C(1) << 29)
#define SEVERAL (UINT64_C(1) << 30) /* components */
#define FOUR (UINT64_C(1) << 31)

/* What else a rule may give. */
#define DIVERGES (UINT64_C(1) << 32)
#define RETYPES (UINT64_C(1) << 33)  /* @type becomes another integer type */
#define RESHAPES (UINT64_C(1) << 34) /* @shape becomes another of its size; with FOUR, of four */
#define RESIZES (UINT64_C(1) << 35)  /* @shape becomes any other */
#define FREEZES (UINT64_C(1) << 36)  /* takes VARIES away */

struct rule {
    unsigned weight;
    uint64_t needs; /* all of these traits */
    const char *text;
    uint64_t gives; /* to the symbols in its text */
};

struct symbol {
    const char *name;
    const struct rule *rules; /* up to one of no weight */
    const char *words;        /* or else equally likely texts, with ';' between them */
};

#define ONE(needs, text, gives)                                                                    \
    (const struct rule[])                                                                          \
    {                                                                                              \
        {1, needs, text, gives}, {0}                                                               \
    }

/* Each goes up to a symbol without a name. */
extern const struct symbol grammar_core[], grammar_values[], grammar_memory[], grammar_objects[];
extern const char *const grammar_prelude[]; /* up to NULL */

#endif
