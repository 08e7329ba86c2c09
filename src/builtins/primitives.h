/* What the library asks of the compiler. Every other built-in is OpenCL C on top of these, LLVM's
 * intrinsics and atomic instructions, and is checked and vectorised like a user's code.
 * Parameters called `what`, `dim` and `field` must be constants once the caller is inlined. */
#ifndef BELAY_BUILTINS_PRIMITIVES_H
#define BELAY_BUILTINS_PRIMITIVES_H

#include "program/image_info.h"
#include "program/query.h"

/* `what` is an enum query, and `dim` is 0, 1 or 2. */
__attribute__((const)) ulong __belay_query(uint what, uint dim);

void __belay_barrier(uint fence_flags);
void __belay_sub_group_barrier(uint fence_flags);

/* A sub-group is the lanes of one vector: QUERY_SUB_GROUP_WIDTH work-items, at most 32, with
 * consecutive linear ids. Only the last of a work-group may be short. */
uint __belay_ballot(int predicate);            /* a bit for each active lane where it holds */
uint __belay_shuffle32(uint value, uint lane); /* lanes count modulo the width */
ulong __belay_shuffle64(ulong value, uint lane);

/* GROUP_SCRATCH_BYTES that belong to the work-group, for collectives. */
__attribute__((const)) local ulong *__belay_group_scratch(void);

/* 0 private, 1 global, 2 constant, 3 local; 4 for a null or wild pointer. */
__attribute__((const)) uint __belay_address_space(const __generic void *pointer);

/* An image is a global pointer to its pixels, and a sampler is its bits cast to a constant pointer.
 */
__attribute__((const)) ulong __belay_image_info(const global void *image, uint field);
/* Reports an access at a pixel outside the image. */
void __belay_image_fault(const global void *image, int x, int y, int z, int is_write);

/* Formats on the host, with cpu/printf.h. `args` holds `size_bytes` of packed arguments. */
int __belay_printf(constant char *format, const private void *args, uint size_bytes);

#endif
