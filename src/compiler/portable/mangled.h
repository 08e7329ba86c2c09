/* A built-in's name and parameter types, read from its Itanium symbol. The IR has lost what picks
 * an overload: whether an integer is signed, and which pointers are images. */
#ifndef BELAY_COMPILER_PORTABLE_MANGLED_H
#define BELAY_COMPILER_PORTABLE_MANGLED_H

#include <stdbool.h>

enum { MANGLED_MAX_PARAMETERS = 8, MANGLED_MAX_NAME = 80 };

enum parameter_sort { SORT_NUMBER, SORT_ENUM, SORT_IMAGE, SORT_SAMPLER, SORT_EVENT };

/* For a pointer, the other fields describe what it points to. */
struct parameter {
    enum parameter_sort sort;
    char type[MANGLED_MAX_NAME]; /* of a component, as OpenCL C spells it */
    unsigned component_bytes, width;
    bool is_pointer, is_atomic;
};

struct signature {
    char name[MANGLED_MAX_NAME];
    unsigned count;
    struct parameter parameters[MANGLED_MAX_PARAMETERS];
};

/* False if the symbol is not mangled, or has a type that no portable built-in takes. */
bool mangled_read(const char *symbol, struct signature *signature);

#endif
