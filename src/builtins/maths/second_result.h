/* The overloads of a function that stores a second result, of type R, through its last parameter.
 * They are made from the scalar one that takes a private pointer. */
#ifndef BELAY_BUILTINS_MATHS_SECOND_RESULT_H
#define BELAY_BUILTINS_MATHS_SECOND_RESULT_H

#include "builtins/overloads.h"

#define PARAMETERS_1(N) TN(N) x
#define PARAMETERS_2(N) TN(N) x, TN(N) y
#define ARGUMENTS_1 x
#define ARGUMENTS_2 x, y
#define STORING_1(i, f) f(x[i], &seconds[i])
#define STORING_2(i, f) f(x[i], y[i], &seconds[i])
#define SECOND(i, unused) seconds[i]

#define PRIVATE_SECOND_AT(N, f, R, arity)                                                          \
    BUILTIN TN(N) f(PARAMETERS_##arity(N), private VECTOR(R, N) * second)                          \
    {                                                                                              \
        R seconds[N];                                                                              \
        TN(N) first = BY_COMPONENT(T, N, STORING_##arity, f);                                      \
        *second = BY_COMPONENT(R, N, SECOND, );                                                    \
        return first;                                                                              \
    }
#define OTHER_SECOND_AT(N, space, f, R, arity)                                                     \
    BUILTIN TN(N) f(PARAMETERS_##arity(N), space VECTOR(R, N) * second)                            \
    {                                                                                              \
        VECTOR(R, N) own;                                                                          \
        TN(N) first = f(ARGUMENTS_##arity, &own);                                                  \
        *second = own;                                                                             \
        return first;                                                                              \
    }

#define SPREAD_SECOND_RESULT(f, R, arity)                                                          \
    FOR_VECTOR_WIDTHS(PRIVATE_SECOND_AT, f, R, arity)                                              \
    FOR_WIDTHS(OTHER_SECOND_AT, global, f, R, arity)                                               \
    FOR_WIDTHS(OTHER_SECOND_AT, local, f, R, arity)                                                \
    FOR_WIDTHS(OTHER_SECOND_AT, generic, f, R, arity)

#endif
