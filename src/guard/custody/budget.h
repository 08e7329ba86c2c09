/* Keeps the time that copies and covers take to a share of the program's. */
#ifndef BELAY_GUARD_CUSTODY_BUDGET_H
#define BELAY_GUARD_CUSTODY_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

/* Gives an `unchecked` finding if not. Covers run out of time before copies do. */
bool budget_has_time(bool is_for_cover);

uint64_t budget_start(bool is_wanted);
void budget_stop(const uint64_t *start_ns);

/* Charges the thread's processor time until the end of the block, which must keep the lock. Reading
 * that clock is a system call, which a block inside another saves. */
#define BUDGET_CHARGE_SCOPE_IF(condition)                                                          \
    __attribute__((unused)) OWNED_BY(budget_stop) const uint64_t start_ns = budget_start(condition)
#define BUDGET_CHARGE_SCOPE() BUDGET_CHARGE_SCOPE_IF(true)

#endif
