#ifndef BELAY_CLI_CC_H
#define BELAY_CLI_CC_H

/* `belay cc FILE.cl [BUILD OPTIONS]`, with "cc" as argv[0]. Gives the exit status. */
int cli_cc(int argc, char **argv);

#endif
