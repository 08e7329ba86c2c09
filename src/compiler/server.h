/* belay-cc's main loop. */
#ifndef BELAY_COMPILER_SERVER_H
#define BELAY_COMPILER_SERVER_H

/* Answers requests, any number at once, until the other end hangs up or has been quiet for a
 * moment. Each runs in a child process under limits of time and memory, so a crash or a runaway is
 * an answer like any other. */
void server_run(int socket);

#endif
