#include "compiler/front/resident.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/file.h"
#include "base/install.h"
#include "program/protocol.h"

static bool is_open;
static int orders;
/* The other end of `orders` waits in this socket, so just one worker can take it. Whatever becomes
 * of that worker or its resident, the end is then closed and no order is left waiting. */
static int unclaimed;

void resident_open(void)
{
    int ends[2], box[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return;
    orders = ends[0];
    if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, box)) {
        is_open = protocol_knock(box[1], ends[1], UINT64_MAX);
        unclaimed = box[0];
        close(box[1]);
    }
    close(ends[1]);
}

static void start_if_first(const char *path, const char *const *envp)
{
    OWNED_FD int its_end = -1;
    if (!protocol_receive_knock(unclaimed, &its_end) || its_end < 0)
        return;
    /* By its descriptor, since LD_PRELOAD cannot hold a path with a space or a colon. */
    OWNED char *library_path = install_path("resident.so");
    OWNED_FD int library = library_path ? open(library_path, O_RDONLY | O_CLOEXEC) : -1;
    if (library < 0)
        return;
    OWNED ARRAY(const char *) variables = { 0 };
    ARRAY_PUSH(&variables, "LD_PRELOAD=/proc/self/fd/3");
    do
        ARRAY_PUSH(&variables, *envp);
    while (*envp++);
    int fds[] = {its_end, -1, -1, library};
    spawn_start(&(struct spawn_request){.argv = (const char *[]){path, NULL},
                                        .envp = variables.items,
                                        .fds = fds,
                                        .fd_count = COUNT(fds),
                                        .has_own_group = true});
}

static bool send_order(const struct text *order, const int *fds, size_t fd_count)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(ORDER_MAX_FDS * sizeof *fds)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){order->bytes, order->length},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = CMSG_SPACE(fd_count * sizeof *fds)};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(fd_count * sizeof *fds),
                               .cmsg_level = SOL_SOCKET,
                               .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, fd_count * sizeof *fds);
    return TEMP_FAILURE_RETRY(sendmsg(orders, &message, MSG_NOSIGNAL)) >= 0;
}

static bool place_order(const struct spawn_request *request, int answer)
{
    OWNED struct text order = {0};
    pid_t self = getpid();
    text_append(&order, (const char *)&self, sizeof self);
    for (const char *const *word = request->argv; *word; word++)
        text_append(&order, *word, strlen(*word) + 1);
    size_t fd_count = ORDER_FD_FIRST_OWN + request->fd_count;
    if (order.length > ORDER_MAX_BYTES || fd_count > ORDER_MAX_FDS)
        return false;
    OWNED_FD int folder = open("/proc/self/cwd", O_PATH | O_CLOEXEC);
    OWNED_FD int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int fds[ORDER_MAX_FDS] = {[ORDER_FD_ANSWER] = answer, [ORDER_FD_FOLDER] = folder};
    for (size_t i = 0; i < request->fd_count; i++)
        fds[ORDER_FD_FIRST_OWN + i] = request->fds[i] < 0 ? nothing : request->fds[i];
    return send_order(&order, fds, fd_count);
}

bool resident_run(const struct spawn_request *request, int *status)
{
    int ends[2];
    if (!is_open || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return false;
    OWNED_FD int answer = ends[0];
    start_if_first(request->argv[0], request->envp);
    bool is_placed = place_order(request, ends[1]);
    close(ends[1]);
    /* A run that could not be set up sends only its status. */
    if (!is_placed || TEMP_FAILURE_RETRY(read(answer, status, sizeof *status)) != 1)
        return false;
    /* The run dies with the process that waits for it. */
    if (TEMP_FAILURE_RETRY(read(answer, status, sizeof *status)) != sizeof *status)
        *status = SIGKILL;
    return true;
}
