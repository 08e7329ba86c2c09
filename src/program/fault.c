#include "program/fault.h"

#include "base/array.h"
#include "base/settings.h"

enum { MAX_FAULT_PLACES = 256 };
enum { MAX_SUSPECT_PLACES = MAX_FAULT_PLACES / 2 }; /* so that they crowd out no error */

static bool is_same_place(const struct fault *one, const struct fault *other)
{
    const struct abi_site *a = one->site, *b = other->site;
    if (a->kind == SITE_ARITHMETIC && !a->line && a->detail != b->detail) /* as in SPIR-V */
        return false;
    return a->line == b->line && a->column == b->column && a->file == b->file &&
           a->kind == b->kind && one->kind == other->kind && one->object == other->object &&
           (a->kind != SITE_MISUSE || a->misuse.what == b->misuse.what);
}

static bool comes_before(const struct fault *one, const struct fault *other)
{
    for (unsigned dim = 3; dim-- > 0;)
        if (one->work_item[dim] != other->work_item[dim])
            return one->work_item[dim] < other->work_item[dim];
    return false;
}

uint64_t faults_add(struct faults *faults, const struct fault *fault)
{
    struct fault *same = NULL;
    for (size_t i = faults->count; !same && i-- > 0;)
        same = is_same_place(&faults->items[i], fault) ? &faults->items[i] : NULL;
    if (!same && KIND_BIT(fault->kind) & KINDS_SUSPECT && faults->count >= MAX_SUSPECT_PLACES)
        return UINT64_MAX;
    if (!same && faults->count < MAX_FAULT_PLACES && ARRAY_PUSH(faults, *fault))
        return fault->count;
    if (!faults->count) {
        faults->has_lost_failure |= fault_fails_launch(fault) && settings_is_checking(fault->kind);
        return 0;
    }
    struct fault *kept = same ? same : &faults->items[faults->count - 1];
    uint64_t count = kept->count + fault->count,
             reported_count = kept->reported_count + fault->reported_count;
    bool is_fatal = kept->is_fatal || fault->is_fatal;
    if (same && comes_before(fault, same))
        *kept = *fault;
    kept->count = kept->site->kind == SITE_MISUSE ? 1 : count;
    kept->reported_count = reported_count;
    kept->is_fatal = is_fatal;
    return count;
}

bool faults_has(const struct faults *faults, enum kind kind)
{
    ARRAY_FOR_EACH(fault, faults)
        if (fault->kind == kind)
            return true;
    return false;
}

void faults_remove(struct faults *faults, enum kind kind)
{
    size_t count = 0;
    ARRAY_FOR_EACH(fault, faults)
        if (fault->kind != kind)
            faults->items[count++] = *fault;
    faults->count = count;
}

static int compare_places(const void *one, const void *other)
{
    const struct abi_site *a = ((const struct fault *)one)->site,
                          *b = ((const struct fault *)other)->site;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->column - (int)b->column;
}

void faults_sort(struct faults *faults)
{
    if (faults->count)
        qsort(faults->items, faults->count, sizeof *faults->items, compare_places);
}

bool fault_fails_launch(const struct fault *fault)
{
    return fault->is_fatal && settings_get()->on_fault != ON_FAULT_CONTINUE;
}
