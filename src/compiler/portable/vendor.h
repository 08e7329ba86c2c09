/* Built-ins that stay the vendor's own. They pass through the checks as calls without pointers. */
#ifndef BELAY_COMPILER_PORTABLE_VENDOR_H
#define BELAY_COMPILER_PORTABLE_VENDOR_H

#include "compiler/ir/unit.h"
#include "compiler/portable/mangled.h"

/* An image or a sampler that is an argument becomes this plus its index, a sampler that the program
 * declares becomes its bits, and a string for printf becomes this plus its index among
 * `printed_strings`.
 */
#define VENDOR_TOKEN (UINT64_C(1) << 62)

/* Renames those built-ins, so that library_link() leaves them alone. */
void vendor_set_aside(LLVMModuleRef module);

/* Takes the pointers out of their calls, and appends the variables that hold printf's strings to
 * the unit's `printed_strings`. Needs: a flattened kernel. */
void pass_remove_vendor_pointers(struct unit *unit);

bool vendor_is_printf(LLVMValueRef inst);
/* False unless `inst` calls any other of them. */
bool vendor_read_call(LLVMValueRef inst, struct signature *signature);

/* An atomic function's first operand is an access that stands for its pointer, and does nothing
 * itself. Any other pointer is passed as its value, and comes back as a second result. */
bool vendor_is_atomic(const struct signature *signature);
bool vendor_is_stand_in(LLVMValueRef access);

#endif
