#include "report/refusal.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static _Thread_local struct {
    bool is_fresh;
    char text[512];
} latest;

void refusal_leave(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    latest.is_fresh = vsnprintf(latest.text, sizeof latest.text, format, args) >= 0;
    va_end(args);
}

const char *refusal_take(void)
{
    bool is_fresh = latest.is_fresh;
    latest.is_fresh = false;
    return is_fresh ? latest.text : NULL;
}
