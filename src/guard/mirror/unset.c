/* Which bytes of a vendor's buffers have never been written, for the mirror's uninitialized-read
 * check. Whatever may write a byte counts as doing so from the moment that it is enqueued. Only a
 * launch that was mirrored whole can show that it leaves some unwritten. */
#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/mirror/copy.h"
#include "guard/mirror/rules.h"
#include "guard/objects/query.h"
#include "guard/order/command.h"

static bool has_given_up;

static bool is_following(void)
{
    return !has_given_up && !guard.may_miss_order && !guard.may_miss_objects &&
           !guard.may_miss_values;
}

void unset_give_up(void)
{
    has_given_up = true;
}

void unset_note_buffer(struct call *call, struct guarded_mem *buffer)
{
    const void *properties = (const void *)call_value(call, PARAM_properties);
    if (call->route->is_vendor && guard_is_checking(KIND_UNINITIALIZED_READ) &&
        !(buffer->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) &&
        !(properties && word_at(properties, 0)))
        stretches_append(&buffer->unset, 0, buffer->size_bytes);
}

void unset_note_unseen(const struct guarded_kernel *kernel, const struct kernel_info *info)
{
    for (unsigned i = 0; i < kernel->arg_count; i++) {
        struct record *object = kernel->args[i].object;
        if (object && object->type == OBJECT_MEM && (!info || info->args[i].may_be_written))
            mem_note_write((struct guarded_mem *)object, box_of_range(0, SIZE_MAX));
    }
}

bool unset_may_be_read(const struct launch_copy *copy)
{
    const struct kernel_info *kernel = copy->value->kernel;
    for (unsigned i = 0; i < kernel->arg_count; i++) {
        const struct guarded_mem *mem = copy->mems[i];
        if (mem && kernel->args[i].may_be_read &&
            stretches_overlap(&mem->root->unset, mem->offset, mem->offset + mem->size_bytes))
            return true;
    }
    return false;
}

/* The allocation that a block is a part of, and where in it the block starts; or NULL. */
static struct guarded_mem *find_root(const struct launch_copy *copy, uint64_t block,
                                     uint64_t *start)
{
    for (unsigned i = 0; i < copy->value->kernel->arg_count; i++) {
        const struct value_arg *arg = &copy->value->args[i];
        *start = arg->start - arg->offset;
        if (arg->block == block && copy->mems[i])
            return copy->mems[i]->root;
    }
    return NULL;
}

static void recall_block(struct launch_copy *copy, uint64_t number)
{
    struct value_block *block = &copy->value->blocks.items[number - 1];
    uint64_t start;
    const struct guarded_mem *root = find_root(copy, number, &start);
    if (!root)
        return;
    const struct stretches *unset = &root->unset;
    uint64_t end = start + block->size_bytes;
    for (size_t i = stretches_find(unset, start); i < unset->count && unset->items[i].start < end;
         i++)
        stretches_append(&block->unset, MAX(unset->items[i].start, start) - start,
                         MIN(unset->items[i].end, end) - start);
}

void unset_recall(struct launch_copy *copy)
{
    WITH_LOCK()
        for (uint64_t block = 1; is_following() && block <= copy->value->blocks.count; block++)
            recall_block(copy, block);
}

/* ---- Reading back ---- */

static struct stretch find_unset(const void *state, struct stretch within)
{
    const struct stretches *unset = state;
    if (!stretches_overlap(unset, within.start, within.end))
        return (struct stretch){0};
    struct stretch found = unset->items[stretches_find(unset, within.start)];
    return (struct stretch){MAX(found.start, within.start), MIN(found.end, within.end)};
}

/* Bytes only ever gain a value, so a read may be judged at any later time. */
static void judge_read(const struct guarded_mem *root, const struct readback *read)
{
    OWNED_BY(readback_words_free) struct readback_words words = {0};
    if (!is_following() || !readback_judge(read, &root->writers,
                                           (struct unset_bytes){find_unset, &root->unset}, &words))
        return;
    struct draft *draft = draft_open(KIND_UNINITIALIZED_READ, SEVERITY_WARNING, read->site, "%s",
                                     text_string(&words.title));
    draft_add(draft, "%s", text_string(&words.detail));
    draft_hint(draft, "%s", text_string(&words.hint));
    draft_relate(draft, words.writer.enqueued, "kernel '%s' enqueued", words.writer.kernel);
    draft_relate(draft, read->created, "created");
}

/* Behind a user event, a write that is enqueued later may come first. */
void unset_check_read(struct call *call, struct guarded_mem *buffer, struct box box,
                      cl_map_flags flags)
{
    struct guarded_mem *root = buffer->root;
    if (buffer->object.is_dead || !root->unset.count || flags != CL_MAP_READ ||
        command_find_gate(call->command))
        return;
    box.offset += buffer->offset;
    struct readback read = {.box = box,
                            .may_be_staging = call_is(call, API_clEnqueueMapBuffer) &&
                                              (root->flags & CL_MEM_ALLOC_HOST_PTR),
                            .site = call->command->site,
                            .created = buffer->object.created};
    if (!root->unconfirmed_launches)
        judge_read(root, &read);
    else if (!root->waiting_read)
        root->waiting_read = alloc_copy(&read, sizeof read);
}

static void note_writers(const struct launch_copy *copy, uint64_t block,
                         const struct callsite *enqueued)
{
    uint64_t start;
    struct guarded_mem *root = find_root(copy, block, &start);
    if (!root || !value_may_write_block(copy->value, block))
        return;
    struct bytes writers = reflection_writers(&copy->reference, block);
    for (size_t at = 0; at + sizeof(struct last_writer) <= writers.size;
         at += sizeof(struct last_writer)) {
        struct last_writer writer;
        memcpy(&writer, writers.data + at, sizeof writer);
        writer.bytes = (struct stretch){start + writer.bytes.start, start + writer.bytes.end};
        writer.origin += start;
        writer.enqueued = enqueued;
        writers_add(&root->writers, writer);
    }
    root->unconfirmed_launches++;
}

static void confirm(struct guarded_mem *root)
{
    if (--root->unconfirmed_launches || !root->waiting_read)
        return;
    judge_read(root, root->waiting_read);
    free(root->waiting_read);
    root->waiting_read = NULL;
}

/* ---- What launches write ---- */

/* Whether the device writes the same places as the mirror has. */
static bool is_faithful(const struct launch_copy *copy)
{
    const struct reflection *reference = &copy->reference;
    return copy->has_run && copy->is_checked && reflection_is_whole(reference) &&
           !reference->facts.sees_atomic_order && !(reference->kinds & ~KIND_BIT(KIND_UNCHECKED)) &&
           (copy->value->local_size[0] || !copy->value->kernel->sees_groups);
}

static bool note_block(struct launch_copy *copy, uint64_t number)
{
    uint64_t start, size_bytes = copy->value->blocks.items[number - 1].size_bytes;
    struct guarded_mem *root = find_root(copy, number, &start);
    if (!root || !value_may_write_block(copy->value, number))
        return false;
    struct stretches left =
        is_faithful(copy) ? reflection_unset(&copy->reference, number) : (struct stretches){0};
    if (left.count > MEM_MOST_UNSET_STRETCHES)
        left.count = 0;
    for (struct stretch written = {0}; stretches_next_gap(&left, size_bytes, &written);)
        mem_note_write(root, box_of_range(start + written.start, written.end - written.start));
    return stretches_overlap(&root->unset, start, start + size_bytes);
}

bool unset_note_launch(struct launch_copy *copy, const struct callsite *enqueued)
{
    WITH_LOCK() {
        for (uint64_t block = 1; block <= copy->value->blocks.count; block++)
            copy->leaves_unset |= note_block(copy, block);
        for (uint64_t block = 1; copy->leaves_unset && block <= copy->value->blocks.count; block++)
            note_writers(copy, block, enqueued);
    }
    return copy->leaves_unset;
}

/* A device that rounds in another way may take another branch, and write what the mirror has not.
 */
static void check_block(struct launch_copy *copy, uint64_t number)
{
    const struct value_block *block = &copy->value->blocks.items[number - 1];
    const char *output = copy->has_outputs ? copy->outputs[number - 1] : NULL;
    uint64_t start;
    struct guarded_mem *root = find_root(copy, number, &start);
    if (!root || !value_may_write_block(copy->value, number))
        return;
    struct stretches left = reflection_unset(&copy->reference, number);
    ARRAY_FOR_EACH(part, &left)
        if (!output ||
            memcmp(output + part->start, block->bytes + part->start, part->end - part->start) != 0)
            mem_note_write(root, box_of_range(start + part->start, part->end - part->start));
    if (copy->leaves_unset)
        confirm(root);
}

void unset_check_outputs(struct launch_copy *copy)
{
    WITH_LOCK()
        for (uint64_t block = 1; is_faithful(copy) && block <= copy->value->blocks.count; block++)
            check_block(copy, block);
}
