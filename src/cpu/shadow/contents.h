/* Which bytes of buffers and images have been given a value, for the uninitialized-read check.
 * Blocks are known by address, so sub-buffers and images of buffers need nothing of their own.
 * Memory that is not known here, such as the application's or fine-grained SVM, is always
 * initialised. Any thread may call these. They do nothing while the check is off. */
#ifndef BELAY_CPU_SHADOW_CONTENTS_H
#define BELAY_CPU_SHADOW_CONTENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "launch/readback.h"

bool contents_are_followed(void);

/* If memory runs out the block is not followed, and a warning says so. */
void contents_add(const void *data, size_t size_bytes, bool is_initialised);
void contents_remove(const void *data);

/* With a NULL `from`, the bytes are written with values that are known. */
void contents_copy(const void *to, const void *from, size_t size_bytes);
/* For a block that may be written unseen: from now on it is always initialised. Returns whether any
 * of it may not have been. */
bool contents_give_up(const void *start);

/* Once a map has taken effect. With `adds_noise` the bytes that the host leaves alone stay without
 * a value: it must not have been given the pointer yet, or be waiting. See noise.h. */
void contents_map(void *start, size_t size_bytes, bool is_for_writing, bool adds_noise);
void contents_unmap(void *start);

/* In these, places are addresses. */
void contents_add_writer(struct last_writer writer);
/* Appends those of the block at `start`, with offsets from there. */
void contents_list_writers(const void *start, struct writers *writers);
/* Warns if the host is about to get elements that nothing wrote. */
void contents_check_readback(struct readback read);

/* The tags of a range, for a kernel to read and write: 0 or TAG_UNKNOWN for each byte. They last as
 * long as the block. NULL if it is not followed. */
uint8_t *contents_tags(const void *start, size_t size_bytes);

#endif
