/* OpenCL C's scalar types on the host. A number travels as its bits in a 64-bit word, and is
 * reasoned about as a long double, which holds every one of them exactly. */
#ifndef BELAY_TESTS_BUILTINS_NUMBERS_H
#define BELAY_TESTS_BUILTINS_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

struct number_type {
    const char *name;
    const char *word; /* the unsigned type of the same size */
    int bits;
    bool is_signed;
    int fraction_bits; /* 0 for an integer */
};

enum { TYPE_INT = 4, INTEGER_TYPE_COUNT = 8, TYPE_HALF = 8, TYPE_FLOAT, TYPE_DOUBLE, TYPE_COUNT };
extern const struct number_type number_types[TYPE_COUNT];

/* Source text that defines LOAD(type, word, bits) and SAVE(word, value) for kernels. */
extern const char number_macros[];

long double number_value(const struct number_type *type, uint64_t bits);
/* An integer wraps, and a real is rounded to the nearest. */
uint64_t number_bits(const struct number_type *type, long double value);

/* The finite range. */
long double number_lowest(const struct number_type *type);
long double number_highest(const struct number_type *type);
/* The distance between the type's numbers around `value`. */
long double number_ulp(const struct number_type *type, long double value);
/* To a real type, with rintl, truncl, ceill or floorl. */
long double number_round(const struct number_type *type, long double value,
                         long double (*to_whole)(long double));

/* The awkward numbers of a type: limits, zeros, small whole numbers and halves. */
enum { SPECIAL_COUNT = 32 };
uint64_t number_special(const struct number_type *type, unsigned index);
/* Any bits, a moderate size, or just beside a round number, by turns. */
uint64_t number_random(const struct number_type *type, uint64_t *seed);

#endif
