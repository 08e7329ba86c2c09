/* belay-cc: the compiler, which the driver runs as another process. See program/protocol.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/server.h"
#include "program/protocol.h"

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], PROTOCOL_ARGUMENT) != 0) {
        fputs("belay-cc " BELAY_VERSION " serves only the driver of the same version. To compile a "
              "file, run 'belay cc FILE.cl'.\n",
              stderr);
        return 2;
    }
    /* Leave the application's family, so that its calls of wait() never meet us, and its folder. */
    pid_t server = chdir("/") ? -1 : fork();
    if (server < 0) {
        perror("error: the compiler cannot start a process");
        return EXIT_FAILURE;
    }
    if (server == 0)
        server_run(STDIN_FILENO);
    _exit(EXIT_SUCCESS); /* LLVM's destructors only cost time */
}
