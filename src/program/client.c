#include "program/client.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/install.h"
#include "base/spawn.h"
#include "base/ulimit.h"
#include "program/limits.h"

/* belay-cc keeps the time limit itself; ours is only for when it has been stopped. */
static const uint64_t patience_ns = (LIMIT_COMPILE_SECONDS + 10) * UINT64_C(1000000000);

struct connection {
    int socket;
    ino_t inode;
    pid_t owner;
};

static _Atomic(struct connection *) idle_connection;

/* An application may close descriptors that it did not open, and get their numbers again. */
static bool is_still_open(const struct connection *connection)
{
    struct stat status;
    return fstat(connection->socket, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == connection->inode;
}

static void connection_destroy(struct connection *connection)
{
    if (connection && is_still_open(connection))
        close(connection->socket);
    free(connection);
}

__attribute__((destructor)) static void hang_up(void)
{
    connection_destroy(atomic_exchange(&idle_connection, NULL));
}

static struct connection *take_idle_connection(void)
{
    struct connection *connection = atomic_exchange(&idle_connection, NULL);
    if (connection && connection->owner == getpid() && is_still_open(connection))
        return connection;
    connection_destroy(connection);
    return NULL;
}

/* The process that we start hands over to a child of its own and exits. Until then its standard
 * error is ours, which is where the dynamic linker says what is missing. */
static bool start_compiler(const char *path, int socket, struct text *log)
{
    int errors = fd_from_bytes("belay-cc-errors", "", 0);
    const char *argv[] = {path, PROTOCOL_ARGUMENT, NULL};
    int fds[] = {socket, -1, errors};
    pid_t child = spawn_start(&(struct spawn_request){
        .argv = argv, .fds = fds, .fd_count = COUNT(fds), .has_own_group = true});
    if (child < 0)
        text_printf(log, "error: cannot run the compiler, %s: %m\n", path);
    else
        spawn_wait(child);
    if (errors >= 0) {
        if (lseek(errors, 0, SEEK_SET) == 0)
            file_read_fd(errors, 4096, log);
        close(errors);
    }
    return child >= 0;
}

static struct connection *connection_create(struct text *log)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        text_printf(log, "error: cannot make a socket for the compiler: %m\n");
        return NULL;
    }
    int ours = fd_above_streams(ends[0]);
    int theirs = fd_above_streams(ends[1]);
    struct connection *connection = alloc_zeroed(sizeof *connection);
    char *path = install_path("belay-cc");
    struct stat status;
    if (!connection || !path || theirs < 0 || fstat(ours, &status)) {
        text_puts(log, "error: cannot run the compiler: lib/belay is missing, or the process is "
                       "out of memory or descriptors\n");
    } else if (start_compiler(path, theirs, log)) {
        *connection = (struct connection){ours, status.st_ino, getpid()};
        ours = -1;
    }
    free(path);
    if (theirs >= 0)
        close(theirs);
    if (ours >= 0)
        close(ours);
    if (connection && connection->owner)
        return connection;
    free(connection);
    return NULL;
}

/* Takes the connection. Gives 0, or an errno. */
static int exchange(struct connection *connection, struct bytes request, struct text *reply)
{
    uint64_t deadline_ns = clock_now_ns() + patience_ns;
    text_free(reply);
    int error = 0;
    if (protocol_send(connection->socket, request, deadline_ns) &&
        protocol_receive(connection->socket, reply, deadline_ns))
        connection = atomic_exchange(&idle_connection, connection);
    else
        error = errno;
    connection_destroy(connection);
    return error;
}

static enum build_status call(struct bytes request, struct text *reply, struct text *log)
{
    struct connection *connection = take_idle_connection();
    int error = connection ? exchange(connection, request, reply) : EPIPE;
    if (error == EPIPE || error == ECONNRESET) {
        connection = connection_create(log);
        if (!connection)
            return BUILD_FAILED;
        error = exchange(connection, request, reply);
    }
    if (error == ENOMEM)
        return BUILD_NO_MEMORY;
    if (error) {
        text_printf(log, "error: the compiler, belay-cc, %s%s\n",
                    error == ETIMEDOUT ? "has stopped answering" : "ended without an answer",
                    ulimit_clause().text);
        return BUILD_FAILED;
    }
    text_puts(log, record_get(bytes_of_text(reply), REPLY_LOG).data);
    return record_get_number(bytes_of_text(reply), REPLY_IS_OK) ? BUILD_OK : BUILD_FAILED;
}

enum build_status client_call(struct text *request, struct text *reply, struct text *log)
{
    char *folder = getcwd(NULL, 0);
    record_put_string(request, REQUEST_FOLDER, folder ? folder : "/");
    free(folder);
    record_put_number(request, REQUEST_TIME_LIMIT_MS, LIMIT_COMPILE_SECONDS * UINT64_C(1000));
    return request->is_broken ? BUILD_NO_MEMORY : call(bytes_of_text(request), reply, log);
}
