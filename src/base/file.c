#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void file_close_owned(const int *fd)
{
    ERRNO_KEEP_IN_SCOPE();
    if (*fd >= 0)
        close(*fd);
}

bool file_read_fd(int fd, size_t limit_bytes, struct text *out)
{
    enum { CHUNK_BYTES = 16384 };
    for (size_t total_bytes = 0; total_bytes <= limit_bytes;) {
        char *room = text_reserve(out, CHUNK_BYTES);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, room, CHUNK_BYTES));
        if (got <= 0)
            return got == 0;
        text_commit(out, (size_t)got);
        total_bytes += (size_t)got;
    }
    errno = EFBIG;
    return false;
}

bool file_read(const char *path, size_t limit_bytes, struct text *out)
{
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && file_read_fd(fd, limit_bytes, out);
}

const char *file_read_setting(const char *path, size_t limit_bytes, struct text *out)
{
    struct stat status;
    errno = 0;
    if (!stat(path, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return "it is a pipe, which only one process could read";
    if (!file_read(path, limit_bytes, out))
        return strerror(errno);
    if (strlen(text_string(out)) != out->length)
        return "it has NUL bytes, as UTF-16 does; save it as UTF-8";
    return NULL;
}

void file_read_start(const char *path, char *out, size_t capacity)
{
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t length = 0;
    for (ssize_t got; fd >= 0 && (got = read(fd, out + length, capacity - 1 - length)) > 0;)
        length += (size_t)got;
    out[length] = '\0';
}

static bool write_all(int fd, const void *data, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size_bytes - done));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

bool file_write_fd(int fd, const void *data, size_t size_bytes)
{
    sigset_t signals, old_mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &old_mask);
    bool is_written = write_all(fd, data, size_bytes);
    ERRNO_KEEP_IN_SCOPE();
    if (!is_written && (errno == EPIPE || errno == EFBIG)) {
        sigdelset(&signals, errno == EPIPE ? SIGXFSZ : SIGPIPE);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
    return is_written;
}

void file_complain(const char *format, ...)
{
    char line[8192] = "";
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    file_write_fd(STDERR_FILENO, line, strlen(line));
}
