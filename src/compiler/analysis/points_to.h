/* Which objects each pointer of a kernel may point into, through calls and through memory.
 *
 * It is Andersen's analysis: it ignores the order of instructions, and repeats until nothing grows.
 * It tells the members of a struct apart by their offsets. Each call of a function that takes a
 * pointer is analysed on its own, as if inlined, so it works before flattening as well as after.
 * Needs: pointers, so it comes before pass_insert_checks(). */
#ifndef BELAY_COMPILER_ANALYSIS_POINTS_TO_H
#define BELAY_COMPILER_ANALYSIS_POINTS_TO_H

#include "base/map.h"
#include "compiler/analysis/contents.h"
#include "compiler/ir/ir.h"

struct points_to {
    const struct ir *ir;
    struct contents contents; /* parameter i of the kernel is referent REFERENT_FIRST_OBJECT + i */
    ARRAY(struct call_frame *) frames; /* the kernel's comes first */
    struct map constants;              /* struct pointee, by constant */
    struct map shared_frames;          /* by function, for those that take no pointer */
};

bool points_to_is_needed(LLVMValueRef fn); /* whether it loads any pointer */
/* False, with nothing to be learnt from `analysis`, if the kernel is too large. Free it either way.
 */
bool points_to_find(struct points_to *analysis, const struct ir *ir, LLVMValueRef kernel);
void points_to_free(struct points_to *analysis);

/* Of a pointer that the kernel itself uses. */
const struct pointee *points_to_get(struct points_to *analysis, LLVMValueRef pointer);

/* An access of `s.numbers[i]` counts as one of the whole array. Going by its stride, it could be
 * one of any member, and no struct with both an array and a pointer could be followed. So for such
 * a pointer this returns the array, and raises `bytes` to its size. Any other it returns as is. */
LLVMValueRef points_to_whole_array(const struct ir *ir, LLVMValueRef pointer, uint64_t *bytes);

#endif
