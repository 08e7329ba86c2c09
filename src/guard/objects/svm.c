#include "guard/objects/svm.h"

#include "base/alloc.h"
#include "base/box.h"
#include "guard/draft.h"
#include "guard/objects/record.h"

enum { REMEMBERED_FREES = 256 };

static struct intervals live_blocks;
static struct guarded_svm *freed_blocks[REMEMBERED_FREES];
static size_t freed_count;

static struct guarded_svm *find_live(uintptr_t start, size_t size_bytes)
{
    struct interval *node =
        intervals_find(&live_blocks, start, saturating_add(start, size_bytes), NULL);
    return node ? INTERVAL_ITEM(node, struct guarded_svm, place) : NULL;
}

struct guarded_svm *svm_find(uintptr_t address)
{
    return find_live(address, 1);
}

struct guarded_svm *svm_hold_at(uintptr_t address)
{
    struct guarded_svm *block = svm_find(address);
    if (block)
        block->holds++;
    return block;
}

const struct guarded_svm *svm_next(const struct guarded_svm *block)
{
    struct interval *node =
        intervals_find(&live_blocks, 0, UINTPTR_MAX, block ? &block->place : NULL);
    return node ? INTERVAL_ITEM(node, struct guarded_svm, place) : NULL;
}

void svm_drop(struct guarded_svm *block)
{
    if (block && !--block->holds)
        free(block);
}

static void mark_freed(struct guarded_svm *block, const struct callsite *site)
{
    intervals_remove(&block->place);
    record_drop(block->owner);
    block->owner = NULL;
    block->is_freed = true;
    block->released = site;
    struct guarded_svm **slot = &freed_blocks[freed_count++ % REMEMBERED_FREES];
    svm_drop(*slot);
    *slot = block;
}

void svm_note_allocation(struct call *call, void *pointer, size_t size_bytes)
{
    if (!pointer || !size_bytes)
        return;
    guard.has_svm = true;
    for (struct guarded_svm *stale; (stale = find_live((uintptr_t)pointer, size_bytes));)
        mark_freed(stale, NULL);
    struct guarded_svm *block = alloc_zeroed(sizeof *block);
    if (!block) {
        guard.may_miss_objects = true;
        return;
    }
    *block = (struct guarded_svm){.holds = 1,
                                  .start = (uintptr_t)pointer,
                                  .size_bytes = size_bytes,
                                  .created = callsite_current(),
                                  .context = (cl_context)call->values[0],
                                  .owner = record_hold(call->objects[0]),
                                  .driver = call->route->driver};
    intervals_insert(&live_blocks, &block->place, block->start, block->start + size_bytes);
}

const struct guarded_svm *svm_find_freed(uintptr_t start)
{
    for (size_t age = 1; age <= MIN(freed_count, REMEMBERED_FREES); age++) {
        const struct guarded_svm *block = freed_blocks[(freed_count - age) % REMEMBERED_FREES];
        if (block->start == start)
            return block;
    }
    return NULL;
}

static void check_free(struct call *call, uintptr_t address)
{
    const struct guarded_svm *live = find_live(address, 1);
    if (!address || (live && live->start == address) || guard.may_miss_objects)
        return;
    const struct guarded_svm *freed = live ? NULL : svm_find_freed(address);
    enum kind kind = freed ? KIND_HOST_USE_AFTER_FREE : KIND_INVALID_HANDLE;
    if (!guard_is_checking(kind))
        return;
    call_refuse(call, CL_INVALID_VALUE);
    struct draft *draft = draft_open(
        kind, SEVERITY_ERROR, callsite_current(), "%s is given %s", call->api->name,
        freed ? "memory that is already freed" : "a pointer that no SVM allocation gave");
    if (live)
        draft_add(draft, "%p is at offset %zu of an allocation", (void *)address,
                  address - live->start);
    draft_relate(draft, freed ? freed->released : NULL, "freed");
    if (live || freed)
        draft_relate(draft, (live ? live : freed)->created, "allocated");
}

void svm_check_frees(struct call *call, size_t count, void **pointers, svm_free_callback callback)
{
    for (size_t i = 0; pointers && !callback && i < count && !call->is_refused; i++)
        check_free(call, (uintptr_t)pointers[i]);
}

void svm_note_frees(size_t count, void **pointers, svm_free_callback callback)
{
    for (size_t i = 0; pointers && !callback && i < count; i++) {
        struct guarded_svm *block = find_live((uintptr_t)pointers[i], 1);
        if (block)
            mark_freed(block, callsite_current());
    }
}
