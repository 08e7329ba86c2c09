/* The variables that put Belay between a program and its OpenCL drivers. */
#ifndef BELAY_CLI_RUN_ENVIRONMENT_H
#define BELAY_CLI_RUN_ENVIRONMENT_H

/* Sets them in this process, for its children. Returns 0, or says why not and returns an exit
 * status. */
int environment_prepare(const char *driver);

#endif
