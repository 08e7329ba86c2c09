#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool file_read_fd(int fd, size_t limit_bytes, struct text *out)
{
    char chunk[16384];
    for (size_t total_bytes = 0; total_bytes <= limit_bytes;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (got < 0)
            return false;
        text_append(out, chunk, (size_t)got);
        if (out->is_broken) {
            errno = ENOMEM;
            return false;
        }
        if (got == 0)
            return true;
        total_bytes += (size_t)got;
    }
    errno = EFBIG;
    return false;
}

bool file_read(const char *path, size_t limit_bytes, struct text *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_read = file_read_fd(fd, limit_bytes, out);
    int error = errno;
    close(fd);
    errno = error;
    return is_read;
}

bool file_write_fd(int fd, const void *data, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size_bytes - done));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}
