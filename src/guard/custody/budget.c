#include "guard/custody/budget.h"

#include "base/clock.h"
#include "guard/custody/area.h"

/* Copies may take this much processor time, and a share of the time since the first. Covers stop at
 * half of that. */
enum { FREE_TIME_NS = 500000000, TIME_SHARE_DIVISOR = 3 };

static uint64_t spent_ns;
static bool is_charging;

bool budget_has_time(bool is_for_cover)
{
    static uint64_t first_ns;
    first_ns = first_ns ? first_ns : clock_now_ns();
    uint64_t allowed_ns = FREE_TIME_NS + (clock_now_ns() - first_ns) / TIME_SHARE_DIVISOR;
    if (spent_ns < (is_for_cover ? allowed_ns / 2 : allowed_ns))
        return true;
    judge_shortfall(SHORT_OF_TIME);
    return false;
}

uint64_t budget_start(bool is_wanted)
{
    if (!is_wanted || is_charging)
        return 0;
    is_charging = true;
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

void budget_stop(const uint64_t *start_ns)
{
    if (!*start_ns)
        return;
    spent_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - *start_ns;
    is_charging = false;
}
