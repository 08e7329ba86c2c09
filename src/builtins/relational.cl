/* Comparing and classifying the real type T. Operators already give what the spec asks of these
 * functions: 1 for a scalar and -1 in a vector. */
#include "builtins/overloads.h"

#define TRUTH_ int
#define TRUTH_2 SN(2)
#define TRUTH_3 SN(3)
#define TRUTH_4 SN(4)
#define TRUTH_8 SN(8)
#define TRUTH_16 SN(16)

#define SMALLEST_NORMAL_half HALF_MIN
#define SMALLEST_NORMAL_float FLT_MIN
#define SMALLEST_NORMAL_double DBL_MIN
#define MAGNITUDE __builtin_elementwise_abs(x)

#define CLASSIFY(N, name, test)                                                                    \
    BUILTIN TRUTH_##N name(TN(N) x)                                                                \
    {                                                                                              \
        typedef SN(N) bits;                                                                        \
        return test;                                                                               \
    }
#define COMPARE(N, name, test)                                                                     \
    BUILTIN TRUTH_##N name(TN(N) x, TN(N) y)                                                       \
    {                                                                                              \
        return test;                                                                               \
    }

FOR_WIDTHS(CLASSIFY, isfinite, MAGNITUDE < (T)INFINITY)
FOR_WIDTHS(CLASSIFY, isinf, MAGNITUDE == (T)INFINITY)
FOR_WIDTHS(CLASSIFY, isnan, x != x)
FOR_WIDTHS(CLASSIFY, isnormal,
           (MAGNITUDE >= PASTE(SMALLEST_NORMAL_, T)) & (MAGNITUDE < (T)INFINITY))
FOR_WIDTHS(CLASSIFY, signbit, AS(bits, x) < (bits)0)

FOR_WIDTHS(COMPARE, isequal, x == y)
FOR_WIDTHS(COMPARE, isnotequal, x != y)
FOR_WIDTHS(COMPARE, isgreater, x > y)
FOR_WIDTHS(COMPARE, isgreaterequal, x >= y)
FOR_WIDTHS(COMPARE, isless, x < y)
FOR_WIDTHS(COMPARE, islessequal, x <= y)
FOR_WIDTHS(COMPARE, islessgreater, (x < y) | (x > y))
FOR_WIDTHS(COMPARE, isordered, (x == x) & (y == y))
FOR_WIDTHS(COMPARE, isunordered, (x != x) | (y != y))
