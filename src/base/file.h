/* Whole-file input and output. Those that can fail are then false, with errno set. */
#ifndef BELAY_BASE_FILE_H
#define BELAY_BASE_FILE_H

#include "base/text.h"

/* Declares a descriptor, or -1, that is closed when its scope ends. That keeps errno. */
#define OWNED_FD __attribute__((cleanup(file_close_owned)))
void file_close_owned(const int *fd);

/* Append everything up to the end of the file to `out`. Past `limit_bytes`, errno is EFBIG. */
bool file_read(const char *path, size_t limit_bytes, struct text *out);
bool file_read_fd(int fd, size_t limit_bytes, struct text *out);

/* The same for a text file that a setting names. Each process of a run reads it, so a pipe will not
 * do. Returns NULL, or why not. */
const char *file_read_setting(const char *path, size_t limit_bytes, struct text *out);

/* As much of the file's start as fits before a NUL, which is nothing on failure. It allocates no
 * memory, never waits for a pipe, and is safe in a signal handler. */
void file_read_start(const char *path, char *out, size_t capacity);

/* A pipe with no reader, or `ulimit -f`, is an error and raises no signal in the application. */
bool file_write_fd(int fd, const void *data, size_t size_bytes);
/* To standard error in the same way. It allocates nothing, so 8 KiB is the most. */
void file_complain(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
