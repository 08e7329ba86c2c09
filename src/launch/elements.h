/* A launch's memory as the kernel declares it, for comparing results and putting them into words.
 * An element is a scalar: a component of a vector, or a channel of a pixel. */
#ifndef BELAY_LAUNCH_ELEMENTS_H
#define BELAY_LAUNCH_ELEMENTS_H

#include "launch/value.h"

enum element_sort {
    ELEMENT_UNSIGNED,
    ELEMENT_SIGNED,
    ELEMENT_REAL,
    ELEMENT_WORD /* of a struct */
};

/* One entry of a value's `args`, which is memory. */
struct elements {
    const struct launch_value *value;
    size_t index;
    enum element_sort sort;
    unsigned element_bytes;
    unsigned lanes;      /* in one vector or pixel */
    bool has_spare_lane; /* the fourth, of a vector of three */
    uint64_t first_byte; /* in the block */
    uint64_t count;
};

/* The size of what a pointer of this type leads to, if that is a number or a vector; else 0. */
uint64_t elements_pointee_bytes(const char *type_name);

struct elements elements_of(const struct launch_value *value, size_t index);
/* The same memory as words of four bytes, whatever it is declared as. */
struct elements elements_as_words(struct elements elements);

/* Where an element is in its block. */
static inline uint64_t element_offset(const struct elements *elements, uint64_t element)
{
    return elements->first_byte + element * elements->element_bytes;
}

/* The first element from `start` on whose bytes differ between two copies of the block, or else the
 * count. Spare lanes never differ. */
uint64_t elements_find_difference(const struct elements *elements, const char *one,
                                  const char *other, uint64_t start);

/* How many values of the type lie between the two: units in the last place, for reals. Any two NaNs
 * are equal, and so are all numbers so small that a device may flush them to zero. */
uint64_t element_distance(const struct elements *elements, const char *one, const char *other,
                          uint64_t element);
double element_real(const struct elements *elements, const char *block, uint64_t element);

/* "out[3].y", and "1.5". */
void element_put_name(const struct elements *elements, uint64_t element, struct text *out);
void element_put_value(const struct elements *elements, const char *block, uint64_t element,
                       struct text *out);
/* The name of the argument. */
const char *elements_name(const struct elements *elements);

#endif
