/* `belay run --gdb`. */
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/fd.h"
#include "base/processor.h"
#include "base/text.h"
#include "cli/run/steps.h"

/* See report/debugger.h. Registers are read, because an installed library has no debug information.
 */
static const char script[] = "set breakpoint pending on\n"
                             "break belay_stop_for_debugger\n"
                             "commands\n"
                             "  silent\n"
                             "  set $belay_address = " REGISTER_FIRST_ARGUMENT "\n"
                             "  set $belay_wants_caller = " REGISTER_SECOND_ARGUMENT " & 1\n"
                             "  while $belay_address != 0 && (long) $pc != $belay_address\n"
                             "    up-silently\n"
                             "  end\n"
                             "  up-silently $belay_wants_caller\n"
                             "  frame\n"
                             "end\n";

char **gdb_wrap(char **program)
{
    static ARRAY(char *) words;
    int fd = fd_from_bytes("belay-gdb", script, strlen(script));
    if (fd < 0)
        return NULL;
    char *const start[] = {"gdb",
                           "--quiet",
                           "--return-child-result",
                           "-x",
                           text_format("/proc/%d/fd/%d", getpid(), fd),
                           "-ex",
                           text_format("set environment LD_PRELOAD=%s", getenv("LD_PRELOAD")),
                           "-ex",
                           "run",
                           "--args"};
    /* The hooks are for the program, and not for gdb. */
    unsetenv("LD_PRELOAD");
    for (size_t i = 0; i < COUNT(start); i++)
        ARRAY_PUSH(&words, start[i]);
    do
        ARRAY_PUSH(&words, *program);
    while (*program++);
    return words.items;
}
