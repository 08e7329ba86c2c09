#include "program/client.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/install.h"
#include "base/spawn.h"
#include "base/ulimit.h"
#include "program/container.h"
#include "program/features.h"
#include "program/limits.h"

/* belay-cc keeps the time limit itself; ours is only for when it has been stopped. */
static const uint64_t patience_ns = (LIMIT_COMPILE_SECONDS + 10) * UINT64_C(1000000000);

enum { ABANDON_POLL_NS = 20 * 1000 * 1000 };

/* Zeroed while there is none. */
struct connection {
    int socket;
    ino_t inode;
    pid_t owner;
};

static struct long_lock server_lock;
static struct connection server;

static struct connection connection_of(int socket)
{
    struct stat status;
    if (socket < 0 || fstat(socket, &status))
        return (struct connection){0};
    return (struct connection){socket, status.st_ino, getpid()};
}

/* An application may close descriptors that it did not open, and get their numbers again. */
static bool is_still_open(const struct connection *connection)
{
    struct stat status;
    return connection->owner && fstat(connection->socket, &status) == 0 &&
           S_ISSOCK(status.st_mode) && status.st_ino == connection->inode;
}

/* Closing alone would not stop the compiler if a child has inherited the socket. */
static void hang_up(struct connection *connection)
{
    fork_hold_off();
    if (is_still_open(connection)) {
        if (connection->owner == getpid())
            shutdown(connection->socket, SHUT_RDWR);
        close(connection->socket);
    }
    *connection = (struct connection){0};
    fork_allow();
}

/* A child that is forked while the compiler's end is ours would keep that open, and we would wait
 * for an answer from a compiler that has gone. So the caller holds fork() off until it is closed.
 */
static bool make_sockets(int *ours, int *theirs, struct text *log)
{
    int ends[2];
    if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        *ours = fd_above_streams(ends[0]);
        *theirs = fd_above_streams(ends[1]);
        if (*ours >= 0 && *theirs >= 0)
            return true;
        if (MAX(*ours, *theirs) >= 0)
            close(MAX(*ours, *theirs));
    }
    text_printf(log, "error: cannot make a socket for the compiler: %m\n");
    return false;
}

/* Gives our end of the socket, or -1. */
static int spawn_compiler(const char *path, int errors, pid_t *child, struct text *log)
{
    int ours, theirs;
    *child = -1;
    fork_hold_off();
    if (make_sockets(&ours, &theirs, log)) {
        const char *argv[] = {path, PROTOCOL_ARGUMENT, NULL};
        int fds[] = {theirs, -1, errors};
        *child = spawn_start(&(struct spawn_request){
            .argv = argv, .fds = fds, .fd_count = COUNT(fds), .has_own_group = true});
        if (*child < 0) {
            text_printf(log, "error: cannot run the compiler, %s: %m\n", path);
            close(ours);
        }
        close(theirs);
    }
    fork_allow();
    return *child < 0 ? -1 : ours;
}

/* The process that we start hands over to a child of its own and exits. Until then its standard
 * error is ours, which is where the dynamic linker says what is missing. */
static int start_compiler(const char *path, struct text *log)
{
    OWNED_FD int errors = fd_from_bytes("belay-cc-errors", "", 0);
    pid_t child;
    int socket = spawn_compiler(path, errors, &child, log);
    if (socket >= 0)
        spawn_wait(child);
    if (errors >= 0 && lseek(errors, 0, SEEK_SET) == 0)
        file_read_fd(errors, 4096, log);
    return socket;
}

/* Needs the server's lock, as do the next two. The server then stays for a while. */
static bool knock(int socket)
{
    return server.owner == getpid() && is_still_open(&server) &&
           protocol_knock(server.socket, socket, clock_now_ns() + patience_ns);
}

static bool start_server(struct text *log)
{
    hang_up(&server);
    OWNED char *path = install_path("belay-cc");
    if (!path)
        text_puts(log, "error: cannot run the compiler: lib/belay is missing, or the process is "
                       "out of memory\n");
    int socket = path ? start_compiler(path, log) : -1;
    fork_hold_off();
    server = connection_of(socket);
    fork_allow();
    return server.owner;
}

/* If the server does not take the other end, that shows as soon as this one is used. */
static struct connection connect_to_server(struct text *log)
{
    int ours = -1, theirs;
    fork_hold_off();
    bool is_made = make_sockets(&ours, &theirs, log);
    if (is_made) {
        knock(theirs);
        close(theirs);
    }
    fork_allow();
    return connection_of(is_made ? ours : -1);
}

bool client_keep_running(bool may_start)
{
    OWNED struct text log = {0};
    long_lock_acquire(&server_lock);
    bool is_running = knock(-1) || (may_start && start_server(&log));
    long_lock_release(&server_lock);
    return is_running;
}

/* Gives 0, or an errno. */
static int exchange(const struct connection *connection, struct bytes request,
                    const atomic_bool *is_abandoned, struct text *reply)
{
    uint64_t deadline_ns = clock_now_ns() + patience_ns;
    text_free(reply);
    if (!protocol_send(connection->socket, request, deadline_ns))
        return errno;
    for (bool is_answered = false; !is_answered;) {
        is_answered = fd_await(connection->socket, POLLIN, clock_now_ns() + ABANDON_POLL_NS) ||
                      clock_now_ns() > deadline_ns;
        if (is_abandoned && *is_abandoned)
            return ECANCELED;
        if (!is_still_open(connection))
            return EPIPE;
    }
    return protocol_receive(connection->socket, reply, deadline_ns) ? 0 : errno;
}

static enum build_status call(struct bytes request, const atomic_bool *is_abandoned,
                              struct text *reply, struct text *log)
{
    /* The first may find a running server just as it leaves. */
    enum { ATTEMPTS = 2 };
    int error = EPIPE;
    bool was_running = true;
    for (int i = 0; i < ATTEMPTS && was_running && (error == EPIPE || error == ECONNRESET); i++) {
        long_lock_acquire(&server_lock);
        was_running = knock(-1);
        struct connection connection =
            was_running || start_server(log) ? connect_to_server(log) : (struct connection){0};
        long_lock_release(&server_lock);
        if (!connection.owner)
            return BUILD_FAILED;
        error = exchange(&connection, request, is_abandoned, reply);
        hang_up(&connection);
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

enum build_status client_call(struct text *request, const atomic_bool *is_abandoned,
                              struct text *reply, struct text *log)
{
    OWNED char *folder = getcwd(NULL, 0);
    record_put_string(request, REQUEST_FOLDER, folder ? folder : "/");
    cpu_set_t cores[8]; /* Linux takes up to 8,192 */
    if (!sched_getaffinity(0, sizeof cores, cores))
        record_put(request, REQUEST_CORES, (struct bytes){(const char *)cores, sizeof cores});
    record_put_number(request, REQUEST_TIME_LIMIT_MS, LIMIT_COMPILE_SECONDS * UINT64_C(1000));
    return request->is_broken ? BUILD_NO_MEMORY
                              : call(bytes_of_text(request), is_abandoned, reply, log);
}

/* ---- Cache keys ---- */

/* Size and time stand for the contents: hashing those would cost more than a cache hit saves. */
static void add_file(struct digest *digest, const char *path)
{
    struct stat status;
    if (!path || stat(path, &status))
        return;
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    *digest = digest_add(*digest, facts, sizeof facts);
}

/* Where keys start: a digest of Belay's version and files, Clang, LLVM and the SPIR-V translator.
 * False if they cannot be read. */
static bool identify_compiler(struct digest *identity)
{
    /* The library's index is written anew whenever any part of the library is. */
    static const char *const own_files[] = {"belay-cc", "builtins/index"};
    *identity = digest_add((struct digest){0}, BELAY_VERSION, sizeof BELAY_VERSION);
    for (size_t i = 0; i < COUNT(own_files); i++) {
        OWNED char *path = install_path(own_files[i]);
        if (!path)
            return false;
        add_file(identity, path);
    }
    const char *tools[] = {BELAY_CLANG, BELAY_LLVM_LIBRARY, features_spirv_translator()};
    for (size_t i = 0; i < COUNT(tools); i++)
        add_file(identity, tools[i]);
    return true;
}

struct cache_entry client_cache_entry(const struct text *request, const struct program *program,
                                      const char *suffix)
{
    struct digest key;
    if (request->is_broken || !identify_compiler(&key))
        return (struct cache_entry){0};
    struct digest binary = program ? container_digest(program) : (struct digest){0};
    key = digest_add(key, &binary, sizeof binary);
    return cache_entry_create(digest_add(key, request->bytes, request->length), suffix);
}

struct text client_kernel_request(enum command command, const struct kernel_info *kernel,
                                  const void *variant, size_t variant_bytes)
{
    struct text request = {0};
    record_put_number(&request, REQUEST_COMMAND, command);
    record_put_string(&request, REQUEST_KERNEL, kernel->name);
    record_put(&request, REQUEST_VARIANT, (struct bytes){variant, variant_bytes});
    return request;
}
