/* Finds a launch in which every thread waits, in a loop that gets nowhere by itself. A thread runs
 * one work-group at a time, to its end, so nothing is then left to change what they wait for.
 *
 * Such loops report in every ABI_SPINS_PER_CALL iterations. Time counts only in rounds in which
 * each of the launch's threads has done so, and starts again whenever one begins another wait. */
#ifndef BELAY_CPU_STALL_H
#define BELAY_CPU_STALL_H

#include "cpu/run.h"
#include "program/fault_words.h"

abi_host_function stall_host_spin;

/* Whether that was the state of the launch when its loops last reported. */
bool stall_is_likely(const struct launch *launch);

/* For such a launch: a line of detail, and a hint. */
void stall_word(struct fault_words *words, const struct launch *launch);

#endif
