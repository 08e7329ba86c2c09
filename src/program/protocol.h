/* What the driver and belay-cc say to each other over a socket: records, each after its 64-bit
 * length. Both ends come from one build, so nothing here is a stored format. */
#ifndef BELAY_PROGRAM_PROTOCOL_H
#define BELAY_PROGRAM_PROTOCOL_H

#include "program/record.h"

/* belay-cc's only argument. Its standard input is then a socket on which it is sent further ones,
 * each for one request and its reply. */
#define PROTOCOL_ARGUMENT "--serve=" BELAY_VERSION

enum command { COMMAND_BUILD = 1, COMMAND_LINK, COMMAND_NATIVE, COMMAND_EXPLAIN, COMMAND_PORTABLE };

enum request_tag {
    REQUEST_COMMAND = 1,
    REQUEST_TIME_LIMIT_MS,
    REQUEST_FOLDER,        /* the application's working folder */
    REQUEST_TYPE,          /* build: enum program_type */
    REQUEST_OPTIONS,       /* build, link */
    REQUEST_SOURCE,        /* build: a file record */
    REQUEST_HEADER,        /* build, repeated: a file record */
    REQUEST_SPIRV,         /* build, in place of the source */
    REQUEST_BINARY,        /* native, explain; link, repeated */
    REQUEST_KERNEL,        /* native, explain: its name */
    REQUEST_VARIANT,       /* native, explain */
    REQUEST_SOURCE_FOLDER, /* native: where a debugger is to look for the source, if anywhere */
    REQUEST_DIALECT,       /* build: see struct build_request */
    REQUEST_SOURCES,       /* after a binary: see sources.h. Link; native, with a source folder */
    REQUEST_IS_UNDER_GDB,  /* build */
    REQUEST_CPU_FEATURES,  /* native, explain: those of the application's processor */
    REQUEST_CPU_MODEL,     /* native: only so that the cache keeps code for each model apart */
    REQUEST_IS_IDLE,       /* it is to run only when nothing else wants to */
    REQUEST_CORES, /* the calling thread's cpu_set_t: the server has that of the first caller */
    REQUEST_NEEDS_DECLARATIONS, /* build: the bitcode is to say where each variable is declared */
};

enum reply_tag {
    REPLY_IS_OK = 1,
    REPLY_LOG,
    REPLY_OUTPUT,      /* a program binary, a shared object or remarks */
    REPLY_DEPENDENCY,  /* repeated: see dependencies.h */
    REPLY_IS_VOLATILE, /* the same request might give another answer, so it must not be cached */
    REPLY_SOURCES,     /* build, link: see sources.h */
};

/* Each is false on failure, with errno set: ETIMEDOUT past the deadline, EPIPE if the other end has
 * gone. Neither raises SIGPIPE. */
bool protocol_send(int socket, struct bytes message, uint64_t deadline_ns);
bool protocol_receive(int socket, struct text *message, uint64_t deadline_ns);
/* Wakes the server, and passes it `passed` unless that is -1. */
bool protocol_knock(int socket, int passed, uint64_t deadline_ns);
bool protocol_receive_knock(int socket, int *passed);

#endif
