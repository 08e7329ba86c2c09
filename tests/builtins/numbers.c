#include "numbers.h"

#include <math.h>

#include "base/macros.h"
#include "support/check.h"

const struct number_type number_types[TYPE_COUNT] = {
    {"char", "uchar", 8, true, 0},     {"uchar", "uchar", 8, false, 0},
    {"short", "ushort", 16, true, 0},  {"ushort", "ushort", 16, false, 0},
    {"int", "uint", 32, true, 0},      {"uint", "uint", 32, false, 0},
    {"long", "ulong", 64, true, 0},    {"ulong", "ulong", 64, false, 0},
    {"half", "ushort", 16, true, 10},  {"float", "uint", 32, true, 23},
    {"double", "ulong", 64, true, 52},
};

const char number_macros[] = "#define AS(type, value) as_##type(value)\n"
                             "#define LOAD(type, word, bits) AS(type, (word)(bits))\n"
                             "#define SAVE(word, value) (ulong)AS(word, value)\n";

static uint64_t low_bits(int count)
{
    return (unsigned)count >= 64 ? UINT64_MAX : ((uint64_t)1 << (unsigned)count) - 1;
}

static int bias_of(const struct number_type *type)
{
    return (int)low_bits(type->bits - type->fraction_bits - 2);
}

long double number_value(const struct number_type *type, uint64_t bits)
{
    bits &= low_bits(type->bits);
    bool is_negative = type->is_signed && bits >> (type->bits - 1);
    if (!type->fraction_bits)
        return is_negative ? (long double)(int64_t)(bits | ~low_bits(type->bits)) : bits;
    int field = (int)((bits & low_bits(type->bits - 1)) >> type->fraction_bits);
    uint64_t fraction = bits & low_bits(type->fraction_bits);
    long double size = fraction ? NAN : INFINITY;
    if (field <= 2 * bias_of(type))
        size = ldexpl(fraction | (uint64_t)(field > 0) << type->fraction_bits,
                      MAX(field, 1) - bias_of(type) - type->fraction_bits);
    return is_negative ? -size : size;
}

uint64_t number_bits(const struct number_type *type, long double value)
{
    if (!type->fraction_bits)
        return (value < 0 ? -(uint64_t)-value : (uint64_t)value) & low_bits(type->bits);
    uint64_t sign = signbit(value) ? (uint64_t)1 << (type->bits - 1) : 0;
    long double size = fabsl(number_round(type, value, rintl));
    if (!isfinite(size))
        return sign |
               (low_bits(type->bits - 1) & ~(isnan(size) ? 0 : low_bits(type->fraction_bits)));
    long double ulp = number_ulp(type, size);
    int field_below = ilogbl(ulp) + type->fraction_bits + bias_of(type) - 1;
    return sign | (((uint64_t)field_below << type->fraction_bits) + (uint64_t)(size / ulp));
}

long double number_highest(const struct number_type *type)
{
    if (!type->fraction_bits)
        return low_bits(type->bits - type->is_signed);
    return ldexpl(2 - ldexpl(1, -type->fraction_bits), bias_of(type));
}

long double number_lowest(const struct number_type *type)
{
    return type->is_signed ? -number_highest(type) - !type->fraction_bits : 0;
}

long double number_ulp(const struct number_type *type, long double value)
{
    int exponent = MIN(MAX(ilogbl(value), 1 - bias_of(type)), bias_of(type));
    return ldexpl(1, exponent - type->fraction_bits);
}

long double number_round(const struct number_type *type, long double value,
                         long double (*to_whole)(long double))
{
    if (!isfinite(value))
        return value;
    long double ulp = number_ulp(type, value);
    long double rounded = to_whole(value / ulp) * ulp;
    if (fabsl(rounded) <= number_highest(type))
        return rounded;
    bool rounds_outwards = to_whole(copysignl(0.75L, value)) != 0;
    return copysignl(rounds_outwards ? INFINITY : number_highest(type), value);
}

uint64_t number_special(const struct number_type *type, unsigned index)
{
    long double highest = number_highest(type);
    long double tiny = type->fraction_bits ? number_ulp(type, 0) : 1;
    const long double reals[SPECIAL_COUNT / 2] = {0,
                                                  0.25,
                                                  0.5,
                                                  1,
                                                  1.5,
                                                  2,
                                                  2.5,
                                                  3,
                                                  10,
                                                  100,
                                                  INFINITY,
                                                  NAN,
                                                  highest,
                                                  tiny,
                                                  ldexpl(tiny, type->fraction_bits),
                                                  ldexpl(1, type->fraction_bits) + 1};
    const long double integers[SPECIAL_COUNT / 2] = {
        0,   1,     2,     3,          7,          127,     128,         255,
        256, 65504, 65520, 0x1p24 + 1, 0x1p53 + 1, highest, highest - 1, ldexpl(1, type->bits - 1)};
    long double size = (type->fraction_bits ? reals : integers)[index / 2 % COUNT(reals)];
    return number_bits(type, index % 2 ? -size : size);
}

uint64_t number_random(const struct number_type *type, uint64_t *seed)
{
    uint64_t bits = next_random(seed);
    uint64_t choice = next_random(seed);
    uint64_t nudge = (choice >> 32) % 5 - 2;
    int scale = (int)(choice >> 8 & 63);
    long double sign = choice >> 16 & 1 ? -1 : 1;
    if (choice % 4 == 0)
        return bits & low_bits(type->bits);
    if (choice % 4 == 1) {
        long double round = bits % 2 ? ldexpl(1, scale) : (bits >> 56) / 2.0L;
        return (number_bits(type, sign * round) + nudge) & low_bits(type->bits);
    }
    return number_bits(type,
                       sign * ldexpl(bits, (type->fraction_bits ? scale % 14 - 3 : scale) - 64));
}
