/* Whether two accesses may touch the same bytes. */
#ifndef BELAY_COMPILER_ANALYSIS_DEPENDENCE_H
#define BELAY_COMPILER_ANALYSIS_DEPENDENCE_H

#include "compiler/analysis/cfg.h"
#include "compiler/analysis/linear.h"
#include "compiler/ir/ops.h"

/* ---- At any two times, such as in different iterations of a loop ---- */

bool dependence_may_share_object(const struct unit *unit, const struct access *one,
                                 const struct access *other);
/* Whether `inst` may change what the access `reader` reads, or anything at all if that is NULL. A
 * barrier, a fence or an atomic may bring in another work-item's writes. */
bool dependence_may_change(const struct unit *unit, LLVMValueRef inst, LLVMValueRef reader);
/* The instructions of a loop that may change anything. The caller frees the list. */
value_list dependence_list_writes(const struct unit *unit, const struct cfg *cfg, int header);

/* ---- While the values that both offsets are made from stay the same ---- */

bool dependence_is_same_place(const struct access *one, const struct access *other);

/* An access, with its offset taken apart. */
struct footprint {
    struct access access;
    struct linear_sum offset;
    int64_t bytes;
};

/* False, leaving it zeroed, if `inst` is no access. */
bool footprint_read(const struct unit *unit, LLVMValueRef inst, struct footprint *footprint);
/* Whether `to` starts a constant number of bytes after `from`, in the same object. */
bool footprint_find_distance(const struct footprint *from, const struct footprint *to,
                             int64_t *bytes);
bool footprint_may_overlap(const struct unit *unit, const struct footprint *one,
                           const struct footprint *other);

#endif
