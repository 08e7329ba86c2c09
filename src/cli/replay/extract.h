/* `belay replay --extract`: a launch as files that need no Belay, for a vendor's bug report. */
#ifndef BELAY_CLI_REPLAY_EXTRACT_H
#define BELAY_CLI_REPLAY_EXTRACT_H

#include "launch/value.h"

/* Writes the source, the memory and a C program in a folder that is new or empty. False, with the
 * cause in `problem`, on failure. */
bool extract_launch(const struct launch_value *value, const char *folder, struct text *problem);

/* ---- extract_helpers.c ---- */

/* Pieces of that program: what every one starts with, and what one with SVM needs too. */
extern const char extract_common_helpers[], extract_svm_helpers[];

#endif
