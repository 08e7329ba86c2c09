#include "compiler/front/resources.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "program/limits.h"

static const rlim_t wanted[RLIM_NLIMITS] = {
    [RLIMIT_CORE] = 0,
    [RLIMIT_STACK] = LIMIT_COMPILE_STACK_BYTES,
    [RLIMIT_NOFILE] = 1 << 16,
    [RLIMIT_FSIZE] = LIMIT_BINARY_BYTES,
    [RLIMIT_CPU] = LIMIT_COMPILE_SECONDS + 10, /* for a tool that outlives a killed server */
    [RLIMIT_DATA] = (rlim_t)LIMIT_COMPILE_GIB << 30,
    [RLIMIT_AS] = RLIM_INFINITY,
};

/* Never above the hard limit, which is all that the user's own ulimit should mean here. */
static struct rlimit allowed(enum __rlimit_resource resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(wanted[resource], limit.rlim_max);
    return limit;
}

void resources_limit(void)
{
    static const enum __rlimit_resource limited[] = {
        RLIMIT_CORE, RLIMIT_STACK, RLIMIT_NOFILE, RLIMIT_FSIZE, RLIMIT_CPU, RLIMIT_AS,
#ifndef __SANITIZE_ADDRESS__ /* its shadow memory counts as data */
        RLIMIT_DATA,
#endif
    };
    for (size_t i = 0; i < COUNT(limited); i++) {
        struct rlimit limit = allowed(limited[i]);
        setrlimit(limited[i], &limit);
    }
}

void resources_explain(int status, bool is_out_of_memory, struct text *log)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    rlim_t space_bytes = allowed(RLIMIT_AS).rlim_cur, data_bytes = allowed(RLIMIT_DATA).rlim_cur;
    rlim_t memory_mib = MIN(space_bytes, data_bytes) >> 20;
    rlim_t time_s = allowed(RLIMIT_CPU).rlim_cur;
    if (!is_out_of_memory && signal == SIGSEGV)
        text_printf(log, "note: a limit of %lu MiB of stack stops code that is nested too deeply\n",
                    allowed(RLIMIT_STACK).rlim_cur >> 20);
    /* Not every failed allocation is noticed before it is used. */
    if (is_out_of_memory || signal == SIGSEGV)
        text_printf(log, "note: %s the compiler to %lu MiB of memory\n",
                    memory_mib < wanted[RLIMIT_DATA] >> 20 ? "ulimit limits" : "Belay limits",
                    memory_mib);
    else if ((signal == SIGXCPU || signal == SIGKILL) && time_s < wanted[RLIMIT_CPU])
        text_printf(log, "note: ulimit limits the compiler to %lu s\n", time_s);
}
