#include "report/debugger.h"

#include <string.h>

#include "base/loaded.h"
#include "base/macros.h"
#include "base/processor.h"
#include "report/unwind.h"

enum { DEEPEST_FRAME = 48 };

EXPORTED __attribute__((noinline)) void belay_stop_for_debugger(uintptr_t address,
                                                                bool wants_caller)
{
    __asm__ volatile(""
                     :
                     : IN_FIRST_ARGUMENT(address), IN_SECOND_ARGUMENT((uintptr_t)wants_caller)
                     : "memory");
}

void debugger_stop_in_caller(void)
{
    void *frames[DEEPEST_FRAME];
    size_t count = unwind_return_addresses(frames, COUNT(frames));
    const void *own = loaded_file_at((const void *)debugger_stop_in_caller);
    bool has_entered = false;
    for (size_t i = 0; i < count; i++) {
        const struct link_map *file = loaded_file_at(frames[i]);
        const char *name = file ? basename(file->l_name) : "";
        has_entered |= file == own;
        if (has_entered && file != own && strstr(name, "libOpenCL") != name &&
            strstr(name, "libc.so") != name) {
            belay_stop_for_debugger((uintptr_t)frames[i], false);
            return;
        }
    }
    belay_stop_for_debugger(0, false);
}

/* A kernel mostly calls the host through a helper that saves vector registers. libunwind cannot get
 * past that, but the debugger can. */
void debugger_stop_in_kernel(const void *code)
{
    void *frames[DEEPEST_FRAME];
    size_t count = unwind_return_addresses(frames, COUNT(frames)), i = 0;
    while (i < count && loaded_file_at(frames[i]) != loaded_file_at(code))
        i++;
    const void *own = loaded_file_at((const void *)debugger_stop_in_kernel);
    bool is_entry_point = i + 1 < count && loaded_file_at(frames[i + 1]) == own;
    belay_stop_for_debugger(i < count ? (uintptr_t)frames[i] : 0, i < count && !is_entry_point);
}
