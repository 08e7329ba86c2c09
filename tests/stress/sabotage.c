/* Preloaded, makes one thing go wrong in a process, chosen by its place in a count from 1:
 *
 *     CUT_SHORT_AT   kills the process halfway through that write to its cache
 *     FAIL_AT        fails that request of the driver's for memory, and says so */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

void *__libc_calloc(size_t count, size_t size_bytes);
void *__libc_realloc(void *block, size_t size_bytes);
void *__libc_memalign(size_t alignment, size_t size_bytes);

static bool is_turn(const char *variable, atomic_long *count)
{
    const char *wanted = getenv(variable);
    return wanted && ++*count == strtol(wanted, NULL, 10);
}

static bool should_fail(void *caller)
{
    static atomic_long count;
    struct dl_find_object object;
    if (_dl_find_object(caller, &object) || !strstr(object.dlfo_link_map->l_name, "/libbelay.so") ||
        !is_turn("FAIL_AT", &count))
        return false;
    syscall(SYS_write, STDOUT_FILENO, "sabotaged\n", strlen("sabotaged\n"));
    errno = ENOMEM;
    return true;
}
#define FAILS should_fail(__builtin_return_address(0))

/* The C library's names for these parameters are reserved.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *calloc(size_t count, size_t size_bytes)
{
    return FAILS ? NULL : __libc_calloc(count, size_bytes);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size_bytes)
{
    return FAILS || __builtin_mul_overflow(count, size_bytes, &size_bytes)
               ? NULL
               : __libc_realloc(block, size_bytes);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size_bytes)
{
    return FAILS || !(*block = __libc_memalign(alignment, size_bytes)) ? ENOMEM : 0;
}

EXPORTED void *mmap(void *at, size_t size_bytes, int access, int flags, int fd, off_t offset)
{
    return FAILS ? MAP_FAILED
                 : (void *)syscall(SYS_mmap, at, size_bytes, access, flags, fd, offset);
}

EXPORTED ssize_t write(int fd, const void *data, size_t size_bytes)
{
    static atomic_long count;
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const char *cache = getenv("XDG_CACHE_HOME");
    if (cache && readlink(link, path, sizeof path - 1) > 0 && strstr(path, cache) &&
        is_turn("CUT_SHORT_AT", &count)) {
        syscall(SYS_write, fd, data, size_bytes / 2);
        raise(SIGKILL);
    }
    return syscall(SYS_write, fd, data, size_bytes);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
