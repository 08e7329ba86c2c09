/* The atomics of OpenCL C 1.x, under both their names. They order nothing but themselves. */
#include "builtins/overloads.h"

#define BINARY(name, operation, type, space)                                                       \
    BUILTIN type name(volatile space type *object, type operand)                                   \
    {                                                                                              \
        return operation((space type *)object, operand, __ATOMIC_RELAXED);                         \
    }
#define STEP(name, operation, type, space)                                                         \
    BUILTIN type name(volatile space type *object)                                                 \
    {                                                                                              \
        return operation((space type *)object, 1, __ATOMIC_RELAXED);                               \
    }

#define ATOMICS(prefix, type, space)                                                               \
    BINARY(prefix##_add, __atomic_fetch_add, type, space)                                          \
    BINARY(prefix##_sub, __atomic_fetch_sub, type, space)                                          \
    BINARY(prefix##_min, __atomic_fetch_min, type, space)                                          \
    BINARY(prefix##_max, __atomic_fetch_max, type, space)                                          \
    BINARY(prefix##_and, __atomic_fetch_and, type, space)                                          \
    BINARY(prefix##_or, __atomic_fetch_or, type, space)                                            \
    BINARY(prefix##_xor, __atomic_fetch_xor, type, space)                                          \
    BINARY(prefix##_xchg, __atomic_exchange_n, type, space)                                        \
    STEP(prefix##_inc, __atomic_fetch_add, type, space)                                            \
    STEP(prefix##_dec, __atomic_fetch_sub, type, space)                                            \
    /* Programs build locks from this one, so it orders other accesses too. */                     \
    BUILTIN type prefix##_cmpxchg(volatile space type *object, type expected, type desired)        \
    {                                                                                              \
        return __sync_val_compare_and_swap((space type *)object, expected, desired);               \
    }

#define ATOMICS_IN(space)                                                                          \
    ATOMICS(atomic, int, space)                                                                    \
    ATOMICS(atomic, uint, space)                                                                   \
    ATOMICS(atom, int, space)                                                                      \
    ATOMICS(atom, uint, space)                                                                     \
    ATOMICS(atom, long, space)                                                                     \
    ATOMICS(atom, ulong, space)                                                                    \
    BUILTIN float atomic_xchg(volatile space float *object, float operand)                         \
    {                                                                                              \
        return as_float(atomic_xchg((volatile space uint *)object, as_uint(operand)));             \
    }

ATOMICS_IN(global)
ATOMICS_IN(local)
