#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"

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
