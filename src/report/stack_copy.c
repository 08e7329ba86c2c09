#include "report/stack_copy.h"

#include <string.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/stack.h"
#include "report/module.h"

enum { WALK_STACK_BYTES = 1 << 20 };

struct copy_walk {
    const struct stack_copy *copy;
    void *frames[CALLSITE_MAX_FRAMES];
    size_t count;
};

static pid_t next_thread(Dwfl *files, void *walk, void **thread)
{
    (void)files;
    if (*thread)
        return 0;
    *thread = walk;
    return getpid();
}

static bool read_word(Dwfl *files, Dwarf_Addr address, Dwarf_Word *word, void *walk)
{
    (void)files;
    const struct stack_copy *copy = ((struct copy_walk *)walk)->copy;
    uint64_t offset = address - copy->registers.stack_pointer;
    if (offset > copy->size_bytes || copy->size_bytes - offset < sizeof *word)
        return false;
    memcpy(word, copy->bytes + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *walk)
{
    const struct sampled_registers *registers = &((struct copy_walk *)walk)->copy->registers;
    libdw.dwfl_thread_state_register_pc(thread, registers->program_counter);
    return libdw.dwfl_thread_state_registers(thread, REGISTER_BASE_POINTER, 1,
                                             &registers->base_pointer) &&
           libdw.dwfl_thread_state_registers(thread, REGISTER_FRAME_POINTER, 1,
                                             &registers->frame_pointer) &&
           libdw.dwfl_thread_state_registers(thread, REGISTER_STACK_POINTER, 1,
                                             &registers->stack_pointer);
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
    struct copy_walk *walk = data;
    Dwarf_Addr address;
    if (!libdw.dwfl_frame_pc(frame, &address, NULL))
        return DWARF_CB_ABORT;
    walk->frames[walk->count++] = (void *)address;
    return walk->count < CALLSITE_MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void walk_frames(void *walk)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_registers};
    Dwfl *files = libdw.dwfl_begin(&module_callbacks);
    if (files && !libdw.dwfl_linux_proc_report(files, getpid()) &&
        !libdw.dwfl_report_end(files, NULL, NULL) &&
        libdw.dwfl_attach_state(files, NULL, getpid(), &callbacks, walk))
        libdw.dwfl_getthread_frames(files, getpid(), add_frame, walk);
    libdw.dwfl_end(files);
}

const struct callsite *stack_copy_walk(const struct stack_copy *copy)
{
    CANCEL_DEFER_IN_SCOPE();
    struct copy_walk walk = {.copy = copy};
    if (module_load_libdw()) {
        module_lock();
        stack_call_with_room(WALK_STACK_BYTES, walk_frames, &walk);
        module_unlock();
    }
    if (!walk.count)
        walk.frames[walk.count++] = (void *)copy->registers.program_counter;
    return callsite_intern(walk.frames, walk.count);
}
