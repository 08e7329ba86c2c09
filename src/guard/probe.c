#include "guard/probe.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/box.h"
#include "base/fork.h"
#include "base/macros.h"
#include "base/signals.h"
#include "launch/stretches.h"

/* A futex costs a system call for each page, populating costs less for each page, and reading the
 * list of mappings costs much but the same for any size. */
enum { MOST_FUTEX_BYTES = 2 * PAGE_BYTES, MOST_POPULATED_BYTES = 8 << 20 };

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(PAGE_BYTES - 1);
}

/* Neither operation wakes anything or changes the word: one adds 0 atomically, one compares. */
static bool is_page_accessible(uintptr_t address, bool is_write)
{
    uint32_t unused = 0, *word = (uint32_t *)(address & ~(uintptr_t)3);
    long result = is_write ? syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                                     FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7ab))
                           : syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused, 0);
    return result >= 0 || errno != EFAULT;
}

static uintptr_t end_by_pages(uintptr_t start, uintptr_t end, bool is_write)
{
    while (start < end && is_page_accessible(start, is_write))
        start = page_of(start) + PAGE_BYTES;
    return start;
}

/* A mapping may reach past the end of its file, where any access is a bus error. */
static uintptr_t end_of_file_data(uintptr_t start, uintptr_t end)
{
    return is_page_accessible(end - 1, false) ? end : end_by_pages(start, end, false);
}

static uintptr_t end_by_mappings(uintptr_t start, uintptr_t end, bool is_write)
{
    FILE *list = fopen("/proc/self/maps", "re");
    if (!list)
        return end_by_pages(start, end, is_write);
    char *line = NULL, *rest;
    for (size_t capacity = 0; start < end && getline(&line, &capacity, list) > 0;) {
        uintptr_t low = strtoumax(line, &rest, 16), high = strtoumax(rest + 1, &rest, 16);
        if (high <= start)
            continue;
        if (low > start || rest[1 + is_write] == '-')
            break;
        uintptr_t wanted = MIN(high, end);
        if ((start = end_of_file_data(start, wanted)) < wanted)
            break;
    }
    free(line);
    fclose(list);
    /* The list can leave a mapping out while other threads change it, so the pages decide. */
    return end_by_pages(start, end, is_write);
}

size_t probe_accessible_bytes(uintptr_t start, size_t size_bytes, bool is_write)
{
    ERRNO_KEEP_IN_SCOPE();
    uintptr_t end = saturating_add(start, size_bytes), reached = end;
    if (size_bytes <= MOST_FUTEX_BYTES)
        reached = end_by_pages(start, end, is_write);
    else if (size_bytes > MOST_POPULATED_BYTES ||
             madvise((void *)page_of(start), end - page_of(start),
                     is_write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ))
        reached = end_by_mappings(start, end, is_write);
    return MIN(reached, end) - start;
}

static struct long_lock hiding_lock;
static struct stretches hidden;

void probe_hide(uintptr_t start, size_t size_bytes, bool is_hidden)
{
    long_lock_acquire(&hiding_lock);
    (is_hidden ? stretches_add : stretches_remove)(&hidden, start, start + size_bytes);
    long_lock_release(&hiding_lock);
}

bool probe_read(uintptr_t start, void *out, size_t size_bytes)
{
    ERRNO_KEEP_IN_SCOPE();
    /* Not by the C library's function, in which a sanitizer would judge the program's memory. */
    struct iovec to = {out, size_bytes}, from = {(void *)start, size_bytes};
    long_lock_acquire(&hiding_lock);
    bool is_read =
        !stretches_overlap(&hidden, start, saturating_add(start, size_bytes)) &&
        syscall(SYS_process_vm_readv, getpid(), &to, 1UL, &from, 1UL, 0UL) == (long)size_bytes;
    long_lock_release(&hiding_lock);
    if (!is_read)
        memset(out, 0, size_bytes);
    return is_read;
}

bool probe_is_mapped(uintptr_t address)
{
    return !msync((void *)page_of(address), PAGE_BYTES, MS_ASYNC);
}

/* One that takes arithmetic faults too is there to report crashes, as those of the sanitizers, of
 * Python, of Java and of LLVM are. */
static bool has_page_handler(void)
{
    struct sigaction pages, arithmetic;
    return !sigaction(SIGSEGV, NULL, &pages) && !sigaction(SIGFPE, NULL, &arithmetic) &&
           signal_has_handler(&pages) && pages.sa_handler != arithmetic.sa_handler;
}

/* An unprivileged userfaultfd hears only of the program's own accesses, and not of a probe. */
static bool has_userfaultfd(uintptr_t address)
{
    FILE *list = fopen("/proc/self/smaps", "re");
    if (!list)
        return false;
    char *line = NULL, *rest;
    bool is_inside = false, is_found = false;
    for (size_t capacity = 0; getline(&line, &capacity, list) > 0;) {
        uintptr_t low = strtoumax(line, &rest, 16);
        if (*rest == '-' && low > address)
            break;
        if (*rest == '-')
            is_inside = address < strtoumax(rest + 1, NULL, 16);
        else if (is_inside && !strncmp(line, "VmFlags:", strlen("VmFlags:")))
            is_found = strstr(line, " um ") || strstr(line, " uw ") || strstr(line, " ui ");
    }
    free(line);
    fclose(list);
    return is_found;
}

bool probe_may_open(uintptr_t start, size_t size_bytes)
{
    ERRNO_KEEP_IN_SCOPE();
    size_t span_bytes = saturating_add(start, size_bytes) - page_of(start);
    return span_bytes < PTRDIFF_MAX && !syscall(SYS_msync, page_of(start), span_bytes, MS_ASYNC) &&
           (has_page_handler() || has_userfaultfd(start));
}
