/* Which launches of a kernel are checked by the mirror: its first few, each new shape, and the
 * first few new sets of scalar arguments. A kernel is known by its program's digest, so that
 * building the program again starts nothing anew. */
#include "guard/mirror/copy.h"

#include "base/alloc.h"
#include "program/container.h"

enum { FIRST_LAUNCHES = 3, MOST_SHAPES = 256, MOST_SCALAR_SETS = 16 };

struct history {
    unsigned launch_count, shape_count, scalar_set_count;
    ARRAY(uint64_t) seen; /* digests of shapes, and of shapes with their scalars */
    atomic_uint marks;
    _Atomic(const struct callsite *) first_gap;
};

static struct map histories;

struct history *history_find(const struct program *program, const struct kernel_info *kernel)
{
    struct digest digest =
        digest_add(container_digest(program), kernel->name, strlen(kernel->name));
    const void *key = (const void *)(digest.low | 1);
    struct history *history = map_get(&histories, key);
    if (history)
        return history;
    history = alloc_zeroed(sizeof *history);
    if (history && map_put(&histories, key, history))
        return history;
    free(history);
    return NULL;
}

/* The range, the sizes of the memory, whether it is write-only, and which arguments overlap. */
static struct digest digest_shape(const struct launch_value *value, bool reads_unset)
{
    struct digest digest = digest_add((struct digest){reads_unset, value->work_dim},
                                      value->global_size, sizeof value->global_size);
    digest = digest_add(digest, value->local_size, sizeof value->local_size);
    for (size_t i = 0; i < value->arg_count; i++) {
        const struct value_arg *arg = &value->args[i];
        uint64_t facts[] = {arg->size_bytes, arg->offset, 0, arg->is_write_only};
        while (value->args[facts[2]].block != arg->block)
            facts[2]++;
        digest = digest_add(digest, facts, sizeof facts);
    }
    return digest;
}

static bool is_new(struct history *history, struct digest digest, unsigned *count, unsigned most)
{
    ARRAY_FOR_EACH(seen, &history->seen)
        if (*seen == digest.low)
            return false;
    bool is_added = *count < most && ARRAY_PUSH(&history->seen, digest.low);
    *count += is_added;
    return is_added;
}

bool history_admit(struct history *history, const struct launch_value *value, bool reads_unset)
{
    struct digest shape = digest_shape(value, reads_unset),
                  whole = digest_add(shape, value->global_offset, sizeof value->global_offset);
    for (size_t i = 0; i < value->arg_count; i++)
        if (value->args[i].bytes)
            whole = digest_add(whole, value->args[i].bytes, value->args[i].size_bytes);
    bool is_early = history->launch_count < FIRST_LAUNCHES,
         has_new_shape = is_new(history, shape, &history->shape_count, MOST_SHAPES),
         has_new_scalars = is_new(history, whole, &history->scalar_set_count, MOST_SCALAR_SETS);
    history->launch_count += is_early;
    return is_early || has_new_shape || has_new_scalars || history_has(history, MARK_DIVERGED);
}

bool history_mark(struct history *history, enum history_mark mark)
{
    return atomic_fetch_or(&history->marks, mark) & mark;
}

bool history_has(const struct history *history, enum history_mark mark)
{
    return history->marks & mark;
}

const struct callsite *history_first_gap(struct history *history, const struct callsite *site)
{
    const struct callsite *first = NULL;
    return atomic_compare_exchange_strong(&history->first_gap, &first, site) ? site : first;
}
