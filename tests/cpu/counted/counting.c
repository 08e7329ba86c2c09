/* The linker gives the workers this file's table of the host's functions in place of the real one.
 */
#include "counting.h"

#include "base/macros.h"
#include "cpu/run.h"

extern abi_host_function *const real_functions[HOST_CALL_COUNT] __asm__("__real_host_functions");
extern abi_host_function *counting_functions[HOST_CALL_COUNT] __asm__("__wrap_host_functions");
abi_host_function *counting_functions[HOST_CALL_COUNT];
EXPORTED struct host_accesses host_accesses;

static void count(struct abi_frame *frame, uint64_t site)
{
    host_accesses.count++;
    host_accesses.last_line = worker_of(frame)->launch->code->sites[site].line;
}

static void judge(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    count(frame, site);
    real_functions[HOST_JUDGE](frame, site, object, lanes);
}

static void transfer(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    count(frame, site);
    real_functions[HOST_TRANSFER](frame, site, object, lanes);
}

__attribute__((constructor)) static void fill_table(void)
{
    for (size_t i = 0; i < HOST_CALL_COUNT; i++)
        counting_functions[i] = real_functions[i];
    counting_functions[HOST_JUDGE] = judge;
    counting_functions[HOST_TRANSFER] = transfer;
}
