#include "report/session.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/settings.h"

#define MEMORY_NAME "belay-run"

static struct session *session;

static struct session *map_session(int fd)
{
    void *memory = mmap(NULL, sizeof *session, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Reached by path rather than inherited, because many launchers close unknown descriptors. */
bool session_create(void)
{
    int fd = memfd_create(MEMORY_NAME, MFD_CLOEXEC);
    /* Where `ulimit -f` forbids the size, ftruncate() would kill us. */
    if (fd < 0 || lseek(fd, sizeof *session - 1, SEEK_SET) < 0 || !file_write_fd(fd, "", 1) ||
        !(session = map_session(fd)))
        return false;
    session->supervisor = getpid();
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fd);
    return !setenv(SETTINGS_RUN_VARIABLE, path, true);
}

static void join_session(void)
{
    /* If the supervisor has gone, its process id may be another program's by now. */
    static const char expected[] = "/memfd:" MEMORY_NAME;
    char target[sizeof expected - 1];
    const char *path = secure_getenv(SETTINGS_RUN_VARIABLE);
    if (session || !path || readlink(path, target, sizeof target) != sizeof target ||
        memcmp(target, expected, sizeof target) != 0)
        return;
    OWNED_FD int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd >= 0 && lseek(fd, 0, SEEK_END) == sizeof *session)
        session = map_session(fd);
}

struct session *session_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join_session);
    return session;
}

void session_count_unfinished(enum unfinished what, int change)
{
    if (session_get())
        session->unfinished[what] += change;
}

void session_count_coverage(enum coverage what)
{
    if (session_get())
        session->coverage[what]++;
}

void session_note_abort(void)
{
    for (size_t i = 0; session_get() && i < COUNT(session->boxes); i++)
        if (session->boxes[i].pid == getpid())
            session->boxes[i].has_aborted = true;
}
