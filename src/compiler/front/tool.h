/* Running Clang and the SPIR-V translator. Their files are all in memory, so compiling needs
 * no temporary folder and leaves nothing behind. */
#ifndef BELAY_COMPILER_FRONT_TOOL_H
#define BELAY_COMPILER_FRONT_TOOL_H

#include "base/array.h"
#include "program/record.h"

/* Zeroed, then given its words, the first of which is the program's path. */
struct tool {
    ARRAY(const char *) argv;
    ARRAY(int) fds;
};

void tool_add_words(struct tool *tool, const char *const *words, size_t count);
#define TOOL_ADD(tool, ...)                                                                        \
    tool_add_words(tool, (const char *const[]){__VA_ARGS__},                                       \
                   COUNT(((const char *const[]){__VA_ARGS__})))

/* Each gives the path under which the tool can open the file. */
const char *tool_share_fd(struct tool *tool, int fd);
const char *tool_share_bytes(struct tool *tool, struct bytes contents);

/* An empty file in memory, and what has been written to one. Failure is fatal. */
int tool_create_file(void);
void tool_read_file(int fd, struct text *out);

/* Runs it, and appends its standard output to `output` and its errors to `log`. */
bool tool_run(struct tool *tool, struct text *output, struct text *log);

/* Says why a process failed, from its wait status and the file that took its standard error. */
void tool_explain_death(const char *name, int status, int errors, struct text *log);

#endif
