/* Takes a kernel's notices. Most NaNs that go round a loop or through local memory are discarded in
 * the end. So a notice that cannot lead to a report is put off, with its values left where they
 * are, until one comes that can. If its work-items end first, it is never looked at. */
#include "cpu/suspect/notice.h"

#include "base/alloc.h"
#include "cpu/suspect/suspect.h"

/* For the values of notices that are put off. Only what is used of it takes memory. */
enum { BACKLOG_BYTES = 4 << 20 };
/* A new backlog follows the one before until so much is used, and then goes back to the start. */
enum { CACHED_BYTES = 16 << 10 };

static bool has_local_memory(const struct launch *launch)
{
    for (size_t i = 0; i < launch->code->object_count; i++)
        if (launch->objects[i].space == SPACE_LOCAL)
            return true;
    return false;
}

static void drop_backlog(struct worker *worker)
{
    worker->notebook->backlog.count = 0;
    worker->frame.noted = worker->notebook->values.items;
}

bool suspect_join(struct worker *worker, const struct launch *launch)
{
    const struct abi_kernel *code = launch->code;
    if (!code->noted_bytes)
        return true;
    if (!worker->notebook)
        worker->notebook = alloc_zeroed(sizeof *worker->notebook);
    struct notebook *notebook = worker->notebook;
    if (!notebook || !ARRAY_RESERVE(&notebook->values, BACKLOG_BYTES + code->noted_bytes) ||
        !ARRAY_RESERVE(&notebook->steps, code->noted_bytes / NOTED_BYTES) ||
        !ARRAY_RESERVE(&notebook->is_muted, code->site_count))
        return false;
    notebook->lasts_for_group = code->has_barriers || has_local_memory(launch);
    worker->frame.is_muted = memset(notebook->is_muted.items, false, code->site_count);
    worker->frame.is_muted[MUTE_WITHOUT_ORIGINS] = true;
    drop_backlog(worker);
    return true;
}

void suspect_leave(struct worker *worker)
{
    if (worker->notebook)
        map_free_with_values(&worker->notebook->origins);
}

void notebook_destroy(struct notebook *notebook)
{
    if (!notebook)
        return;
    ARRAY_FREE(&notebook->values);
    ARRAY_FREE(&notebook->is_muted);
    ARRAY_FREE(&notebook->backlog);
    ARRAY_FREE(&notebook->pending);
    ARRAY_FREE(&notebook->steps);
    free(notebook);
}

void notice_find_work_item(const struct worker *worker, const struct kernel_notice *notice,
                           unsigned lane, uint64_t work_item[3])
{
    uint64_t local_id[3];
    memcpy(local_id, notice->local_id, sizeof local_id);
    local_id[worker->launch->code->lane_dim] += lane;
    host_find_global_id(worker, local_id, work_item);
}

static void record_breach(struct worker *worker, const struct kernel_notice *notice, unsigned lane)
{
    const struct note_operation *note = notes_at(worker->launch->code, notice->site->detail);
    for (uint64_t c = 0, index = 0; c < note->result.count; c++, index += 1 + note->operand_count) {
        if (!noted_value(notice, index, sizeof(uint32_t), lane))
            continue;
        struct fault fault = {.kind = KIND_UNDEFINED_ARITHMETIC,
                              .site = notice->site,
                              .count = 1,
                              .has_work_item = true,
                              .numbers.component = c};
        notice_find_work_item(worker, notice, lane, fault.work_item);
        for (uint64_t i = 0; i < note->operand_count; i++)
            fault.numbers.operands[i] =
                noted_value(notice, index + 1 + i, note->operands[i].bytes, lane);
        if (host_add_fault(worker, &fault) > MAX_COUNTED_BREACHES)
            worker->frame.is_muted[note->mute] = true;
        return;
    }
}

/* Whether the work-items that are running may have made the notices of the backlog. */
static bool is_backlog_current(const struct worker *worker)
{
    const struct notebook *notebook = worker->notebook;
    const struct abi_frame *frame = &worker->frame;
    for (unsigned dim = 0; dim < 3; dim++)
        if (notebook->group_id[dim] != frame->group_id[dim] ||
            (!notebook->lasts_for_group && notebook->local_id[dim] != frame->local_id[dim]))
            return false;
    return true;
}

static void take_trace(struct worker *worker, const struct kernel_notice *notice)
{
    struct notebook *notebook = worker->notebook;
    struct abi_frame *frame = &worker->frame;
    const struct note_trace *trace = notes_at(worker->launch->code, notice->site->detail);
    if (!is_backlog_current(worker)) {
        notebook->backlog.count = 0;
        memcpy(notebook->group_id, frame->group_id, sizeof frame->group_id);
        memcpy(notebook->local_id, frame->local_id, sizeof frame->local_id);
    }
    formulas_apply(worker, notice, true);
    size_t size_bytes = (size_t)(noted_column(notice, trace->step_count) - notice->values);
    struct kernel_notice kept = *notice;
    if (!notebook->backlog.count && notice->values > notebook->values.items + CACHED_BYTES)
        kept.values = memmove(notebook->values.items, notice->values, size_bytes);
    frame->noted = kept.values + size_bytes;
    frame->is_muted[MUTE_WITHOUT_ORIGINS] = false;
    if (!trace->may_report && frame->noted <= notebook->values.items + BACKLOG_BYTES &&
        ARRAY_PUSH(&notebook->backlog, kept))
        return;
    ARRAY_FOR_EACH(earlier, &notebook->backlog)
        origins_trace(worker, earlier);
    origins_trace(worker, &kept);
    drop_backlog(worker);
    frame->is_muted[MUTE_WITHOUT_ORIGINS] = !notebook->origins.count;
}

void suspect_host_notice(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object;
    struct worker *worker = worker_of(frame);
    const struct abi_kernel *code = worker->launch->code;
    struct kernel_notice notice = {&code->sites[site], frame->noted, lanes, frame->offsets[0], {0}};
    memcpy(notice.local_id, frame->local_id, sizeof notice.local_id);
    notice.local_id[abi_dimension(code->lane_dim, 1)] += notice.row;
    if (notice.site->kind == SITE_TRACE)
        take_trace(worker, &notice);
    else
        for (; lanes; lanes &= lanes - 1)
            record_breach(worker, &notice, (unsigned)__builtin_ctzll(lanes));
}
