#include "report/debugger.h"

#include <dlfcn.h>
#include <string.h>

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

static Dl_info file_at(const void *address)
{
    Dl_info file;
    return dladdr(address, &file) ? file : (Dl_info){.dli_fname = ""};
}

void debugger_stop_in_caller(void)
{
    void *frames[DEEPEST_FRAME];
    size_t count = unwind_return_addresses(frames, COUNT(frames));
    const void *own = file_at((const void *)debugger_stop_in_caller).dli_fbase;
    bool has_entered = false;
    for (size_t i = 0; i < count; i++) {
        Dl_info file = file_at(frames[i]);
        const char *name = basename(file.dli_fname);
        has_entered |= file.dli_fbase == own;
        if (has_entered && file.dli_fbase != own && strstr(name, "libOpenCL") != name &&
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
    while (i < count && file_at(frames[i]).dli_fbase != file_at(code).dli_fbase)
        i++;
    const void *own = file_at((const void *)debugger_stop_in_kernel).dli_fbase;
    bool is_entry_point = i + 1 < count && file_at(frames[i + 1]).dli_fbase == own;
    belay_stop_for_debugger(i < count ? (uintptr_t)frames[i] : 0, i < count && !is_entry_point);
}
