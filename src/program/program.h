/* Compiled programs, and the calls to belay-cc that make them.
 *
 * A build stops at portable bitcode and kernel descriptors. Machine code is made for one kernel at
 * a time: see native.h. Both steps go through the disk cache. */
#ifndef BELAY_PROGRAM_PROGRAM_H
#define BELAY_PROGRAM_PROGRAM_H

#include <stdatomic.h>
#include <stddef.h>

#include "base/text.h"
#include "program/kernel_info.h"

enum program_type { PROGRAM_OBJECT, PROGRAM_LIBRARY, PROGRAM_EXECUTABLE };

struct source_file {
    const char *name;
    const char *bytes;
    size_t size_bytes;
};

/* Immutable once made, so any thread may read it. */
struct program {
    enum program_type type;
    unsigned kernel_count;
    struct kernel_info *kernels;
    uint64_t global_variable_bytes; /* CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE */
    bool has_arg_info;              /* whether clGetKernelArgInfo may answer */
    const void *binary;             /* the container: what CL_PROGRAM_BINARIES gives */
    size_t binary_bytes;
    struct text sources; /* see sources.h */
    struct text recipe;  /* see recipe.h */
    atomic_uint extra_holds;
};

enum build_status { BUILD_OK, BUILD_FAILED, BUILD_BAD_OPTIONS, BUILD_BAD_BINARY, BUILD_NO_MEMORY };

/* A value for one of a SPIR-V module's specialisation constants. */
struct spec_constant {
    uint32_t id, size_bytes;
    uint64_t bits;
};

struct build_request {
    enum program_type type;    /* PROGRAM_OBJECT or PROGRAM_EXECUTABLE */
    struct source_file source; /* its name may be NULL */
    bool is_spirv;
    const char *options; /* may be NULL */
    const struct source_file *headers;
    size_t header_count;
    const struct spec_constant *constants; /* for SPIR-V; the last with a given id counts */
    size_t constant_count;
    /* For another vendor's device: a line "NAME=VALUE" for each macro that its compiler defines,
     * and "NAME" for one that it does not. Extensions and features follow from them. Else NULL. */
    const char *dialect;
};

/* On BUILD_OK each gives a program that the caller destroys. Diagnostics are appended to `log`. */
enum build_status program_build(const struct build_request *request, struct program **out,
                                struct text *log);
/* Makes an executable or, with -create-library among the options, a library. */
enum build_status program_link(const struct program *const *inputs, size_t count,
                               const char *options, struct program **out, struct text *log);
/* Reads a copy of a container, whichever release wrote it. It runs no compiler. */
enum build_status program_from_binary(const void *binary, size_t size_bytes, struct program **out,
                                      struct text *log);
/* After this it takes one more program_destroy() to free it. */
struct program *program_hold(const struct program *program);
void program_destroy(struct program *program);
const struct kernel_info *program_find_kernel(const struct program *program, const char *name);

/* The start of the first line of any compiler's log that has an error, or else of the log. */
const char *build_log_find_error(const char *log);

/* Whether the SPIR-V translator is installed. */
bool program_has_spirv(void);
/* Whether the bytes have the header and the instruction framing of a SPIR-V module. */
bool program_is_spirv(const void *il, size_t size_bytes);
/* The size that the host must give for a specialisation constant, or 0 if the module has none such.
 */
size_t program_spec_constant_bytes(const void *il, size_t size_bytes, uint32_t id);

/* Call the first when the application takes a program's binary, and the second on a program that
 * was just read from one. They pass its text, which reports quote, through the user's cache. */
void program_save_sources(const struct program *program);
void program_recall_sources(struct program *program);
/* The text of a source line, which the caller frees, or NULL. `file` is as in the line tables. */
char *program_source_line(const struct program *program, const char *file, unsigned line);
/* The name that the line tables give to a program's own source. */
#define PROGRAM_SOURCE_NAME "program.cl"

#endif
