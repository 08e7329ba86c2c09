/* What a cl_program stands for: text or binaries, and the state of a build for each device. */
#ifndef BELAY_RUNTIME_PROGRAM_PROGRAM_OBJECT_H
#define BELAY_RUNTIME_PROGRAM_PROGRAM_OBJECT_H

#include "base/array.h"
#include "cpu/launch.h"
#include "runtime/device/context.h"

/* A compiled program on one device. Kernels and launches hold it, so it can outlive its build. */
struct code {
    struct object object;
    struct program *program;
    struct executable *executable; /* NULL for an object or a library */
    bool has_arg_info;
};

struct device_build {
    cl_build_status status;
    char *options, *log; /* NULL before the first build */
    struct code *code;   /* NULL if there is none */
};

static inline bool device_build_is_runnable(const struct device_build *build)
{
    return build->status == CL_BUILD_SUCCESS && build->code->executable;
}

static inline cl_int refuse_not_built(void)
{
    return refuse(CL_INVALID_PROGRAM_EXECUTABLE,
                  "the program has not been built into an executable, or its build failed");
}

enum program_origin { FROM_SOURCE, FROM_IL, FROM_BINARIES, FROM_LINK };

struct program_object {
    struct object object;
    struct context *context;
    enum program_origin origin;
    struct text text;        /* the source or the IL */
    struct device **devices; /* borrowed from the context */
    cl_uint device_count;

    /* Under the object's lock: */
    struct device_build *builds; /* one for each device */
    ARRAY(struct spec_constant) constants;
    size_t kernel_count; /* kernel objects that are attached */
    bool is_building;
};

extern const struct object_type program_object_type;

static inline struct program_object *program_object_acquire(cl_program handle)
{
    return object_acquire(&program_object_type, handle);
}

/* Starts a program for the listed devices of a context, or for all if the list is NULL. The caller
 * drops `*out` whatever the result. */
cl_int program_object_create(struct context *context, enum program_origin origin,
                             cl_uint device_count, const cl_device_id *devices,
                             struct program_object **out);

/* The code for the device with that index, which the caller drops, or NULL. */
struct code *program_object_hold_code(struct program_object *program, cl_uint index);

/* Takes over `program`. NULL when memory runs out. */
struct code *code_create(struct program *program);

/* Refuses a list of devices whose length disagrees with its being NULL. */
cl_int check_device_list(cl_uint count, const cl_device_id *devices);

#endif
