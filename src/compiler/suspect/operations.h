/* Describing the program's arithmetic to the host, in the records of program/notes.h. */
#ifndef BELAY_COMPILER_SUSPECT_OPERATIONS_H
#define BELAY_COMPILER_SUSPECT_OPERATIONS_H

#include "compiler/ir/ops.h"
#include "program/notes.h"

/* On the library's instructions, which are never to blame. */
#define LIBRARY_MARK "belay.library"

struct operation {
    struct note_operation note;
    LLVMValueRef operands[NOTE_MAX_OPERANDS]; /* its numbers, without any pointer */
};

/* False unless `inst` is an arithmetic operator, a conversion to or from a real, or a call of a
 * built-in or an intrinsic that takes and gives numbers. */
bool operation_read(const struct unit *unit, LLVMValueRef inst, struct operation *operation);
bool operation_has_prefix(const struct operation *operation, const char *const *prefixes,
                          size_t count);
/* Of a conversion to a real. */
bool operation_can_overflow(const struct note_operation *conversion);
/* Whether `inst` calls a built-in whose name starts so. */
bool is_builtin_call(const struct unit *unit, LLVMValueRef inst, const char *prefix);

/* Appends to the unit's notes, and returns the offset. */
uint32_t notes_add(struct unit *unit, const void *record, size_t size_bytes);

struct note_operation operation_at_site(const struct unit *unit, unsigned site);

/* Puts the result of `inst` through an OP_MADE, which it returns. */
LLVMValueRef operation_mark(struct unit *unit, LLVMValueRef inst,
                            const struct operation *operation);

/* A value that is undefined is left to the host. */
void notice_build(struct unit *unit, unsigned site, unsigned mute, LLVMValueRef may_be_due,
                  LLVMValueRef is_due, const value_list *values);

#endif
