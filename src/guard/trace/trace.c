#include "guard/trace/trace.h"

#include <unistd.h>

#include "base/clock.h"
#include "guard/trace/outputs.h"
#include "guard/trace/words.h"

/* Once it has, nothing may be held back: destructors that run later make calls too. */
static bool has_exited;

static void flush(void)
{
    lines_flush();
    timeline_flush();
}

static void finish(void)
{
    WITH_LOCK() {
        has_exited = true;
        flush();
        if (guard.settings->profile)
            profile_write();
    }
}

static void add_line(const struct call *call, const char *arguments, const char *result,
                     uint64_t ended_ns)
{
    struct text words = {0};
    if (gettid() != getpid())
        text_printf(&words, "thread %d: ", gettid());
    text_printf(&words, "%s(%s) = %s", call->api->name, arguments, result);
    char *line = text_take(&words);
    if (line)
        lines_add(line, call->began_ns, ended_ns);
}

void trace_note_call(struct call *call)
{
    static bool is_started;
    uint64_t ended_ns = clock_now_ns();
    if (!is_started)
        is_started = !atexit(finish);
    if (guard.settings->trace || guard.settings->timeline_path) {
        OWNED struct text arguments = {0}, result = {0};
        words_put_arguments(&arguments, call);
        words_put_result(&result, call);
        if (guard.settings->trace)
            add_line(call, text_string(&arguments), text_string(&result), ended_ns);
        if (guard.settings->timeline_path)
            timeline_add_call(call, text_string(&arguments), text_string(&result), ended_ns);
    }
    if (guard.settings->profile)
        profile_add_call(call, ended_ns);
    if (guard_times_commands())
        timing_collect(call);
    if (has_exited)
        flush();
}

void trace_forget(void)
{
    lines_forget();
    timeline_forget();
    timing_forget();
    profile_forget();
}
