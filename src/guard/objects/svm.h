/* Shared virtual memory: allocations of the driver's that the host refers to by address. */
#ifndef BELAY_GUARD_OBJECTS_SVM_H
#define BELAY_GUARD_OBJECTS_SVM_H

#include "guard/call.h"
#include "guard/intervals.h"

struct guarded_svm {
    struct interval place; /* while it is live */
    unsigned holds;
    uintptr_t start;
    size_t size_bytes;
    const struct callsite *created, *released;
    bool is_freed;
    cl_context context;
    struct record *owner; /* the context's record, held; or NULL */
    const cl_icd_dispatch *driver;
};

/* The live allocation that `address` points into, or NULL. The second holds it for the caller. */
struct guarded_svm *svm_find(uintptr_t address);
struct guarded_svm *svm_hold_at(uintptr_t address);
/* The live allocation that comes next in memory: the first, after NULL. */
const struct guarded_svm *svm_next(const struct guarded_svm *block);
void svm_drop(struct guarded_svm *block);
/* The latest allocation at `start` that was freed, if it is still remembered; or NULL. */
const struct guarded_svm *svm_find_freed(uintptr_t start);

void svm_note_allocation(struct call *call, void *pointer, size_t size_bytes);
/* With a callback, the pointers are the application's to free and need not be SVM at all. */
void svm_check_frees(struct call *call, size_t count, void **pointers, svm_free_callback callback);
void svm_note_frees(size_t count, void **pointers, svm_free_callback callback);

#endif
