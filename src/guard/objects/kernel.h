/* Records of programs, kernels and their arguments. */
#ifndef BELAY_GUARD_OBJECTS_KERNEL_H
#define BELAY_GUARD_OBJECTS_KERNEL_H

#include "guard/objects/record.h"
#include "program/kernel_info.h"

struct guarded_program {
    struct record object;
    struct program *compiled; /* by Belay's compiler, and only once a check has needed it */
    bool is_from_source, has_tried_compiling;
    char *source, *options; /* of a vendor's program; NULL until they are fetched */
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

struct guarded_arg {
    bool is_set;
    enum arg_sort sort;
    struct record *object;   /* held: the one whose handle its bytes are */
    struct guarded_svm *svm; /* held */
    uintptr_t svm_address;
};

struct guarded_kernel {
    struct record object;
    char *name; /* NULL if the kernel could not be described, and then it has no arguments */
    unsigned arg_count;
    struct guarded_arg *args;
};

void kernel_describe(struct call *call, struct guarded_kernel *kernel);
void kernel_describe_clone(struct call *call, struct guarded_kernel *kernel,
                           const struct guarded_kernel *original);
void kernel_note_source(struct call *call, struct guarded_program *program);
void kernel_forget_descriptions(struct call *call, struct guarded_program *program);
/* Intel's runtime answers no query about a released program, even while its kernels live. */
void kernel_note_program_release(struct call *call, struct guarded_program *program);
void kernel_forget_program(struct record *program);
void kernel_free_record(struct record *kernel);

const char *kernel_name_of(const struct guarded_kernel *kernel);

/* What Belay's compiler knows of the kernel, or NULL. The first time for a program, this drops the
 * lock and may run the compiler. */
const struct kernel_info *kernel_find_info(struct call *call, const struct guarded_kernel *kernel);

/* Writes "argument 2, 'out'," or as much of that as is known. This may drop the lock too. */
void kernel_name_arg(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                     char *out, size_t capacity);

void kernel_check_arg(struct call *call, struct guarded_kernel *kernel, unsigned index,
                      size_t size_bytes, const void *value);
void kernel_set_arg(struct call *call, struct guarded_kernel *kernel, unsigned index);
void kernel_set_svm_arg(struct call *call, struct guarded_kernel *kernel, unsigned index,
                        const void *pointer);
void kernel_note_launch(struct call *call, struct guarded_kernel *kernel);

#endif
