/* The host's side of the nan-origin and undefined-arithmetic checks. */
#ifndef BELAY_CPU_SUSPECT_SUSPECT_H
#define BELAY_CPU_SUSPECT_SUSPECT_H

#include "cpu/run.h"
#include "program/fault_words.h"

/* Around a worker's share of a launch. False if there is no memory. */
bool suspect_join(struct worker *worker, const struct launch *launch);
void suspect_leave(struct worker *worker);
void notebook_destroy(struct notebook *notebook);

abi_host_function suspect_host_notice;

void suspect_word(struct fault_words *words, const struct launch *launch,
                  const struct fault_scene *scene, const struct fault *fault);

#endif
