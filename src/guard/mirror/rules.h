/* Mirroring, comparing and capturing the launches on a vendor's device: the rules of api.table. */
#ifndef BELAY_GUARD_MIRROR_RULES_H
#define BELAY_GUARD_MIRROR_RULES_H

#include "guard/objects/mem.h"
#include "guard/objects/queue.h"

/* After enqueue_prepare(). Gives the call's launch a companion, if it is to be copied. */
void mirror_prepare(struct call *call, struct guarded_kernel *kernel);

/* The bytes of a new buffer have no value, unless its flags or properties give them one. */
void unset_note_buffer(struct call *call, struct guarded_mem *buffer);
/* After a read, or a map with these flags: warns if it gives the host elements without a value. */
void unset_check_read(struct call *call, struct guarded_mem *buffer, struct box box,
                      cl_map_flags flags);
/* Buffers can now be written in a way that the guard does not follow. */
void unset_give_up(void);

#endif
