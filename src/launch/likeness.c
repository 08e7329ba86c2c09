#include "launch/likeness.h"

#include <math.h>

enum {
    /* Errors are counted by their binary exponent, which for a double may be negative. */
    LEVEL_COUNT = 2200,
    LEVEL_OF_ONE = 1100,
    /* A device's errors may be 4 times as large as those of the jittered runs. And there may be a
     * few more of them than those runs have together, for the sake of small numbers. */
    SLACK_LEVELS = 2,
    SLACK_COUNT = 4,
};

/* How an error is sized. A relative one does not show a wrong number among many that are near zero
 * by cancellation, and an absolute one does not show a wrong small number among large ones. */
enum measure { MEASURE_DISTANCE, MEASURE_ABSOLUTE };

struct view {
    struct elements elements;
    enum measure measure;
    const struct comparison *comparison;
};

/* Whether the `size_bytes` around a byte are a NaN both in `copy` and in the reference. A struct or
 * a buffer of bytes does not say where its reals are, and a small negative integer looks like a
 * NaN, so one of the two must be the very NaN that arithmetic makes. */
static bool is_nan_in_both(const struct view *view, const char *copy, uint64_t at,
                           unsigned size_bytes)
{
    const struct value_arg *arg = &view->elements.value->args[view->elements.index];
    uint64_t start = at - at % size_bytes, one = 0, other = 0;
    if (start + size_bytes > arg->offset + arg->size_bytes)
        return false;
    memcpy(&one, copy + start, size_bytes);
    memcpy(&other, view->comparison->reference + start, size_bytes);
    bool is_double = size_bytes == sizeof(double);
    uint64_t without_sign = is_double ? INT64_MAX : INT32_MAX,
             usual_nan = is_double ? UINT64_C(0x7ff8000000000000) : 0x7fc00000;
    /* The other quiet NaNs are the larger numbers. */
    return MIN(one & without_sign, other & without_sign) == usual_nan;
}

static bool may_have_any_value(const struct view *view, const char *copy, uint64_t at)
{
    const struct comparison *comparison = view->comparison;
    return (comparison->is_partial && comparison->reference[at] == comparison->input[at]) ||
           (comparison->padded && comparison->padded[at] != comparison->reference[at]) ||
           (comparison->unset && stretches_overlap(comparison->unset, at, at + 1)) ||
           is_nan_in_both(view, copy, at, sizeof(float)) ||
           is_nan_in_both(view, copy, at, sizeof(double));
}

/* The offset of a byte of the element in which `copy` is known to be unlike the reference, or
 * UINT64_MAX. */
static uint64_t find_telling_byte(const struct view *view, const char *copy, uint64_t element)
{
    const struct comparison *comparison = view->comparison;
    uint64_t start = element_offset(&view->elements, element);
    for (uint64_t at = start; at < start + view->elements.element_bytes; at++)
        if (copy[at] != comparison->reference[at] && !may_have_any_value(view, copy, at))
            return at;
    return UINT64_MAX;
}

/* 0 if the element counts as equal. Every error of a jittered run counts. */
static int level_of(const struct view *view, const char *copy, uint64_t element)
{
    const struct comparison *comparison = view->comparison;
    const struct elements *elements = &view->elements;
    uint64_t distance = element_distance(elements, comparison->reference, copy, element);
    bool is_other = copy == comparison->other;
    uint64_t tolerance = elements->element_bytes > 2 ? comparison->tolerance_ulps
                                                     : MIN(comparison->tolerance_ulps, 1);
    if (distance <= (is_other && elements->sort == ELEMENT_REAL ? tolerance : 0) ||
        (is_other && find_telling_byte(view, copy, element) == UINT64_MAX))
        return 0;
    double error = view->measure == MEASURE_DISTANCE
                       ? (double)distance
                       : fabs(element_real(elements, comparison->reference, element) -
                              element_real(elements, copy, element));
    if (distance == UINT64_MAX || !isfinite(error))
        return LEVEL_COUNT - 1;
    return LEVEL_OF_ONE + ilogb(error);
}

#define FOR_EACH_DIFFERENCE(i, view, copy)                                                         \
    for (uint64_t i = 0;                                                                           \
         ((i) = elements_find_difference(&(view)->elements, (view)->comparison->reference, copy,   \
                                         i)) < (view)->elements.count;                             \
         (i)++)

/* The lowest level at which there are too many errors of that size or more; 0 if there is none. */
static int find_excess(const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    uint32_t errors[LEVEL_COUNT] = {0}, noise[LEVEL_COUNT] = {0};
    FOR_EACH_DIFFERENCE(i, view, comparison->other)
    errors[level_of(view, comparison->other, i)]++;
    for (size_t run = 0; run < JITTERED_RUNS && comparison->jittered[run]; run++)
        FOR_EACH_DIFFERENCE(i, view, comparison->jittered[run])
        {
            int level = level_of(view, comparison->jittered[run], i);
            noise[level ? MIN(level + SLACK_LEVELS, LEVEL_COUNT - 1) : 0]++;
        }
    uint64_t error_count = 0, noise_count = 0;
    int excess_level = 0;
    for (int level = LEVEL_COUNT - 1; level > 0; level--) {
        error_count += errors[level];
        noise_count += noise[level];
        if (error_count > noise_count + (noise_count ? SLACK_COUNT : 0))
            excess_level = level;
    }
    return excess_level;
}

/* Whether the element's error is far beyond what the jittered runs did to that very element. */
static bool is_beyond_noise(const struct view *view, uint64_t element)
{
    enum { FAR_LEVELS = 4 };
    const struct comparison *comparison = view->comparison;
    int level = level_of(view, comparison->other, element);
    for (size_t run = 0; level && run < JITTERED_RUNS && comparison->jittered[run]; run++)
        if (level_of(view, comparison->jittered[run], element) + FAR_LEVELS >= level)
            return false;
    return level;
}

/* Of the errors of which there are too many, it prefers those beyond their element's own noise. */
static struct difference describe(const struct view *view, int excess_level,
                                  const struct elements *declared)
{
    const char *other = view->comparison->other;
    uint64_t beyond_count = 0, large_count = 0, beyond = 0, large = 0;
    FOR_EACH_DIFFERENCE(i, view, other)
    {
        if (level_of(view, other, i) < excess_level)
            continue;
        if (!large_count++)
            large = i;
        if (is_beyond_noise(view, i) && !beyond_count++)
            beyond = i;
    }
    uint64_t offset = find_telling_byte(view, other, beyond_count ? beyond : large);
    return (struct difference){beyond_count ? beyond_count : large_count,
                               (offset - declared->first_byte) / declared->element_bytes, offset};
}

struct difference likeness_judge(const struct elements *elements,
                                 const struct comparison *comparison)
{
    struct view views[2] = {{*elements, MEASURE_DISTANCE, comparison},
                            {*elements, MEASURE_ABSOLUTE, comparison}};
    /* Programs such as OpenCV pass every buffer as bytes, whatever it holds. */
    bool is_bytes = elements->element_bytes == 1 && !elements->has_spare_lane;
    if (is_bytes)
        views[1] = (struct view){elements_as_words(*elements), MEASURE_DISTANCE, comparison};
    for (size_t i = 0; i < (is_bytes || elements->sort == ELEMENT_REAL ? 2 : 1); i++) {
        int level = find_excess(&views[i]);
        if (level)
            return describe(&views[i], level, elements);
    }
    return (struct difference){0};
}
