/* The .launch file: a header, and then a launch's record, compressed by zlib. Users keep these, so
 * every later release must read them. */
#ifndef BELAY_LAUNCH_FILE_H
#define BELAY_LAUNCH_FILE_H

#include "launch/value.h"

/* Appends the file whose record is `body`. False, with the cause in `problem`, on failure. */
bool launch_file_seal(struct bytes body, struct text *file, struct text *problem);

/* Each is NULL on failure, with the cause in `problem`. The first is safe on any bytes. */
struct launch_value *launch_file_open(struct bytes file, struct text *problem);
struct launch_value *launch_file_read(const char *path, struct text *problem);

#endif
