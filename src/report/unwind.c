#include "report/unwind.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <execinfo.h>
#include <libunwind.h>
#include <pthread.h>

#include "base/fork.h"
#include "base/macros.h"
#include "report/lazy.h"

#define UNWIND_FUNCTIONS(X)                                                                        \
    X(unw_backtrace)                                                                               \
    X(unw_tdep_getcontext)                                                                         \
    X(unw_init_local)                                                                              \
    X(unw_step)                                                                                    \
    X(unw_get_reg)                                                                                 \
    X(unw_is_signal_frame)

enum { DEEPEST_SEARCH = 256 };

static struct {
    UNWIND_FUNCTIONS(LAZY_MEMBER)
} unwinder;
static bool is_loaded;

static void load(void)
{
    static const char *const names[] = {UNWIND_FUNCTIONS(LAZY_NAME)};
    is_loaded =
        lazy_load("libunwind.so.8", names, COUNT(names), &unwinder, "findings will have no stacks");
    /* libunwind's quick way frees its cache so late in a thread's exit that ThreadSanitizer has
     * forgotten the thread, and crashes. */
    if (dlsym(RTLD_DEFAULT, "__tsan_init"))
        unwinder.unw_backtrace = backtrace;
}

static bool has_unwinder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded;
}

size_t unwind_return_addresses(void **addresses, size_t capacity)
{
    if (!has_unwinder())
        return 0;
    fork_hold_off(); /* libunwind takes locks of its own, and the dynamic linker's */
    int count = unwinder.unw_backtrace(addresses, (int)capacity);
    fork_allow();
    return count > 0 ? (size_t)count : 0;
}

static uintptr_t read_register(unw_cursor_t *cursor, unw_regnum_t number)
{
    unw_word_t value;
    return unwinder.unw_get_reg(cursor, number, &value) ? 0 : value;
}

bool unwind_find_frame(uintptr_t address, struct live_frame *frame)
{
    unw_context_t context;
    unw_cursor_t cursor;
    if (!has_unwinder() || unwinder.unw_tdep_getcontext(&context) ||
        unwinder.unw_init_local(&cursor, &context))
        return false;
    for (int depth = 0; depth < DEEPEST_SEARCH; depth++) {
        frame->return_address = read_register(&cursor, UNW_REG_IP);
        frame->sp = read_register(&cursor, UNW_REG_SP);
        frame->bp = read_register(&cursor, UNW_X86_64_RBP);
        frame->bx = read_register(&cursor, UNW_X86_64_RBX);
        /* Past code that was made at run time, the unwinder can only guess. */
        struct dl_find_object file;
        if (_dl_find_object((void *)frame->return_address, &file) ||
            unwinder.unw_step(&cursor) <= 0 || unwinder.unw_is_signal_frame(&cursor) > 0)
            return false;
        frame->end = read_register(&cursor, UNW_REG_SP);
        if (frame->sp <= address && address < frame->end)
            return true;
    }
    return false;
}
