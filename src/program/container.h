/* The program binary: a header, then a record. Applications store these, so every later release
 * must read them. Nothing in one depends on the CPU or on the built-in library. */
#ifndef BELAY_PROGRAM_CONTAINER_H
#define BELAY_PROGRAM_CONTAINER_H

#include "program/digest.h"
#include "program/program.h"

/* Never renumber or reuse a tag. */
enum container_tag {
    CONTAINER_TYPE = 1,           /* enum program_type */
    CONTAINER_BITCODE = 2,        /* spir64, unoptimised, without the built-in library */
    CONTAINER_OPTIONS = 3,        /* with -g: as the application gave them */
    CONTAINER_IS_UNOPTIMISED = 4, /* -cl-opt-disable */
    CONTAINER_FILE = 5,           /* with -g, repeated: a file record */
    CONTAINER_KERNEL = 6,         /* repeated, in an executable: see descriptors.h */
    CONTAINER_GLOBAL_BYTES = 7,
    CONTAINER_HAS_ARG_INFO = 8,
    CONTAINER_IS_FOR_DEBUGGING = 9, /* -g */
    CONTAINER_SOURCES_KEY = 10,     /* the digest of the program's sources: see sources.h */
    /* Repeated, and only in a binary that `belay replay` makes for itself: what the program-scope
     * variables start with, in their order. */
    CONTAINER_VARIABLE = 11,
};

enum variable_tag { VARIABLE_BYTES = 1, VARIABLE_ADDRESS = 2 /* that it had then */ };

enum file_tag { FILE_NAME = 1, FILE_BYTES = 2 };

/* Puts a file record under `tag`. */
void container_put_file(struct text *record, unsigned tag, const char *name, struct bytes contents);

/* Appends the binary whose record is `body`. */
void container_seal(struct bytes body, struct text *binary);

/* The record and the checksum of a program's binary. */
struct bytes container_body(const struct program *program);
struct digest container_digest(const struct program *program);

/* The contents of the file that line tables call `name`, among the CONTAINER_FILE fields of
 * `files`; `data` is NULL if there is none. */
struct bytes container_find_file(struct bytes files, const char *name);

#endif
