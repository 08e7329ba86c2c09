/* The bytes on either side of a region that is mapped for writing. The program has the driver's own
 * pointer, so an overrun shows as a change in them. They are watched only where nothing else can
 * change them. */
#include "guard/order/mapping.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/probe.h"
#include "program/limits.h"

enum { MARGIN_BYTES = BUFFER_PADDING_BYTES, PADDING_PATTERN = 0xb7 };

struct margin {
    ptrdiff_t offset; /* from the start of the region */
    size_t size_bytes;
    bool is_padding; /* it lies outside the buffer */
    char bytes[MARGIN_BYTES];
};

struct margins {
    const char *region;
    size_t region_bytes;
    uint64_t use_count; /* the root's, when the bytes were noted */
    struct margin sides[2];
};

static bool is_wanted(void)
{
    return guard_is_checking(KIND_HOST_OUT_OF_BOUNDS) && guard_is_checking(KIND_HOST_RACE);
}

bool margins_is_whole_buffer_at(const struct call *call, const struct guarded_mem *root,
                                uintptr_t start)
{
    struct host_block block;
    return !call->route->is_vendor ||
           (guard.is_heap_tracked && guard.hooks->find_block(start, false, &block) &&
            !block.is_freed && start + root->size_bytes <= block.start + block.size_bytes &&
            block.size_bytes - root->size_bytes <= 2 * (size_t)PAGE_BYTES &&
            block.size_bytes < 2 * root->size_bytes);
}

/* Whether no other command or mapping can be changing the buffer. */
static bool is_at_rest(const struct call *call, const struct guarded_mem *root)
{
    bool is_only_own_use = root->uses.next == root->uses.previous && !call->route->is_vendor;
    return (call->command->is_retired ? list_is_empty(&root->uses) : is_only_own_use) &&
           !root->mapped[ACCESS_WRITE].root;
}

struct margins *margins_create(const struct call *call, const struct guarded_mem *root,
                               struct box box, char *pointer)
{
    if (!is_wanted() || root->image.type || root->object.is_adopted ||
        root->flags & CL_MEM_USE_HOST_PTR || guard.may_miss_order ||
        box.offset + box.width > root->size_bytes ||
        !margins_is_whole_buffer_at(call, root, (uintptr_t)pointer - box.offset))
        return NULL;
    struct margins *margins = alloc_zeroed(sizeof *margins);
    if (!margins)
        return NULL;
    *margins = (struct margins){pointer, box.width, .use_count = root->use_count};
    const size_t room[] = {root->size_bytes - box.offset - box.width, box.offset};
    for (size_t i = 0; i < COUNT(room); i++) {
        struct margin *side = &margins->sides[i];
        side->is_padding = !room[i] && !call->route->is_vendor;
        side->size_bytes = side->is_padding         ? MARGIN_BYTES
                           : is_at_rest(call, root) ? MIN(room[i], MARGIN_BYTES)
                                                    : 0;
        side->offset = i ? -(ptrdiff_t)side->size_bytes : (ptrdiff_t)box.width;
        /* Padding is nobody's data, and a pattern in it shows an overrun of zeros too. */
        if (side->is_padding)
            memset(pointer + side->offset, PADDING_PATTERN, side->size_bytes);
        memcpy(side->bytes, pointer + side->offset, side->size_bytes);
    }
    return margins;
}

static void report_change(const struct margins *margins, const struct margin *side,
                          const struct callsite *mapped)
{
    const char *now = margins->region + side->offset;
    ptrdiff_t first = 0, last = (ptrdiff_t)side->size_bytes - 1;
    while (first < last && now[first] == side->bytes[first])
        first++;
    while (first < last && now[last] == side->bytes[last])
        last--;
    struct draft *draft = draft_open(KIND_HOST_OUT_OF_BOUNDS, SEVERITY_ERROR, callsite_current(),
                                     "the host wrote %s a mapped region",
                                     side->offset < 0 ? "before" : "past the end of");
    draft_label(draft, "unmapped");
    draft_add(draft, "the region has %zu bytes, and those from offset %td to %td have changed",
              margins->region_bytes, side->offset + first, side->offset + last);
    draft_relate(draft, mapped, "mapped");
}

void margins_check(const struct margins *margins, const struct guarded_mem *root,
                   const struct callsite *mapped)
{
    if (!margins)
        return;
    bool is_undisturbed = margins->use_count == root->use_count && !guard.may_miss_order;
    for (const struct margin *side = margins->sides; side < margins->sides + COUNT(margins->sides);
         side++)
        if ((side->is_padding || is_undisturbed) &&
            memcmp(side->bytes, margins->region + side->offset, side->size_bytes) != 0) {
            report_change(margins, side, mapped);
            return;
        }
}
