/* The maths functions that work on a number's bit pattern, for half, float or double. */
#include "builtins/overloads.h"

BUILTIN T nextafter(T x, T y)
{
    SIGNED(T) bits = AS(SIGNED(T), x) + ((x < y) == (x > 0) ? 1 : -1);
    T smallest = AS(T, (SIGNED(T))1);
    T next = x != 0 ? AS(T, bits) : y < 0 ? -smallest : smallest;
    return x != x ? x : y != y || x == y ? y : next;
}
SPREAD_2(nextafter)

BUILTIN T nan(UNSIGNED(T) code)
{
    return AS(T, (UNSIGNED(T))(code | AS(UNSIGNED(T), (T)__builtin_nanf(""))));
}
SPREAD_TYPED_1(T, nan, UNSIGNED(T))
