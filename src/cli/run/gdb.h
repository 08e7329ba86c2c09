/* `belay run --gdb`. */
#ifndef BELAY_CLI_RUN_GDB_H
#define BELAY_CLI_RUN_GDB_H

/* The words that run `program` under gdb, which last as long as the process. Call it once the
 * environment is prepared. NULL, with errno set, on failure. */
char **gdb_wrap(char **program);

#endif
