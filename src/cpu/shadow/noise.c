#include "cpu/shadow/noise.h"

#include <stdbool.h>
#include <string.h>

#include "base/macros.h"
#include "program/abi.h"

/* One byte in 256 that the host writes is the noise that was there. So a byte counts as unwritten
 * only among others that match: an error then has a chance of 2^-32 at the edge of a real gap, and
 * of 2^-56 elsewhere. Bytes further in go back to zero, as they are without this check. */
enum { DOUBTFUL_BYTES = 3, KEPT_BYTES = 7, WORD_BYTES = 4 };

/* Of the eight aligned bytes around an address. This is the finaliser of SplitMix64. */
static uint64_t noise_around(const uint8_t *address)
{
    uint64_t bits = (uintptr_t)address / sizeof bits;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint8_t noise_at(const uint8_t *address)
{
    return (uint8_t)(noise_around(address) >> 8 * ((uintptr_t)address % sizeof(uint64_t)));
}

static bool starts_eight(const uint8_t *data, size_t at, size_t size_bytes)
{
    return (uintptr_t)(data + at) % sizeof(uint64_t) == 0 && size_bytes - at >= sizeof(uint64_t);
}

static uint64_t eight_at(const uint8_t *address)
{
    uint64_t eight;
    memcpy(&eight, address, sizeof eight);
    return eight;
}

static bool has_zero_byte(uint64_t eight)
{
    return (eight - 0x0101010101010101) & ~eight & 0x8080808080808080;
}

void noise_spread(uint8_t *data, const uint8_t *tags, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes;) {
        bool is_eight = starts_eight(data, at, size_bytes);
        if (is_eight && (!tags || !has_zero_byte(eight_at(tags + at)))) {
            uint64_t noise = noise_around(data + at);
            memcpy(data + at, &noise, sizeof noise);
        } else if (!is_eight || eight_at(tags + at)) {
            if (!tags || tags[at])
                data[at] = noise_at(data + at);
            is_eight = false;
        }
        at += is_eight ? sizeof(uint64_t) : 1;
    }
}

/* The first byte from `at` on that holds noise, or that does not; or else the size. */
static size_t find(const uint8_t *data, size_t at, size_t size_bytes, bool is_noise)
{
    while (at < size_bytes) {
        if (starts_eight(data, at, size_bytes)) {
            uint64_t difference = eight_at(data + at) ^ noise_around(data + at);
            if (is_noise ? !has_zero_byte(difference) : !difference) {
                at += sizeof difference;
                continue;
            }
        }
        if ((data[at] == noise_at(data + at)) == is_noise)
            break;
        at++;
    }
    return at;
}

/* Fills a run of noise, but for a margin wherever it borders on other bytes. */
static void fill_inside(uint8_t *bytes, size_t size_bytes, size_t start, size_t end, size_t margin,
                        int value)
{
    size_t before = start ? margin : 0, after = end < size_bytes ? margin : 0;
    if (end - start > MAX(before + after, margin))
        memset(bytes + start + before, value, end - start - before - after);
}

/* One word may match by chance anywhere, but hardly at the step that two before it have taken, as a
 * member does that is left out of each struct. */
void noise_collect(uint8_t *data, uint8_t *tags, size_t size_bytes)
{
    size_t last_word = 0, last_step = 0;
    for (size_t start, end = 0; (start = find(data, end, size_bytes, true)) < size_bytes;) {
        end = find(data, start, size_bytes, false);
        fill_inside(tags, size_bytes, start, end, DOUBTFUL_BYTES, TAG_UNKNOWN);
        fill_inside(data, size_bytes, start, end, KEPT_BYTES, 0);
        size_t word = start + -(uintptr_t)(data + start) % WORD_BYTES;
        if (word + WORD_BYTES > end)
            continue;
        if (last_step && word - last_word == last_step)
            memset(tags + word, TAG_UNKNOWN, WORD_BYTES);
        last_step = word - last_word;
        last_word = word;
    }
}
