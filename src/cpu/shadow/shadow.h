/* What a launch does for the data-race and uninitialized-read checks. */
#ifndef BELAY_CPU_SHADOW_SHADOW_H
#define BELAY_CPU_SHADOW_SHADOW_H

#include "cpu/run.h"
#include "program/fault_words.h"

/* Once the kernel's other objects are bound: gives shadows their sizes, and room in the arena. */
void shadow_bind(struct launch *launch);
/* Before a worker reads the launch's objects. The first makes the shadow memory, so a launch that
 * waits in a queue has none. A check that lacks its memory is left out: see gaps.h. False if
 * there is not even the little that the kernel's calls need. */
bool shadow_join(struct worker *worker, struct launch *launch);
/* Once its frame has the bounds: tells the kernel where the records of local memory are. */
void shadow_share_cells(struct worker *worker);
void shadow_leave(struct worker *worker);
/* Both free the shadow memory. The first is for a launch that has run, and settles its races and
 * reports its gaps. */
void shadow_finish(struct launch *launch);
void shadow_close(struct launch *launch);

abi_host_function shadow_host_region, shadow_host_watch, shadow_host_sync, shadow_host_suspect;

/* Notes a write that the kernel makes to an object without knowing that object's shadow. */
void shadow_note_write(const struct worker *worker, uint64_t number, uint64_t offset,
                       uint64_t size_bytes);

/* In writers.c. For a launch that has run. */
void shadow_note_writers(const struct launch *launch);

/* In wording.c. */
void shadow_word_race(struct fault_words *words, const struct fault_scene *scene,
                      const struct fault *fault);
void shadow_word_uninitialized(struct fault_words *words, const struct fault_scene *scene,
                               const struct fault *fault);

#endif
