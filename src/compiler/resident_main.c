/* resident.so, which is preloaded into Clang. It takes the place of its main(), and calls
 * that in a new process for each order. See front/resident.h. It uses only libc. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/front/resident.h"

typedef int main_function(int argc, char **argv, char **envp);

struct order {
    char bytes[ORDER_MAX_BYTES];
    size_t size_bytes;
    int fds[ORDER_MAX_FDS];
    int fd_count;
    bool is_whole;
};

static main_function *clang_main;

/* False once the server and all its workers have gone. */
static bool receive(struct order *order)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof order->fds)];
    struct msghdr message = {.msg_iov = &(struct iovec){order->bytes, sizeof order->bytes},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size_bytes = recvmsg(STDIN_FILENO, &message, 0);
    const struct cmsghdr *rights = size_bytes > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (!rights)
        return false;
    size_t fd_bytes = rights->cmsg_len - CMSG_LEN(0);
    memcpy(order->fds, CMSG_DATA(rights), fd_bytes);
    order->fd_count = (int)(fd_bytes / sizeof *order->fds);
    order->size_bytes = (size_t)size_bytes;
    order->is_whole = !(message.msg_flags & (MSG_TRUNC | MSG_CTRUNC));
    return true;
}

/* Takes on what a child of the sender would inherit. With its process group, the run is stopped
 * when the sender is. */
static bool follow_sender(const struct order *order)
{
    pid_t sender;
    memcpy(&sender, order->bytes, sizeof sender);
    cpu_set_t cores[8]; /* Linux takes up to 8,192 */
    if (!sched_getaffinity(sender, sizeof cores, cores))
        sched_setaffinity(0, sizeof cores, cores);
    return !setpgid(0, sender) && !fchdir(order->fds[ORDER_FD_FOLDER]);
}

/* Moves the descriptors out of the way of the numbers that Clang's are to have. */
static bool raise_descriptors(struct order *order)
{
    for (int i = 0; i < order->fd_count; i++)
        if ((order->fds[i] = fcntl(order->fds[i], F_DUPFD, order->fd_count)) < 0)
            return false;
    return true;
}

static _Noreturn void run(struct order *order)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char **words = (char **)calloc(order->size_bytes, sizeof *words);
    if (!words || !follow_sender(order) || !raise_descriptors(order) ||
        write(order->fds[ORDER_FD_ANSWER], "", 1) != 1)
        _exit(EXIT_FAILURE);
    for (int i = ORDER_FD_FIRST_OWN; i < order->fd_count; i++)
        dup2(order->fds[i], i - ORDER_FD_FIRST_OWN);
    closefrom(order->fd_count - ORDER_FD_FIRST_OWN);
    int count = 0;
    for (size_t at = sizeof(pid_t); at < order->size_bytes; at += strlen(order->bytes + at) + 1)
        words[count++] = order->bytes + at;
    /* Clang has closed its files by then, and LLVM's destructors only cost time. */
    _exit(clang_main(count, words, environ));
}

static _Noreturn void attend(struct order *order)
{
    close(STDIN_FILENO);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        run(order);
    int status;
    if (child > 0 && waitpid(child, &status, 0) == child)
        send(order->fds[ORDER_FD_ANSWER], &status, sizeof status, MSG_NOSIGNAL);
    _exit(EXIT_SUCCESS);
}

static int serve(int argc, char **argv, char **envp)
{
    (void)argc, (void)argv, (void)envp;
    static struct order order;
    signal(SIGCHLD, SIG_IGN);
    if (chdir("/"))
        _exit(EXIT_FAILURE);
    while (receive(&order)) {
        if (order.is_whole && fork() == 0)
            attend(&order);
        for (int i = 0; i < order.fd_count; i++)
            close(order.fds[i]);
    }
    _exit(EXIT_SUCCESS);
}

typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini,
                           void *loader_fini, void *stack_end);

// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage): glibc's way into main()
__attribute__((visibility("default"))) start_function __libc_start_main;

int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                      void *loader_fini, void *stack_end)
{
    start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    clang_main = main;
    return start(serve, argc, argv, init, fini, loader_fini, stack_end);
}
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage)
