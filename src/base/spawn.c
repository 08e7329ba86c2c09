#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

/* Copies every descriptor above all the numbers in play first, so that no move overwrites the
 * source of a later one. */
static int plan_descriptors(posix_spawn_file_actions_t *actions, const int *fds, int count)
{
    int spare = count;
    for (int i = 0; i < count; i++)
        spare = MAX(spare, fds[i] + 1);
    int error = 0;
    for (int i = 0; i < count && !error; i++)
        if (fds[i] >= 0)
            error = posix_spawn_file_actions_adddup2(actions, fds[i], spare + i);
    if (error == EBADF) /* a spare number is past the limit */
        return EMFILE;
    for (int i = 0; i < count && !error; i++)
        error = fds[i] >= 0 ? posix_spawn_file_actions_adddup2(actions, spare + i, i)
                            : posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
    return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, count);
}

static void plan_attributes(posix_spawnattr_t *attributes, bool has_own_group)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    if (has_own_group)
        flags |= POSIX_SPAWN_SETPGROUP;
    posix_spawnattr_setflags(attributes, flags);
}

pid_t spawn_start(const struct spawn_request *request)
{
    static const char *const no_variables[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    plan_attributes(&attributes, request->has_own_group);
    pid_t child = -1;
    int error = plan_descriptors(&actions, request->fds, (int)request->fd_count);
    if (!error)
        error = posix_spawn(&child, request->argv[0], &actions, &attributes,
                            (char *const *)request->argv,
                            (char *const *)(request->envp ? request->envp : no_variables));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error ? -1 : child;
}

int spawn_wait(pid_t child)
{
    int status = 0;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : -1;
}

static void close_keeping_errno(int fd)
{
    int error = errno;
    close(fd);
    errno = error;
}

int fd_above_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close_keeping_errno(fd);
    return moved;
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
    close_keeping_errno(fd);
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
