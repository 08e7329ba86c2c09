/* How a way in hands calls to the guard, and the steps that every generated wrapper takes. */
#ifndef BELAY_GUARD_API_GUARD_H
#define BELAY_GUARD_API_GUARD_H

#include "base/cancel.h"
#include "guard/call.h"

/* Needs no lock. */
struct route guard_make_route(const cl_icd_dispatch *front, const cl_icd_dispatch *driver,
                              bool is_vendor);

/* The first takes the lock and the second drops it. False if the call is not to be guarded. */
bool call_begin(struct call *call, const struct route *route, enum api_id id, void *return_address);
void call_end(struct call *call);

/* Has the driver's error code come to the guard, which passes it on at the end. */
void call_take_errcode(struct call *call, cl_int **errcode_ret);

/* Around the call itself, which runs without the lock. False if it must not be made. */
bool call_descend(struct call *call, bool is_provided);
void call_ascend(struct call *call);

#define GUARD_AFTER_COMMA(...) __VA_OPT__(, ) __VA_ARGS__

/* Defines `function`, which guards the call `name` on its way to `next`. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition
#define GUARD_ENTRY(function, route, next, name, result, return_, parameters, arguments)           \
    static result function parameters                                                              \
    {                                                                                              \
        CANCEL_DEFER_IN_SCOPE();                                                                   \
        struct call call;                                                                          \
        return_ call_begin(&call, route, API_##name, __builtin_return_address(0))                  \
            ? guard_##name(&call, next GUARD_AFTER_COMMA arguments)                                \
            : (next)arguments;                                                                     \
    }

// NOLINTEND(bugprone-macro-parentheses)

#endif
