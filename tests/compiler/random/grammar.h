/* The grammar of random kernels. In a rule's text, `@name` stands for one of that symbol's rules,
 * or for one of the few words that generate.c fills in. A symbol with no rule that applies is
 * empty. */
#ifndef BELAY_TESTS_GRAMMAR_H
#define BELAY_TESTS_GRAMMAR_H

enum trait {
    /* What a kernel uses. Each has only some of these, to stay small. */
    ARRAYS = 1 << 0,
    STRUCTS = 1 << 1,
    POINTERS = 1 << 2,
    VECTORS = 1 << 3,
    REALS = 1 << 4,
    ATOMICS = 1 << 5,
    OWN_MEMORY = 1 << 6,
    FEATURES = (1 << 7) - 1,
    GROUPS = 1 << 7,
    LOCAL_MEMORY = 1 << 8,
    /* Where in the kernel a rule stands. */
    TOGETHER = 1 << 9,  /* under no condition on which work-items may disagree */
    BARRIERS = 1 << 10, /* that, and all of the group are certainly there */
    MAY_BREAK = 1 << 11,
    MAY_CONTINUE = 1 << 12,
    MAY_GOTO = 1 << 13,
    MAY_RETURN = 1 << 14,
    IN_LOOP = 1 << 15,
    NESTS = 1 << 16,   /* statements may go one level deeper */
    DEEPENS = 1 << 17, /* so may expressions */
    /* What else a rule may give. */
    DIVERGES = 1 << 18,
    RETYPES = 1 << 19, /* @type becomes another integer type */
    LOOP = MAY_BREAK | MAY_CONTINUE | IN_LOOP,
};

struct rule {
    unsigned weight;
    unsigned needs; /* all of these traits */
    const char *text;
    unsigned gives; /* to the symbols in its text */
};

struct symbol {
    const char *name;
    const struct rule *rules; /* up to one of no weight */
    const char *words;        /* or else equally likely texts, with ';' between them */
};

extern const struct symbol grammar[]; /* up to one without a name */
extern const char grammar_prelude[];

#endif
