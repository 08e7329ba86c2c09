/* The bytes of an object that one work-item can reach, and whether those of two can meet.
 *
 * An offset is taken apart into `base + stride * id + ... + rest`, where the base and the strides
 * are the same in the whole launch and the rest lies in a window. All of it is modulo 2^32, which
 * no overflow or cast of an index changes. Offsets that differ modulo 2^32 differ. */
#ifndef BELAY_COMPILER_SHADOW_TERRITORY_H
#define BELAY_COMPILER_SHADOW_TERRITORY_H

#include "compiler/analysis/cfg.h"
#include "compiler/shadow/invariants.h"

/* The global, the local and the group's id, each in three dimensions, in the order of enum query.
 */
enum { ID_COUNT = 9 };

/* All values are invariants. */
struct territory {
    LLVMValueRef base, strides[ID_COUNT]; /* i32 */
    LLVMValueRef id_limits[ID_COUNT];     /* an i64 that a branch keeps the id below, or NULL */
    int64_t first_byte, end_byte;         /* of the window's constant part */
    LLVMValueRef slack_bytes;             /* an i64: how far counters can move that on */
};

/* Of an access at `offset` in that block. False if the offset has no such form. Needs: loops that
 * still test in their headers, and ids that fit 31 bits. */
bool territory_find(struct invariants *invariants, const struct cfg *cfg, int block,
                    LLVMValueRef offset, uint64_t size_bytes, struct territory *territory);
/* Makes `whole` hold `part` too. False if one form cannot stand for both. */
bool territory_join(struct invariants *invariants, struct territory *whole,
                    const struct territory *part);
/* Builds an invariant i1 that is true only if no two work-items share a byte of it: of the launch,
 * or of one work-group if `is_local`. */
LLVMValueRef territory_is_exclusive(struct invariants *invariants,
                                    const struct territory *territory, bool is_local);

#endif
