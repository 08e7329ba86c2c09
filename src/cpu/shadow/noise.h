/* Tells which bytes the host has written through a mapping. Bytes without a value may hold
 * anything, so they are given noise, which depends on their address. What still holds it was not
 * written. */
#ifndef BELAY_CPU_SHADOW_NOISE_H
#define BELAY_CPU_SHADOW_NOISE_H

#include <stddef.h>
#include <stdint.h>

/* Gives noise to each byte whose tag is set, or to all if `tags` is NULL. */
void noise_spread(uint8_t *data, const uint8_t *tags, size_t size_bytes);
/* Sets the tags of the bytes that surely still hold it. */
void noise_collect(uint8_t *data, uint8_t *tags, size_t size_bytes);

#endif
