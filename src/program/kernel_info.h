/* What the compiler tells the runtime and the guard about a kernel. */
#ifndef BELAY_PROGRAM_KERNEL_INFO_H
#define BELAY_PROGRAM_KERNEL_INFO_H

#include <stdbool.h>
#include <stdint.h>

enum arg_class { ARG_VALUE, ARG_GLOBAL, ARG_CONSTANT, ARG_LOCAL, ARG_IMAGE, ARG_SAMPLER };
enum arg_access { ARG_ACCESS_NONE, ARG_READ_ONLY, ARG_WRITE_ONLY, ARG_READ_WRITE };

struct arg_info {
    char *name, *type_name; /* as clGetKernelArgInfo gives them */
    char *base_type_name;   /* with typedefs resolved */
    enum arg_class arg_class;
    enum arg_access access; /* of an image */
    bool is_const, is_restrict, is_volatile;
    bool may_be_read, may_be_written; /* memory arguments; false only where that is certain */
    bool is_write_unsure; /* each write that may reach it may as well be to something else */
    uint64_t size_bytes;  /* of an ARG_VALUE */
    char *layout;         /* of its value or its elements, for layout_decode(); may be empty */
};

struct kernel_info {
    char *name;
    char *attributes; /* CL_KERNEL_ATTRIBUTES */
    unsigned line;
    unsigned arg_count;
    struct arg_info *args;
    uint64_t required_local_size[3]; /* zeros if it requires none */
    uint64_t local_bytes;            /* of the local variables that it declares */
    uint64_t private_bytes;          /* of its arrays and structs, before optimisation */
    uint64_t constant_bytes;         /* of the program's constant variables that it names */
    bool allows_non_uniform_groups;
    bool uses_sub_groups;
    /* False if the kernel cannot tell how work-items are grouped: it has no barrier, local memory,
     * collective or sub-group call, and asks for no local id, local size or group id or count. */
    bool sees_groups;
    /* True if it does no more than ask: it has no barrier, local memory, collective or sub-group
     * call. */
    bool only_asks_about_groups;
    /* True if it has local variables, but no local argument, barrier, collective or sub-group call.
     */
    bool only_shares_variables;
    bool has_wide_integers; /* of over 128 bits, which have no vector form */
    bool may_loop;          /* a hint for speed only */
};

#endif
