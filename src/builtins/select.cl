/* Choosing bits and components: select, bitselect, shuffle and shuffle2, for any type T. */
#include "builtins/overloads.h"

/* A scalar condition counts if it is not zero, and a vector's component if its top bit is set. */
#define SELECT_AT(N)                                                                               \
    BUILTIN TN(N) select(TN(N) a, TN(N) b, SN(N) c)                                                \
    {                                                                                              \
        return c ? b : a;                                                                          \
    }                                                                                              \
    BUILTIN TN(N) select(TN(N) a, TN(N) b, UN(N) c)                                                \
    {                                                                                              \
        return select(a, b, AS(SN(N), c));                                                         \
    }                                                                                              \
    BUILTIN TN(N) bitselect(TN(N) a, TN(N) b, TN(N) c)                                             \
    {                                                                                              \
        UN(N) mask = AS(UN(N), c);                                                                 \
        return AS(TN(N), (UN(N))((AS(UN(N), a) & ~mask) | (AS(UN(N), b) & mask)));                 \
    }
FOR_WIDTHS(SELECT_AT)

#define FROM_ONE(i, M) x[mask[i] % M]
#define FROM_TWO(i, M) mask[i] & M ? y[mask[i] % M] : x[mask[i] % M]

/* N components from vectors of M. */
#define SHUFFLE(N, M)                                                                              \
    BUILTIN TN(N) shuffle(TN(M) x, UN(N) mask)                                                     \
    {                                                                                              \
        return BY_COMPONENT(T, N, FROM_ONE, M);                                                    \
    }                                                                                              \
    BUILTIN TN(N) shuffle2(TN(M) x, TN(M) y, UN(N) mask)                                           \
    {                                                                                              \
        return BY_COMPONENT(T, N, FROM_TWO, M);                                                    \
    }
#define SHUFFLES_FROM(M) SHUFFLE(2, M) SHUFFLE(4, M) SHUFFLE(8, M) SHUFFLE(16, M)

SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)
