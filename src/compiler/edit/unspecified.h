/* Building the tests for results that OpenCL leaves to the device. Each gives a flag for each
 * component. */
#ifndef BELAY_COMPILER_EDIT_UNSPECIFIED_H
#define BELAY_COMPILER_EDIT_UNSPECIFIED_H

#include "compiler/ir/ir.h"

/* Whether a division of integers is by zero, or overflows. */
LLVMValueRef is_unspecified_division(struct ir *ir, LLVMValueRef inst);
/* Whether a real is a NaN or, after the intrinsic `rounding`, outside an integer type. */
LLVMValueRef is_unspecified_conversion(struct ir *ir, LLVMValueRef real, const char *rounding,
                                       unsigned bits, bool is_signed);

#endif
