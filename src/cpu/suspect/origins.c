/* Walks back from a NaN or an infinity to the operation that made it, through the values of a
 * notice (compiler/suspect/trace_nans.c). An origin is reported when its number goes to global
 * memory, and remembered when it goes anywhere else. What is remembered of a place is looked at
 * only if that holds a number which is not finite, and every such number replaces it. So nothing
 * need ever be forgotten. */
#include "base/alloc.h"
#include "cpu/suspect/notice.h"

struct origin_walk {
    struct worker *worker;
    const struct kernel_notice *notice;
    const struct note_step *steps;
    struct step_lanes *lanes; /* by step */
    struct origin found;
    struct fault fault; /* that the lanes before have had, if its count is not 0 */
};

static uint64_t value_of(const struct origin_walk *walk, uint32_t step, unsigned lane)
{
    return noted_value(walk->notice, step, walk->steps[step].bytes, lane);
}

static enum real_class class_of(const struct origin_walk *walk, uint32_t step, unsigned lane)
{
    const struct step_lanes *lanes = &walk->lanes[step];
    return lanes->nan >> lane & 1        ? REAL_NAN
           : lanes->infinite >> lane & 1 ? REAL_INFINITE
                                         : REAL_FINITE;
}

/* ---- All lanes at once: this settles those that have only passed on a NaN of the data's ---- */

static inline struct step_lanes classify(const struct kernel_notice *notice, uint32_t number,
                                         uint64_t bytes, uint64_t wanted)
{
    struct step_lanes lanes = {0};
    for (; wanted; wanted &= wanted - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(wanted);
        enum real_class class = real_class_of(noted_value(notice, number, bytes, lane), bytes);
        lanes.nan |= (uint64_t)(class == REAL_NAN) << lane;
        lanes.infinite |= (uint64_t)(class == REAL_INFINITE) << lane;
    }
    if (notice->site->width == 1) /* the one value is that of every lane */
        lanes = (struct step_lanes){-lanes.nan, -lanes.infinite, 0};
    return lanes;
}

static uint64_t find_suspects(const struct origin_walk *walk, const struct note_step *step,
                              struct step_lanes own)
{
    const uint32_t *inputs = notes_at(walk->worker->launch->code, step->inputs);
    struct step_lanes given = {0};
    uint64_t suspect_nans = 0;
    for (uint32_t i = 0; i < step->input_count; i++) {
        struct step_lanes input = walk->lanes[inputs[i]];
        given = (struct step_lanes){given.nan | input.nan, given.infinite | input.infinite,
                                    given.suspect | input.suspect};
        suspect_nans |= input.nan & input.suspect;
    }
    if (step->kind == STEP_MADE)
        return (own.nan & (~given.nan | suspect_nans)) |
               (own.infinite & (~given.infinite | given.suspect));
    bool is_from_elsewhere =
        step->kind == STEP_SHUFFLED || step->kind == STEP_LOADED || step->kind == STEP_CARRIED;
    return (own.nan | own.infinite) & (is_from_elsewhere ? UINT64_MAX : given.suspect);
}

static void survey(struct origin_walk *walk, const struct note_trace *trace)
{
    uint64_t wanted = noted_lanes(walk->notice, trace);
    for (uint32_t i = 0; i < trace->step_count; i++) {
        const struct note_step *step = &walk->steps[i];
        struct step_lanes own = step->kind == STEP_INTEGER ? (struct step_lanes){0}
                                : step->bytes == sizeof(float)
                                    ? classify(walk->notice, i, sizeof(float), wanted)
                                    : classify(walk->notice, i, step->bytes, wanted);
        own.suspect = find_suspects(walk, step, own);
        walk->lanes[i] = own;
    }
}

/* ---- One lane at a time ---- */

/* Without barriers, the rows that run together have ended before the next ones start. */
static uint64_t owner_of(const struct origin_walk *walk, unsigned lane)
{
    const struct abi_kernel *code = walk->worker->launch->code;
    if (!code->has_barriers)
        return walk->notice->row * ABI_MAX_LANES + lane;
    uint64_t item = 0;
    for (unsigned dim = 3; dim-- > 0;)
        item = item * walk->worker->frame.local_size[dim] + walk->notice->local_id[dim] +
               (dim == code->lane_dim ? lane : 0);
    return item;
}

/* The slots count as the offsets of object 0. */
static const void *key_of(const struct origin_walk *walk, uint64_t object, uint64_t offset,
                          unsigned lane)
{
    enum { OWNER_SHIFT = 32, OBJECT_SHIFT = 46 };
    bool is_shared = object != OBJECT_NONE && !walk->worker->launch->objects[object].lane_bytes;
    uint64_t owner = is_shared ? 0 : owner_of(walk, lane);
    return (const void *)((object + 1) << OBJECT_SHIFT | owner << OWNER_SHIFT | (uint32_t)offset);
}

static bool is_scratch(const struct worker *worker, uint64_t object)
{
    return object < worker->launch->object_count && worker->launch->objects[object].is_in_arena;
}

static bool recall(struct origin_walk *walk, const void *key)
{
    const struct origin *origin = map_get(&walk->worker->notebook->origins, key);
    if (origin && origin->site)
        walk->found = *origin;
    return origin && origin->site;
}

/* Without the memory for it, the origin goes unreported. */
static void remember(struct worker *worker, const void *key, const struct origin *origin)
{
    struct origin *kept = map_get(&worker->notebook->origins, key);
    if (kept) {
        *kept = *origin;
    } else if (origin->site) {
        kept = alloc_copy(origin, sizeof *origin);
        if (kept && !map_put(&worker->notebook->origins, key, kept))
            free(kept);
    }
}

static bool find(struct origin_walk *walk, uint32_t number, unsigned lane);

static void blame(struct origin_walk *walk, uint32_t number, const uint32_t *inputs, unsigned lane)
{
    const struct note_step *step = &walk->steps[number];
    struct origin *found = &walk->found;
    found->site = &walk->worker->launch->code->sites[step->detail];
    notice_find_work_item(walk->worker, walk->notice, lane, found->work_item);
    found->numbers.result = value_of(walk, number, lane);
    found->numbers.component = step->component;
    for (uint32_t i = 0; i < step->input_count; i++)
        found->numbers.operands[i] = value_of(walk, inputs[i], lane);
}

/* The blame goes to the worst inputs: a NaN is not the doing of an infinity that it has met, and an
 * infinity never that of a NaN. An operation is to blame if it makes matters worse, and they have
 * no origin. */
static bool find_in_operation(struct origin_walk *walk, uint32_t number, const uint32_t *inputs,
                              unsigned lane)
{
    const struct note_step *step = &walk->steps[number];
    enum real_class own = class_of(walk, number, lane);
    for (enum real_class worst = own; worst != REAL_FINITE; worst--) {
        bool has_any = false;
        for (uint32_t i = 0; i < step->input_count; i++) {
            if (class_of(walk, inputs[i], lane) != worst)
                continue;
            has_any = true;
            bool is_passed_over = step->kind == STEP_PICKED && own == REAL_INFINITE &&
                                  value_of(walk, inputs[i], lane) != value_of(walk, number, lane);
            if (!is_passed_over && find(walk, inputs[i], lane))
                return true;
        }
        if (has_any && worst == own)
            return false;
    }
    if (step->kind == STEP_MADE)
        blame(walk, number, inputs, lane);
    return step->kind == STEP_MADE;
}

static bool find_by_kind(struct origin_walk *walk, uint32_t number, unsigned lane)
{
    const struct worker *worker = walk->worker;
    const struct note_step *step = &walk->steps[number];
    const uint32_t *inputs = notes_at(worker->launch->code, step->inputs);
    uint64_t first = step->input_count ? value_of(walk, inputs[0], lane) : 0;
    switch (step->kind) {
    case STEP_CHOSEN:
        return first < step->input_count - 1 && find(walk, inputs[first + 1], lane);
    case STEP_SHUFFLED:
        return find(walk, inputs[1], (unsigned)(first % worker->launch->code->width));
    case STEP_LOADED:
        return is_scratch(worker, first) &&
               recall(walk,
                      key_of(walk, first, value_of(walk, inputs[1], lane) + step->detail, lane));
    case STEP_CARRIED:
        return recall(walk, key_of(walk, OBJECT_NONE, step->detail, lane));
    default:
        return find_in_operation(walk, number, inputs, lane);
    }
}

/* Leaves the origin of a step's value, if it has one, in `found`. */
static bool find(struct origin_walk *walk, uint32_t number, unsigned lane)
{
    uint64_t *suspect = &walk->lanes[number].suspect;
    if (*suspect >> lane & 1 && find_by_kind(walk, number, lane))
        return true;
    *suspect &= ~(UINT64_C(1) << lane);
    return false;
}

static void flush(struct origin_walk *walk)
{
    if (walk->fault.count)
        host_add_fault(walk->worker, &walk->fault);
    walk->fault.count = 0;
}

/* The lanes of one outlet ascend, so the first of those that share an origin stands for all. */
static void report(struct origin_walk *walk, const struct note_outlet *outlet, uint64_t object,
                   unsigned lane)
{
    const struct launch *launch = walk->worker->launch;
    object = object < launch->object_count ? object : OBJECT_NONE;
    if (walk->fault.count && walk->fault.site == walk->found.site && walk->fault.object == object) {
        walk->fault.count++;
        return;
    }
    flush(walk);
    walk->fault = (struct fault){.kind = KIND_NAN_ORIGIN,
                                 .site = walk->found.site,
                                 .object = object,
                                 .count = 1,
                                 .has_work_item = true,
                                 .other_site = &launch->code->sites[outlet->detail],
                                 .numbers = walk->found.numbers};
    memcpy(walk->fault.work_item, walk->found.work_item, sizeof walk->fault.work_item);
    notice_find_work_item(walk->worker, walk->notice, lane, walk->fault.other_work_item);
}

static void follow(struct origin_walk *walk, const struct note_outlet *outlet, unsigned lane)
{
    struct worker *worker = walk->worker;
    uint64_t place = value_of(walk, outlet->place, lane);
    if (outlet->kind == OUTLET_SLOT && !place)
        return;
    if (!find(walk, outlet->value, lane))
        walk->found.site = NULL;
    uint64_t offset = value_of(walk, outlet->offset, lane) + outlet->extra_bytes;
    if (outlet->kind == OUTLET_SLOT)
        ARRAY_PUSH(
            &worker->notebook->pending,
            (struct pending_origin){key_of(walk, OBJECT_NONE, outlet->detail, lane), walk->found});
    else if (is_scratch(worker, place))
        remember(worker, key_of(walk, place, offset, lane), &walk->found);
    else if (walk->found.site)
        report(walk, outlet, place, lane);
}

void origins_trace(struct worker *worker, const struct kernel_notice *notice)
{
    const struct abi_kernel *code = worker->launch->code;
    struct notebook *notebook = worker->notebook;
    const struct note_trace *trace = notes_at(code, notice->site->detail);
    const struct note_outlet *outlets = notes_at(code, trace->outlets);
    struct origin_walk walk = {
        .worker = worker, .notice = notice, .steps = notes_at(code, trace->steps)};
    formulas_apply(worker, notice, false);
    walk.lanes = notebook->steps.items;
    survey(&walk, trace);
    for (uint32_t i = 0; i < trace->outlet_count; i++) {
        const struct step_lanes *own = &walk.lanes[outlets[i].value];
        /* A number without an origin matters only if it may replace one that has. */
        uint64_t due = outlets[i].kind == OUTLET_STORE && !notebook->origins.count
                           ? own->suspect
                           : own->nan | own->infinite;
        for (uint64_t left = notice->lanes & due; left; left &= left - 1)
            follow(&walk, &outlets[i], (unsigned)__builtin_ctzll(left));
        flush(&walk);
    }
    ARRAY_FOR_EACH(pending, &notebook->pending)
        remember(worker, pending->key, &pending->origin);
    notebook->pending.count = 0;
}
