/* Records of programs, kernels and their arguments. */
#ifndef BELAY_GUARD_OBJECTS_KERNEL_H
#define BELAY_GUARD_OBJECTS_KERNEL_H

#include "base/array.h"
#include "guard/objects/record.h"
#include "program/program.h"

/* What it was created from. A driver may give the source of a binary too, but not the options that
 * made it. */
enum program_form { FORM_UNKNOWN, FORM_SOURCE, FORM_IL, FORM_BINARY };

struct guarded_program {
    struct record object;
    enum program_form form;
    ARRAY(struct spec_constant) constants;
};

/* What an argument takes. Eight bytes that equal a handle may be a number, so this is found out
 * before anything is held against them. */
enum arg_sort {
    ARG_SORT_UNASKED,
    ARG_SORT_UNKNOWN,  /* a value, an image or a sampler */
    ARG_SORT_NULLABLE, /* the driver takes NULL for it, as it does for a buffer */
    ARG_SORT_VALUE,
    ARG_SORT_MEM,
    ARG_SORT_SAMPLER
};

/* A copy of what the application has set, for a checked kernel that runs in this one's place. */
struct kept_value {
    cl_uint name; /* of a clSetKernelExecInfo */
    size_t size_bytes;
    void *bytes; /* NULL if the application gave none */
};

/* clSetKernelArgSVMPointer, or an extension's function like it. */
typedef cl_int (*svm_setter)(cl_kernel kernel, cl_uint index, const void *pointer);

struct guarded_arg {
    bool is_set, is_svm;
    enum arg_sort sort;
    struct record *object;   /* held: the one whose handle its bytes are */
    struct guarded_svm *svm; /* held */
    uintptr_t svm_address;
    svm_setter set_svm; /* the driver's, with which that was set */
    struct kept_value value;
};

struct guarded_kernel {
    struct record object;
    char *name; /* NULL if the kernel could not be described, and then it has no arguments */
    unsigned arg_count;
    struct guarded_arg *args;
    ARRAY(struct kept_value) exec_info;
    struct kernel_history *history; /* one block, of api/argument_race.c; or NULL */
    _Atomic(const struct callsite *) first_unchecked; /* of its launches */
};

void kernel_describe(struct call *call, struct guarded_kernel *kernel);
void kernel_describe_clone(struct call *call, struct guarded_kernel *kernel,
                           const struct guarded_kernel *original);
void kernel_free_record(struct guarded_kernel *kernel);

const char *kernel_name_of(const struct guarded_kernel *kernel);

void kernel_set_arg(struct call *call, struct guarded_kernel *kernel, unsigned index,
                    size_t size_bytes, const void *value);
void kernel_set_svm_arg(struct call *call, struct guarded_kernel *kernel, unsigned index,
                        const void *pointer, svm_setter setter);
void kernel_set_exec_info(struct call *call, struct guarded_kernel *kernel, cl_uint name,
                          size_t size_bytes, const void *value);

#endif
