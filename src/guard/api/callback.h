/* The application's callbacks. Each is wrapped, so that the calls it makes are guarded, and so that
 * the guard knows what the host has learnt and what may yet happen. */
#ifndef BELAY_GUARD_API_CALLBACK_H
#define BELAY_GUARD_API_CALLBACK_H

#include "guard/objects/listener.h"
#include "guard/order/command.h"

/* Each replaces the call's function and its data, unless the function is NULL. */
void callback_wrap_event(struct call *call, struct guarded_event *event, event_callback *function,
                         void **data);
void callback_wrap_context_notify(struct call *call, error_callback *function, void **data);
void callback_wrap_build(struct call *call, program_callback *function, void **data);
void callback_wrap_svm_free(struct call *call, svm_free_callback *function, void **data);
/* For a memory object, a context or a program, whose destructors differ only in the handle's type.
 */
#define CALLBACK_WRAP_DESTRUCTOR(call, function, data)                                             \
    ((function) =                                                                                  \
         (__typeof__(function))callback_wrap_destructor(call, (any_function)(function), data))
any_function callback_wrap_destructor(struct call *call, any_function function, void **data);
/* Its one argument is the driver's copy of the application's, so it cannot be wrapped. */
void callback_note_native_kernel(native_kernel function);

/* At the end of a call that wrapped one. */
void callback_close(struct call *call);

/* Whether some callback is running, or could start with no help from the application. */
bool callback_may_run(void);

#endif
