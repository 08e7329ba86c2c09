#include "report/unwind.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <libunwind.h>
#include <pthread.h>

#include "base/fork.h"
#include "base/loaded.h"
#include "base/macros.h"
#include "base/processor.h"
#include "report/lazy.h"

#define UNWIND_FUNCTIONS(X)                                                                        \
    X(unw_backtrace)                                                                               \
    X(unw_tdep_getcontext)                                                                         \
    X(unw_init_local)                                                                              \
    X(unw_step)                                                                                    \
    X(unw_get_reg)                                                                                 \
    X(unw_get_proc_info)                                                                           \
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

enum step { STEP_TAKEN, STEP_AT_ROOT, STEP_LOST };

/* Describes the cursor's frame, and moves to its caller on the same stack. */
static enum step step_out(unw_cursor_t *cursor, struct live_frame *frame)
{
    frame->return_address = read_register(cursor, UNW_REG_IP);
    frame->sp = read_register(cursor, UNW_REG_SP);
    frame->bp = read_register(cursor, REGISTER_FRAME_POINTER);
    frame->bx = read_register(cursor, REGISTER_BASE_POINTER);
    /* Past code with no unwind table, the unwinder can only guess. It then describes a function of
     * one byte. */
    unw_proc_info_t function;
    if (!loaded_file_at((void *)frame->return_address) ||
        unwinder.unw_get_proc_info(cursor, &function) || function.end_ip - function.start_ip <= 1)
        return STEP_LOST;
    int status = unwinder.unw_step(cursor);
    if (status <= 0)
        return status ? STEP_LOST : STEP_AT_ROOT;
    frame->end = read_register(cursor, UNW_REG_SP);
    return frame->end > frame->sp && unwinder.unw_is_signal_frame(cursor) <= 0 ? STEP_TAKEN
                                                                               : STEP_LOST;
}

bool unwind_find_frame(uintptr_t address, struct live_frame *frame)
{
    unw_context_t context;
    unw_cursor_t cursor;
    if (!has_unwinder() || unwinder.unw_tdep_getcontext(&context) ||
        unwinder.unw_init_local(&cursor, &context))
        return false;
    for (int depth = 0; depth < DEEPEST_SEARCH && step_out(&cursor, frame) == STEP_TAKEN; depth++)
        if (frame->sp <= address && address < frame->end)
            return true;
    return false;
}

size_t unwind_list_frames(struct live_frame *frames, size_t capacity)
{
    unw_context_t context;
    unw_cursor_t cursor;
    size_t count = 0;
    if (!has_unwinder() || unwinder.unw_tdep_getcontext(&context) ||
        unwinder.unw_init_local(&cursor, &context))
        return 0;
    fork_hold_off();
    for (int depth = 0; depth < DEEPEST_SEARCH && count < capacity; depth++) {
        struct live_frame *frame = &frames[count];
        for (int i = 0; i < REGISTER_COUNT; i++)
            frame->registers[i] = REGISTERS_PRESERVED >> i & 1 ? read_register(&cursor, i) : 0;
        if (step_out(&cursor, frame) != STEP_TAKEN)
            break;
        count += loaded_file_at((void *)frame->return_address) != loaded_file_at(&unwinder);
    }
    fork_allow();
    return count;
}

/* A thread's root calls __libc_start_main() or start_thread(). A coroutine's, even where it has an
 * unwind table, calls the program's own code. */
bool unwind_is_on_thread_stack(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    if (!has_unwinder() || unwinder.unw_tdep_getcontext(&context) ||
        unwinder.unw_init_local(&cursor, &context))
        return false;
    struct live_frame frame;
    uintptr_t below_root = 0;
    enum step step = STEP_TAKEN;
    for (int depth = 0; depth < DEEPEST_SEARCH && (step = step_out(&cursor, &frame)) == STEP_TAKEN;
         depth++)
        below_root = frame.return_address;
    return step == STEP_AT_ROOT &&
           loaded_file_at((void *)below_root) == loaded_file_at(gnu_get_libc_version());
}
