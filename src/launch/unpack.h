/* A recipe as another vendor's compiler needs it: with the files that it includes on the disk.
 *
 * They go below one folder, whatever their names say. A file that had an absolute name goes below
 * "absolute", and the options and #include lines that led to it are changed to match. */
#ifndef BELAY_LAUNCH_UNPACK_H
#define BELAY_LAUNCH_UNPACK_H

#include "base/array.h"
#include "program/record.h"

struct unpacked_unit {
    struct text source, options; /* the source may be SPIR-V */
    bool is_spirv;
};

struct unpacked {
    ARRAY(struct unpacked_unit) units;
    const char *link_options; /* NULL unless the units are to be linked */
    /* Where the compiler must run, from the folder on. Empty if no file is included. */
    struct text working_folder;
};

/* `folder` must exist. The caller frees `out`, even after a failure, whose cause is in `problem`.
 */
bool unpack_recipe(struct bytes recipe, const char *folder, struct unpacked *out,
                   struct text *problem);
void unpacked_free(struct unpacked *unpacked);

/* Writes a file that only its owner can read, and makes the folders that lead to it. */
bool unpack_write_file(const char *path, struct bytes contents, struct text *problem);

#endif
