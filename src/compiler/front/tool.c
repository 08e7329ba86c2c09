#include "compiler/front/tool.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"
#include "base/spawn.h"
#include "compiler/front/resident.h"
#include "compiler/front/resources.h"
#include "program/limits.h"

enum { MOST_LOG_BYTES = 1 << 20, MOST_CRASH_BYTES = 4096 };

static int create_file(struct bytes contents)
{
    int fd = fd_from_bytes("belay-cc", contents.data, contents.size);
    if (fd < 0) {
        perror("cannot make a file in memory");
        _exit(EXIT_FAILURE);
    }
    return fd;
}

int tool_create_file(void)
{
    return create_file((struct bytes){"", 0});
}

static void read_up_to(int fd, size_t limit_bytes, struct text *out)
{
    if (lseek(fd, 0, SEEK_SET) == 0 && !file_read_fd(fd, limit_bytes, out))
        text_puts(out, "\n(the rest is left out)\n");
}

void tool_read_file(int fd, struct text *out)
{
    read_up_to(fd, LIMIT_BINARY_BYTES, out);
}

void tool_add_words(struct tool *tool, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&tool->argv, words[i]);
}

static void add_streams(struct tool *tool)
{
    if (tool->fds.count)
        return;
    ARRAY_PUSH(&tool->fds, -1);
    ARRAY_PUSH(&tool->fds, tool_create_file());
    ARRAY_PUSH(&tool->fds, tool_create_file());
}

const char *tool_share_fd(struct tool *tool, int fd)
{
    add_streams(tool);
    ARRAY_PUSH(&tool->fds, fd);
    return text_format("/proc/self/fd/%zu", tool->fds.count - 1);
}

const char *tool_share_bytes(struct tool *tool, struct bytes contents)
{
    return tool_share_fd(tool, create_file(contents));
}

void tool_explain_death(const char *name, int status, int errors, struct text *log)
{
    OWNED struct text said = {0};
    read_up_to(errors, MOST_LOG_BYTES, &said);
    const char *words = text_string(&said);
    bool is_exhausted = strstr(words, "out of memory") || strstr(words, "std::bad_alloc") ||
                        strstr(words, "failed to map segment");
    if (is_exhausted)
        text_printf(log, "error: %s ran out of memory\n", name);
    else if (WIFSIGNALED(status))
        text_printf(log, "error: %s died of a signal (%s)\n", name, strsignal(WTERMSIG(status)));
    else
        text_printf(log, "error: %s failed with status %d\n", name, WEXITSTATUS(status));
    /* LLVM asks for a bug report, and lists its own frames. */
    const char *plea = strstr(words, "PLEASE submit");
    text_append(log, words, MIN(plea ? (size_t)(plea - words) : said.length, MOST_CRASH_BYTES));
    resources_explain(status, is_exhausted, log);
}

/* False, with errno set, if it cannot be started. */
static bool run_to_end(struct tool *tool, int *status)
{
    /* A symbolised trace of Clang's own frames takes seconds, and tells the user nothing. */
    static const char *const variables[] = {"LLVM_DISABLE_SYMBOLIZATION=1", NULL};
    add_streams(tool);
    ARRAY_PUSH(&tool->argv, NULL);
    struct spawn_request request = {.argv = tool->argv.items,
                                    .envp = variables,
                                    .fds = tool->fds.items,
                                    .fd_count = tool->fds.count};
    if (!strcmp(request.argv[0], BELAY_CLANG) && resident_run(&request, status))
        return true;
    pid_t child = spawn_start(&request);
    if (child >= 0)
        *status = spawn_wait(child);
    return child >= 0;
}

bool tool_run(struct tool *tool, struct text *output, struct text *log)
{
    const char *path = tool->argv.items[0];
    int status;
    if (!run_to_end(tool, &status)) {
        text_printf(log, "error: cannot run %s: %m\n", path);
        return false;
    }
    int errors = tool->fds.items[STDERR_FILENO];
    bool has_diagnosed = WIFEXITED(status) && WEXITSTATUS(status) == 1;
    if (status == 0 || has_diagnosed)
        read_up_to(errors, MOST_LOG_BYTES, log);
    else
        tool_explain_death(basename(path), status, errors, log);
    if (status == 0)
        tool_read_file(tool->fds.items[STDOUT_FILENO], output);
    return status == 0;
}
