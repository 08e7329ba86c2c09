/* Calling belay-cc. Starting it costs as much as a small compilation, so it stays for a moment
 * after each answer, and serves any number of requests at once. It is not the application's child
 * meanwhile. */
#ifndef BELAY_PROGRAM_CLIENT_H
#define BELAY_PROGRAM_CLIENT_H

#include <stdatomic.h>

#include "program/cache.h"
#include "program/program.h"
#include "program/protocol.h"

/* Sends `request`, after adding the working folder, this thread's cores and the time limit to it,
 * and fills the empty `reply`. BUILD_OK only if that says REPLY_IS_OK. Appends the compiler's
 * diagnostics, or the reason why it gave none, to `log`. Any thread may call it. Unless
 * `is_abandoned` is NULL, another may set that to stop the compiler and make the call fail. */
enum build_status client_call(struct text *request, const atomic_bool *is_abandoned,
                              struct text *reply, struct text *log);

/* Whether belay-cc runs, in which case it stays for a moment more. While it starts it is a child,
 * which the application's wait() could meet. So it should start during one of the application's
 * calls, and not when a thread of Belay's comes to need it. */
bool client_keep_running(bool may_start);

/* Starts a request about one variant of a kernel. The program's binary is still to be added. */
struct text client_kernel_request(enum command command, const struct kernel_info *kernel,
                                  const void *variant, size_t variant_bytes);

/* Where the cache keeps this compiler's answer to `request` about `program`, which may be NULL. The
 * program counts by its checksum, so that a large one is not read again for each of its kernels. */
struct cache_entry client_cache_entry(const struct text *request, const struct program *program,
                                      const char *suffix);

#endif
