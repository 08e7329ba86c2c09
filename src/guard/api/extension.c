#include "guard/api/extension.h"

#include <string.h>

#include "guard/api/guard.h"

/* A function pointer cannot carry data, so each call has a wrapper for each of a few drivers. */
enum { SEATS = 4 };

static struct seat {
    void *function;
    const struct route *route;
} seats[API_COUNT][SEATS];

#define SEAT(number, name, ...)                                                                    \
    GUARD_ENTRY(seat_##number##_##name, seats[API_##name][number].route,                           \
                (api_##name)seats[API_##name][number].function, name, __VA_ARGS__)
#define DEFINE_WRAPPERS(...)                                                                       \
    SEAT(0, __VA_ARGS__) SEAT(1, __VA_ARGS__) SEAT(2, __VA_ARGS__) SEAT(3, __VA_ARGS__)
API_EXTENSION_CALLS(DEFINE_WRAPPERS)

#define LIST_WRAPPERS(name, ...)                                                                   \
    [API_##name] = {(void *)seat_0_##name, (void *)seat_1_##name, (void *)seat_2_##name,           \
                    (void *)seat_3_##name},
static void *const wrappers[API_COUNT][SEATS] = {API_EXTENSION_CALLS(LIST_WRAPPERS)};

static void *find_wrapper(const struct route *route, size_t id, void *function)
{
    if (api_calls[id].slot != API_NO_SLOT)
        return ((void *const *)route->front)[api_calls[id].slot / sizeof function];
    for (size_t i = 0; i < SEATS; i++) {
        if (!seats[id][i].function)
            seats[id][i] = (struct seat){function, route};
        if (seats[id][i].function == function)
            return wrappers[id][i];
    }
    return NULL;
}

bool extension_try_wrapping(const struct route *route, const char *name, void **function)
{
    for (size_t id = 0; id < API_COUNT; id++) {
        void *wrapper =
            strcmp(api_calls[id].name, name) ? NULL : find_wrapper(route, id, *function);
        if (wrapper) {
            *function = wrapper;
            return true;
        }
    }
    return false;
}

/* Only its name says what an unknown function does. One that is no query may do anything. */
static void note_unknown(const char *name)
{
    if (text_has_prefix(name, "clGet") || text_has_prefix(name, "clIcd"))
        return;
    if (strstr(name, "Arg"))
        guard.may_miss_arguments = true;
    if (!text_has_prefix(name, "clSetKernel"))
        guard.may_miss_objects = guard.may_miss_order = true;
}

void extension_wrap(struct call *call, const char *name, void **function)
{
    if (!name || !*function)
        return;
    bool is_known = extension_try_wrapping(call->route, name, function);
    if (!is_known)
        note_unknown(name);
    /* A checked kernel can be given a pointer as the original was, but not a device's address. */
    if (text_has_prefix(name, "clSetKernel") &&
        (!is_known || !strcmp(name, "clSetKernelArgDevicePointerEXT")))
        guard.may_miss_values = true;
}
