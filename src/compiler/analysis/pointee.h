/* What is known of a pointer without running the kernel: the objects that it may point into, and
 * the offsets that it may have there. */
#ifndef BELAY_COMPILER_ANALYSIS_POINTEE_H
#define BELAY_COMPILER_ANALYSIS_POINTEE_H

#include <stdint.h>

#include "base/array.h"

/* The offsets `base + k * stride` for every integer k. With a stride of 0, only `base`. */
struct offsets {
    int64_t base;
    uint64_t stride;
    /* Unless `period` is 0, only those whose remainder by it has a bit in `remainders`. That tells
     * some members of each struct in an array, such as the two links of a node, from the others. */
    uint64_t period, remainders;
};

struct offsets offsets_add(struct offsets one, struct offsets other);
struct offsets offsets_subtract(struct offsets one, struct offsets other);
struct offsets offsets_join(struct offsets one, struct offsets other); /* covers both */

enum { POINTER_BYTES = 8 };

/* The bytes that an access may touch. */
struct extent {
    struct offsets start;
    uint64_t bytes;
};

bool extents_overlap(struct extent one, struct extent other);

/* An object that a pointer may lead to is called a referent. They are numbered. The first numbers
 * stand for no object. */
enum {
    REFERENT_NULL,
    REFERENT_UNKNOWN,   /* any exposed object, or memory that the kernel has no name for */
    REFERENT_LOOKED_UP, /* only a mark: the pointer has been in memory as an address */
    REFERENT_FIRST_OBJECT,
};

/* A zeroed one points nowhere. */
struct pointee {
    ARRAY(uint64_t) referents; /* a bit for each */
    struct offsets offsets;    /* meaningful once it has an object */
    struct extent array;       /* of scalars in a struct, if it points into one; else of no bytes */
};

/* The lowest of its referents from `from` on, or SIZE_MAX. */
size_t pointee_next(const struct pointee *pointee, size_t from);

#define FOR_EACH_OBJECT(number, pointee)                                                           \
    for (size_t number = pointee_next(pointee, REFERENT_FIRST_OBJECT); (number) != SIZE_MAX;       \
         (number) = pointee_next(pointee, (number) + 1))

static inline bool pointee_has(const struct pointee *pointee, size_t referent)
{
    return referent / 64 < pointee->referents.count &&
           pointee->referents.items[referent / 64] >> referent % 64 & 1;
}

static inline bool pointee_has_object(const struct pointee *pointee)
{
    return pointee_next(pointee, REFERENT_FIRST_OBJECT) != SIZE_MAX;
}

/* What an access of so many bytes may touch. Going by its stride alone, one that walks along an
 * array in a struct could reach any member, and no pointer in that struct could be followed. */
struct extent pointee_extent(const struct pointee *pointee, uint64_t bytes);

/* Both return whether `into` has grown. The first leaves the offsets alone. */
bool pointee_add(struct pointee *into, size_t referent);
bool pointee_join(struct pointee *into, const struct pointee *from, struct offsets step);

#endif
