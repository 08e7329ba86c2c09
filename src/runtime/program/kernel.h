/* Kernel objects. As the spec has it, a kernel does not hold its arguments: it remembers their
 * handles, and a launch finds out if one has been released since. */
#ifndef BELAY_RUNTIME_PROGRAM_KERNEL_H
#define BELAY_RUNTIME_PROGRAM_KERNEL_H

#include "runtime/program/program_object.h"

enum binding { BOUND_TO_NOTHING, BOUND_TO_VALUE, BOUND_TO_MEM, BOUND_TO_SVM };

struct argument {
    enum binding binding;
    const void *pointer; /* a memory object's handle, or into SVM; may be NULL */
    /* The memory object's serial, the size of local memory, a sampler's bits, or where a value
     * lies in the kernel's `values`. */
    uint64_t number;
};

struct kernel_on_device {
    struct code *code; /* NULL if the program is not built for the device */
    const struct kernel_info *info;
};

struct kernel {
    struct object object;
    struct program_object *program;
    struct context *context;           /* the program's */
    struct kernel_on_device *versions; /* one for each of the program's devices */
    const struct kernel_info *info;    /* of any of them: their arguments agree */
    size_t value_bytes;

    /* Under the object's lock: */
    struct argument *arguments;
    char *values;
    const void **svm_pointers; /* CL_KERNEL_EXEC_INFO_SVM_PTRS */
    size_t svm_pointer_count;
};

extern const struct object_type kernel_type;

cl_int kernel_check_arg_index(const struct kernel *kernel, cl_uint index);

/* The kernel as it was built for the device or for an ancestor, or NULL. */
const struct kernel_on_device *kernel_find_version(const struct kernel *kernel,
                                                   const struct device *device);
const struct kernel_on_device *kernel_any_version(const struct kernel *kernel);

/* Its own local variables and its local arguments, saturating. Needs the kernel's lock. */
uint64_t kernel_local_bytes(const struct kernel *kernel, const struct kernel_info *info);

#endif
