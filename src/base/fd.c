#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

int fd_above_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    OWNED_FD int low = fd;
    return fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

bool fd_is_size_allowed(size_t size_bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_bytes <= limit.rlim_cur;
}

int fd_from_bytes(const char *name, const void *data, size_t size_bytes)
{
    int fd = fd_above_streams(memfd_create(name, MFD_CLOEXEC));
    if (fd < 0 || (file_write_fd(fd, data, size_bytes) && lseek(fd, 0, SEEK_SET) == 0))
        return fd;
    file_close_owned(&fd);
    return -1;
}

bool fd_await(int fd, short events, uint64_t deadline_ns)
{
    for (uint64_t now_ns; (now_ns = clock_now_ns()) < deadline_ns;) {
        struct pollfd watched = {.fd = fd, .events = events};
        int ready = poll(&watched, 1, (int)MIN((deadline_ns - now_ns) / 1000000 + 1, INT_MAX));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return ready > 0;
    }
    errno = ETIMEDOUT;
    return false;
}
