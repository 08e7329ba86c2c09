/* Runs the program as a child, and stands in for it towards the outside. */
#ifndef BELAY_CLI_RUN_SUPERVISE_H
#define BELAY_CLI_RUN_SUPERVISE_H

/* Runs the program to its end, passing signals on to it. Returns 0 with its wait status in
 * `ending`, or says why it could not start and returns an exit status. */
int supervise_program(char **words, int *ending);

/* Ends this process as the program ended: with its exit status, or by the same signal. */
int supervise_imitate(int ending);

#endif
