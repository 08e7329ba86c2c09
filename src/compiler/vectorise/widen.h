/* The vectoriser's insides. It reads a region for one work-item and writes one for `width` of them.
 *
 * A uniform value stays one scalar. An affine or likely one is its value in lane 0, and becomes a
 * vector only where one is needed. A varying one is a vector for each of its components. A varying
 * i1 is a mask: a vector of i1 where the target has mask registers, and of wider integers with all
 * bits alike without, as the hardware has it. Where a kernel's own vectors stay whole, a varying
 * one may instead be one long vector, of plain i1 if it holds flags. */
#ifndef BELAY_COMPILER_VECTORISE_WIDEN_H
#define BELAY_COMPILER_VECTORISE_WIDEN_H

#include "compiler/analysis/shape.h"
#include "compiler/ir/memory.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/width.h"

struct wide {
    LLVMValueRef first; /* the value in lane 0, unless it is varying */
    LLVMValueRef holds; /* an i1: whether a likely shape is the true one. NULL if it always is. */
    LLVMBasicBlockRef block; /* the only one in which a likely value's parts may be reused */
    LLVMValueRef whole;      /* or NULL. If it is set, the parts are taken from it. */
    LLVMValueRef parts[];
};

struct widener {
    struct unit *unit;
    struct ir *ir;
    struct shapes shapes;
    unsigned width;
    bool has_mask_registers;
    LLVMTypeRef mask_type;
    struct map values;  /* struct wide, by the source's instruction */
    LLVMValueRef mask;  /* the active lanes, of which there is at least one; NULL for all */
    value_list buffers; /* scratch memory on the stack, each for one vector */
};

/* widen_values.c */

struct wide *wide_define(struct widener *w, LLVMValueRef inst);
LLVMValueRef wide_first(struct widener *w, LLVMValueRef value);
LLVMValueRef wide_holds(struct widener *w, LLVMValueRef value);
LLVMValueRef wide_part(struct widener *w, LLVMValueRef value, unsigned component);
/* With its true type: a vector of i1 rather than a mask. Any component of a scalar is itself. */
LLVMValueRef wide_plain_part(struct widener *w, LLVMValueRef value, unsigned component);
LLVMTypeRef wide_part_type(const struct widener *w, LLVMTypeRef component);
LLVMValueRef wide_splat(struct widener *w, LLVMValueRef scalar);
LLVMValueRef wide_real(struct widener *w, LLVMTypeRef type, double number);
LLVMValueRef wide_steps(const struct widener *w, LLVMTypeRef type,
                        int64_t stride); /* 0, stride, ... */
/* A shuffle of one or two vectors, of which `other` may be NULL. A negative index is any value. */
LLVMValueRef wide_shuffle(struct widener *w, LLVMValueRef one, LLVMValueRef other,
                          const int *indices, unsigned count);
/* `count` lanes from `first` on. Past the end they start again. */
LLVMValueRef wide_slice(struct widener *w, LLVMValueRef vector, unsigned first, unsigned count);
LLVMValueRef wide_concat(struct widener *w, const LLVMValueRef *vectors, unsigned count);

/* These take NULL for a mask of all lanes. */
LLVMValueRef mask_of(struct widener *w, LLVMValueRef flags);
LLVMValueRef mask_flags(struct widener *w, LLVMValueRef mask);      /* a vector of i1 */
LLVMValueRef mask_bits(struct widener *w, LLVMValueRef mask);       /* an i64 */
LLVMValueRef mask_first_lane(struct widener *w, LLVMValueRef mask); /* an i64 */
LLVMValueRef mask_last_lane(struct widener *w, LLVMValueRef mask);
LLVMValueRef mask_any(struct widener *w, LLVMValueRef mask);
LLVMValueRef mask_all(struct widener *w, LLVMValueRef mask);
LLVMValueRef mask_blend(struct widener *w, LLVMValueRef mask, LLVMValueRef on, LLVMValueRef off);

/* widen_whole.c */

bool wide_is_whole(const struct widener *w, LLVMTypeRef type);
LLVMTypeRef wide_whole_type(const struct widener *w, LLVMTypeRef type);
LLVMValueRef wide_whole(struct widener *w, LLVMValueRef value);
/* These two take and give plain parts. */
LLVMValueRef wide_split(struct widener *w, LLVMValueRef whole, unsigned component);
LLVMValueRef wide_join(struct widener *w, const LLVMValueRef *parts, unsigned count);
LLVMValueRef wide_repeat(struct widener *w, LLVMValueRef part, unsigned count); /* each lane */
/* False if `inst` has to be widened part by part. */
bool widen_whole(struct widener *w, LLVMValueRef inst, struct wide *wide);

/* widen_lanes.c: one lane at a time */

struct lane_loop {
    LLVMValueRef lane;      /* an i64 */
    LLVMValueRef left;      /* the bits of this lane and those to come; NULL when counting */
    LLVMBasicBlockRef next; /* when counting */
};

/* What is built between these two runs once for each active lane, in ascending order. */
struct lane_loop lanes_begin(struct widener *w);
/* Visits every lane and skips the inactive ones. After a missed branch in a long body, the CPU then
 * knows the next lane at once. */
struct lane_loop lanes_begin_counting(struct widener *w);
void lanes_end(struct widener *w, struct lane_loop loop);
/* Buffers are numbered by the caller, and shared between instructions. */
void lanes_spill(struct widener *w, unsigned buffer, LLVMTypeRef component, LLVMValueRef vector);
LLVMValueRef lanes_get(struct widener *w, unsigned buffer, LLVMTypeRef component,
                       LLVMValueRef lane);
/* The same for a value of the source, whose components take the buffers from `*buffer` on: it is
 * spilled before the loop and loaded in it, or stored in the loop and filled after it. */
void lanes_spill_value(struct widener *w, LLVMValueRef value, unsigned *buffer);
LLVMValueRef lanes_load_value(struct widener *w, LLVMValueRef value, unsigned *buffer,
                              LLVMValueRef lane);
void lanes_store_value(struct widener *w, LLVMValueRef own, unsigned *buffer, LLVMValueRef lane);
void lanes_fill_value(struct widener *w, LLVMValueRef value, unsigned *buffer);
/* Widens any instruction, by running a copy of it for each active lane. */
void widen_each_lane(struct widener *w, LLVMValueRef inst);

/* widen_linear.c: instructions that are not varying */
void widen_linear(struct widener *w, LLVMValueRef inst);
/* widen_varying.c: fills in the parts of anything but a phi, a terminator or an access */
void widen_varying(struct widener *w, LLVMValueRef inst, struct wide *wide);
/* One plain part, or the whole, of an instruction that does the same to each component. NULL if it
 * has no such form. */
enum { WHOLE = INT32_MAX };
LLVMValueRef widen_lanewise(struct widener *w, LLVMValueRef inst, unsigned c);
/* widen_divide.c: one component of a division, from those of its operands */
LLVMValueRef widen_division(struct widener *w, LLVMValueRef inst, unsigned c, LLVMValueRef dividend,
                            LLVMValueRef divisor);
/* access/widen_access.c: the lanes share their object, whose layout is known if it is private */
void widen_access(struct widener *w, LLVMValueRef inst);
/* access/widen_chosen.c: operations whose object may differ between lanes, or that find it */
bool is_about_chosen_object(struct widener *w, LLVMValueRef inst);
void widen_chosen(struct widener *w, LLVMValueRef inst);
/* widen_serial.c: if a block heads a loop that is to run lane by lane, the block after the
 * loop. Widening it gives that block's phis their parts. */
int serial_loop_exit(const struct widener *w, int header);
void widen_serial_loop(struct widener *w, int header, int exit);
/* widen_shadow.c: false if `inst` is no operation that has a vector form there */
bool widen_shadow(struct widener *w, LLVMValueRef inst);
/* widen_notice.c */
void widen_notice(struct widener *w, LLVMValueRef inst);
/* widen_call.c: false unless `inst` is a call of a routine, or its parameter or result */
bool widen_call(struct widener *w, LLVMValueRef inst);
/* widen_misuse.c */
void widen_misuse(struct widener *w, LLVMValueRef inst);
/* widen_atomic.c */
void widen_atomic(struct widener *w, LLVMValueRef inst);

#endif
