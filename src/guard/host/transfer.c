#include "guard/host/transfer.h"

#include "guard/draft.h"
#include "guard/host/region.h"
#include "guard/objects/queue.h"
#include "guard/probe.h"

enum pin_owner transfer_owner_of(uintptr_t address)
{
    struct region svm;
    if (region_find_svm(address, &svm))
        return PIN_OF_SVM;
    return region_is_drivers_memory(address) ? PIN_OF_DRIVER : PIN_OF_PROGRAM;
}

struct pin *transfer_pin(struct call *call, struct box box, enum pin_use use)
{
    struct guarded_command *command = call->command;
    enum pin_owner owner = transfer_owner_of(box.offset);
    bool is_svm = owner == PIN_OF_SVM, is_checking_races = guard_is_checking(KIND_HOST_RACE);
    if (!guard.hooks && !is_svm && !guard.follows_custody)
        return NULL;
    struct pin *pin =
        pin_create(call, box, use, owner,
                   is_checking_races && use == PIN_SOURCE && !is_svm && !command->is_blocking);
    if (pin) {
        pin->next_of_command = command->pins;
        command->pins = pin;
    }
    return pin;
}

void transfer_use_host(struct call *call, const char *name, const void *pointer, struct box box,
                       enum pointer_use use)
{
    size_t extent = box_extent(box);
    if (!pointer && extent)
        pointer_refuse_null(call, name);
    if (!pointer || !extent)
        return;
    bool is_sound = pointer_check_box(call, name, pointer, box, use);
    box.offset = saturating_add((uintptr_t)pointer, box.offset);
    if (is_sound)
        transfer_pin(call, box, use == POINTER_WRITE ? PIN_DESTINATION : PIN_SOURCE);
}

/* An allocator that the guard does not know may give addresses that only a device can use. */
static bool may_be_on_device(const struct call *call, const void *pointer)
{
    return pointer && guard.may_miss_objects && call->route->is_vendor &&
           !probe_accessible_bytes((uintptr_t)pointer, 1, false) &&
           transfer_owner_of((uintptr_t)pointer) != PIN_OF_SVM;
}

void transfer_use_shared(struct call *call, const char *name, const void *pointer,
                         size_t size_bytes, enum pointer_use use)
{
    if (!may_be_on_device(call, pointer))
        transfer_use_host(call, name, pointer, box_of_range(0, size_bytes), use);
}

void transfer_check_shared(struct call *call, const char *name, const void *pointer,
                           size_t size_bytes)
{
    if (!may_be_on_device(call, pointer))
        pointer_check(call, name, pointer, size_bytes, 1, POINTER_READ);
}

static void report_change(const struct pin *pin)
{
    struct draft *draft =
        draft_open(KIND_HOST_RACE, SEVERITY_ERROR, pin->site,
                   "the source of a non-blocking %s changed before it had finished", pin->user);
    draft_label(draft, "enqueued");
    draft_add(draft,
              "its %zu bytes are not what they were at the call, so the device may have "
              "got the old ones, the new ones or a mixture",
              box_extent(pin->box));
    draft_hint(draft,
               "wait for the command's event before reusing the memory, or make it blocking");
    draft_relate(draft, callsite_current(), "first known to have finished");
}

void transfer_unpin_all(struct pin **pins, bool has_finished)
{
    for (struct pin *pin; (pin = *pins);) {
        *pins = pin->next_of_command;
        if (has_finished && !guard.may_miss_order && pin_has_changed(pin))
            report_change(pin);
        pin_destroy(pin);
    }
}
