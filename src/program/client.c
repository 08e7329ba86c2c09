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
#include "base/fork.h"
#include "base/install.h"
#include "base/spawn.h"
#include "base/ulimit.h"
#include "program/container.h"
#include "program/features.h"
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

/* Gives our end of the socket, or -1. A child that is forked meanwhile would keep the compiler's
 * end open, and we would wait for an answer from a compiler that has gone. */
static int spawn_compiler(const char *path, int errors, pid_t *child, struct text *log)
{
    int ends[2];
    fork_hold_off();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        fork_allow();
        text_printf(log, "error: cannot make a socket for the compiler: %m\n");
        return -1;
    }
    int ours = fd_above_streams(ends[0]), theirs = fd_above_streams(ends[1]);
    const char *argv[] = {path, PROTOCOL_ARGUMENT, NULL};
    int fds[] = {theirs, -1, errors};
    struct spawn_request request = {
        .argv = argv, .fds = fds, .fd_count = COUNT(fds), .has_own_group = true};
    *child = ours < 0 || theirs < 0 ? -1 : spawn_start(&request);
    int error = errno;
    if (theirs >= 0)
        close(theirs);
    fork_allow();
    if (*child >= 0)
        return ours;
    if (ours >= 0)
        close(ours);
    errno = error;
    text_printf(log, "error: cannot run the compiler, %s: %m\n", path);
    return -1;
}

/* The process that we start hands over to a child of its own and exits. Until then its standard
 * error is ours, which is where the dynamic linker says what is missing. */
static int start_compiler(const char *path, struct text *log)
{
    int errors = fd_from_bytes("belay-cc-errors", "", 0);
    pid_t child;
    int socket = spawn_compiler(path, errors, &child, log);
    if (socket >= 0)
        spawn_wait(child);
    if (errors >= 0) {
        if (lseek(errors, 0, SEEK_SET) == 0)
            file_read_fd(errors, 4096, log);
        close(errors);
    }
    return socket;
}

static struct connection *connection_create(struct text *log)
{
    struct connection *connection = alloc_zeroed(sizeof *connection);
    char *path = install_path("belay-cc");
    if (!connection || !path)
        text_puts(log, "error: cannot run the compiler: lib/belay is missing, or the process is "
                       "out of memory\n");
    int socket = connection && path ? start_compiler(path, log) : -1;
    free(path);
    struct stat status;
    if (socket < 0 || fstat(socket, &status)) {
        free(connection);
        return NULL;
    }
    *connection = (struct connection){socket, status.st_ino, getpid()};
    return connection;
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
        char *path = install_path(own_files[i]);
        if (!path)
            return false;
        add_file(identity, path);
        free(path);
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
