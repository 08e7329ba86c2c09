/* How a way in hands calls to the guard. */
#ifndef BELAY_GUARD_API_GUARD_H
#define BELAY_GUARD_API_GUARD_H

#include "base/cancel.h"
#include "guard/call.h"

#define GUARD_AFTER_COMMA(...) __VA_OPT__(, ) __VA_ARGS__

/* Defines `function`, which guards the call `name` on its way to `next`. A call that is already
 * being guarded further up passes straight to `onward`. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition
#define GUARD_ENTRY(function, route, next, onward, name, result, return_, parameters, arguments)   \
    static result function parameters                                                              \
    {                                                                                              \
        CANCEL_DEFER_IN_SCOPE();                                                                   \
        struct call call;                                                                          \
        return_ call_begin(&call, route, API_##name, __builtin_return_address(0))                  \
            ? guard_##name(&call, next GUARD_AFTER_COMMA arguments)                                \
            : (onward)arguments;                                                                   \
    }

// NOLINTEND(bugprone-macro-parentheses)

#endif
