/* Counts the outcomes of each call of the API table, so that none can be left out. */
#include <stdio.h>
#include <string.h>

#include "api.h"
#include "report/refusal.h"
#include "runtime/runtime.h"
#include "support/check.h"

bool is_guarded;
cl_platform_id platform;

static struct api driver;
/* A call that a callback makes leaves the reason of the call around it alone. */
static _Thread_local unsigned depth;
static struct tally {
    const char *name;
    bool is_offered;
    atomic_uint successes, refusals, unexplained;
} tallies[API_COUNT];

static bool has_part(const char *name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

static void note(struct tally *tally, bool has_succeeded)
{
    atomic_fetch_add_explicit(has_succeeded ? &tally->successes : &tally->refusals, 1,
                              memory_order_relaxed);
    if (--depth)
        return;
    /* Not to know an extension's function is an answer. */
    if (!has_succeeded && !is_guarded && !refusal_take() && !strstr(tally->name, "FunctionAddress"))
        tally->unexplained++;
}

#define COUNT_return(name, result_type, arguments)                                                 \
    result_type outcome = driver.name arguments;                                                   \
    note(&tallies[API_##name], _Generic(outcome, cl_int: !outcome, default: !!outcome));           \
    return outcome
#define COUNT_(name, result_type, arguments)                                                       \
    driver.name arguments;                                                                         \
    note(&tallies[API_##name], true)
#define X(name, result_type, returns, parameters, arguments)                                       \
    static result_type counted_##name parameters                                                   \
    {                                                                                              \
        if (!depth++)                                                                              \
            refusal_take();                                                                        \
        COUNT_##returns(name, result_type, arguments);                                             \
    }
API_DISPATCHED_CALLS(X)
API_EXTENSION_CALLS(X)
#undef X

#define X(name, result_type, returns, parameters, arguments) .name = counted_##name,
const struct api api = {API_DISPATCHED_CALLS(X) API_EXTENSION_CALLS(X)};
#undef X

void calls_open(void)
{
    /* Not by way of the loader, which would read through a garbage handle. */
    assert_false(is_guarded && clGetPlatformIDs(1, &platform, NULL));
    const cl_icd_dispatch *table =
        platform ? *(const cl_icd_dispatch **)platform : runtime_dispatch();
    assert_int_equal(table->clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
#define X(call, result_type, returns, parameters, arguments)                                       \
    driver.call = (__typeof__(driver.call))ADDRESS(call);                                          \
    tallies[API_##call] = (struct tally){#call, .is_offered = IS_OFFERED(call)};
#define ADDRESS(call) table->call
#define IS_OFFERED(call) true
    API_DISPATCHED_CALLS(X)
#undef ADDRESS
#undef IS_OFFERED
#define ADDRESS(call) table->clGetExtensionFunctionAddressForPlatform(platform, #call)
#define IS_OFFERED(call) !!driver.call
    API_EXTENSION_CALLS(X)
#undef X
}

const char *calls_find_untried(void)
{
    /* The device lacks these features, so it must refuse their calls. */
    static const char *const absent[] = {"GL",
                                         "Pipe",
                                         "BuiltInKernels",
                                         "SubDevicesEXT",
                                         "DefaultDeviceCommandQueue",
                                         "ProgramReleaseCallback"};
    static const char *const infallible[] = {"clSVMFree", "clUnloadCompiler"};
    for (const struct tally *tally = tallies; tally < tallies + API_COUNT; tally++) {
        bool has_passed = tally->successes || has_part(tally->name, absent, COUNT(absent));
        bool has_failed = tally->refusals || has_part(tally->name, infallible, COUNT(infallible));
        if (tally->is_offered && !(has_passed && has_failed))
            return tally->name;
    }
    return NULL;
}

const char *calls_find_unexplained(void)
{
    for (const struct tally *tally = tallies; tally < tallies + API_COUNT; tally++)
        if (tally->unexplained)
            return tally->name;
    return NULL;
}

void calls_print_total(void)
{
    unsigned long offered = 0, made = 0, successes = 0, refusals = 0;
    for (const struct tally *tally = tallies; tally < tallies + API_COUNT; tally++) {
        offered += tally->is_offered;
        made += tally->successes || tally->refusals;
        successes += tally->successes;
        refusals += tally->refusals;
    }
    print_message("%lu of the driver's %lu calls were made: %lu succeeded, %lu were refused\n",
                  made, offered, successes, refusals);
}
