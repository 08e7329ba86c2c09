#include "fake_helper.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef FAULT
#define FAULT ""
#define FAULT_STEP ""
#endif

static bool is_same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static void ignore(int number)
{
    (void)number;
}

bool helper_pass(const char *step)
{
    if (!is_same(step, FAULT_STEP))
        return true;
    if (is_same(FAULT, "crash"))
        raise(SIGSEGV);
    if (is_same(FAULT, "exit"))
        _exit(7);
    if (is_same(FAULT, "handler"))
        signal(SIGXCPU, ignore);
    /* Two drivers that cannot bear each other. */
    if (is_same(FAULT, "jealous") && (getenv("FAKE_WAS_HERE") || setenv("FAKE_WAS_HERE", "", 0)))
        abort();
    while (is_same(FAULT, "hang"))
        pause();
    return !is_same(FAULT, "fail");
}

__attribute__((constructor)) static void load(void)
{
    helper_pass("load");
}

__attribute__((destructor)) static void unload(void)
{
    helper_pass("exit");
}
