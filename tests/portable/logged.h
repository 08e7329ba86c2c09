/* For a test under `belay run --log=FILE`. */
#ifndef BELAY_TESTS_PORTABLE_LOGGED_H
#define BELAY_TESTS_PORTABLE_LOGGED_H

#include <CL/cl_icd.h>
#include <stdio.h>

#include "support/opencl.h"

/* What Belay has written since this was last called. */
static inline const char *take_log(void)
{
    static char text[1 << 14];
    static long position;
    const char *path = getenv("BELAY_LOG");
    assert_non_null(path);
    FILE *file = path ? fopen(path, "r") : NULL;
    size_t length =
        file && !fseek(file, position, SEEK_SET) ? fread(text, 1, sizeof text - 1, file) : 0;
    text[length] = '\0';
    position += (long)length;
    if (file)
        (void)fclose(file);
    return text;
}

static inline void assert_mentions(const char *log, const char *part)
{
    if (!strstr(log, part))
        fail_msg("\"%s\" is not in:\n%s", part, log);
}

/* As opencl_through_binary(), with a binary that is fetched from the driver behind Belay's back. */
static inline cl_program through_unknown_binary(cl_program program)
{
    cl_program copy = opencl_load_binary(program, (*(cl_icd_dispatch **)program)->clGetProgramInfo);
    assert_cl(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    return copy;
}

#endif
