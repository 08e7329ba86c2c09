/* Each buffer keeps a list of who has written which part of it, and as what. A kernel may keep to
 * any part of its argument, and one buffer may hold several arrays. So a reader is accused only if
 * it disagrees with every writer whose part it meets. */
#include "guard/types/rules.h"

#include <xxhash.h>

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/objects/svm.h"
#include "guard/types/compare.h"
#include "guard/vendor/build.h"

enum { MOST_WRITERS = 8 }; /* past which the buffer's type is unknown */

/* The host, a kernel, or with neither's layout something that may have written anything. */
struct writer {
    struct host_data host; /* always with the range, in the root buffer */
    const struct parameter *parameter;
    const struct callsite *site;
};

struct typed_contents {
    const void *mapped; /* the latest mapping, while it lasts */
    struct box mapped_box;
    cl_map_flags map_flags;
    size_t count;
    struct writer writers[MOST_WRITERS];
};

/* ---- Kernels' parameters ---- */

/* A buffer may outlive the kernel that wrote it, so equal ones share a record that is never freed.
 */
struct parameter {
    const char *kernel, *name;
    bool has_layout;
    struct layout layout; /* the two names follow it */
};

static uint64_t hash_string(const char *string, uint64_t seed)
{
    return XXH3_64bits_withSeed(string, strlen(string), seed);
}

static const struct parameter *find_parameter(const struct kernel_info *info, unsigned index)
{
    static struct map known;
    const struct arg_info *arg = &info->args[index];
    uint64_t hash = hash_string(arg->layout, hash_string(arg->name, hash_string(info->name, 0)));
    const void *key = (const void *)(hash_string(arg->type_name, hash) | 1);
    struct parameter *parameter = map_get(&known, key);
    if (parameter)
        return parameter;
    size_t kernel_bytes = strlen(info->name) + 1, name_bytes = strlen(arg->name) + 1;
    parameter = alloc_zeroed(sizeof *parameter + kernel_bytes + name_bytes);
    if (!parameter || !map_put(&known, key, parameter)) {
        free(parameter);
        return NULL;
    }
    char *names = (char *)(parameter + 1);
    parameter->kernel = memcpy(names, info->name, kernel_bytes);
    parameter->name = memcpy(names + kernel_bytes, arg->name, name_bytes);
    parameter->has_layout = layout_decode(arg->layout, arg->type_name, &parameter->layout);
    return parameter;
}

static struct kernel_data view_of(const struct parameter *parameter, size_t start, size_t end)
{
    if (!parameter || !parameter->has_layout)
        return (struct kernel_data){0};
    return (struct kernel_data){&parameter->layout, start, end, .kernel = parameter->kernel,
                                .argument = parameter->name};
}

static const struct kernel_info *find_info(struct call *call, const struct guarded_kernel *kernel,
                                           unsigned index)
{
    return guard_is_checking(KIND_TYPE_MISMATCH) && index < kernel->arg_count
               ? build_find_info(call, kernel)
               : NULL;
}

/* ---- Arguments ---- */

static struct host_data describe_host(const void *pointer, size_t size_bytes, const void *purpose,
                                      bool has_values)
{
    struct host_data host = {host_type_find((uintptr_t)pointer, size_bytes, purpose),
                             .end = size_bytes, .has_evidence = has_values};
    if (host.type.layout && has_values)
        host.evidence = evidence_gather(host.type.layout, (uintptr_t)pointer, size_bytes);
    return host;
}

void types_check_value(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                       size_t size_bytes, const void *value)
{
    const struct kernel_info *info = value ? find_info(call, kernel, index) : NULL;
    if (!info || info->args[index].arg_class != ARG_VALUE)
        return;
    const struct parameter *parameter = find_parameter(info, index);
    struct kernel_data taken = view_of(parameter, 0, size_bytes);
    /* The driver's refusal says all that there is to say of a number of the wrong size. */
    if (!taken.layout || (size_bytes != taken.layout->size_bytes && !taken.layout->is_struct))
        return;
    taken.is_by_value = true;
    struct host_data given = describe_host(value, size_bytes, parameter, true);
    if (given.type.layout && given.type.layout->is_struct &&
        given.type.layout->size_bytes < size_bytes)
        return;
    struct mismatch mismatch = mismatch_find(&given, &taken, TO_KERNEL);
    if (mismatch.cause)
        draft_label(mismatch_report(mismatch, &given, &taken), "set");
}

/* The host may not look at the values now, since it need not have mapped them. */
void types_check_svm(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                     const void *pointer)
{
    const struct kernel_info *info = find_info(call, kernel, index);
    const struct guarded_svm *block = info ? svm_find((uintptr_t)pointer) : NULL;
    if (!block)
        return;
    size_t size_bytes = block->start + block->size_bytes - (uintptr_t)pointer;
    const struct parameter *parameter = find_parameter(info, index);
    struct kernel_data taken = view_of(parameter, 0, size_bytes);
    struct host_data given = describe_host(pointer, size_bytes, parameter, false);
    struct mismatch mismatch = mismatch_find(&given, &taken, EITHER_WAY);
    if (mismatch.cause)
        draft_label(mismatch_report(mismatch, &given, &taken), "set");
}

/* ---- Buffers ---- */

static struct typed_contents *contents_of(struct guarded_mem *mem)
{
    if (!mem->root->types)
        mem->root->types = alloc_zeroed(sizeof *mem->root->types);
    return mem->root->types;
}

static bool covers(const struct writer *outer, const struct writer *inner)
{
    return outer->host.start <= inner->host.start && inner->host.end <= outer->host.end;
}

/* A kernel need not have written all of its argument. It replaces only its own earlier launches,
 * and an array of the host's that takes in the whole argument. */
static bool replaces(const struct writer *writer, const struct writer *earlier)
{
    if (!writer->parameter)
        return covers(writer, earlier);
    return covers(earlier, writer) &&
           (earlier->parameter ? earlier->parameter == writer->parameter && covers(writer, earlier)
                               : earlier->site != NULL);
}

static void add_writer(struct guarded_mem *mem, struct writer writer)
{
    struct typed_contents *contents = contents_of(mem);
    if (!contents)
        return;
    size_t count = 0;
    for (size_t i = 0; i < contents->count; i++)
        if (!replaces(&writer, &contents->writers[i]))
            contents->writers[count++] = contents->writers[i];
    if (count == MOST_WRITERS) {
        writer = (struct writer){.host.end = mem->root->size_bytes};
        count = 0;
    }
    contents->writers[count] = writer;
    contents->count = count + 1;
}

/* Compares a reader, which is the host or a kernel, with the writers of the other sort. */
static void check_reader(const struct guarded_mem *mem, const struct writer *reader)
{
    const struct typed_contents *contents = mem->root->types;
    enum direction direction = reader->parameter ? TO_KERNEL : FROM_KERNEL;
    const struct writer *latest = NULL;
    const struct host_data *host = NULL;
    struct kernel_data kernel;
    struct mismatch mismatch;
    for (size_t i = 0; contents && i < contents->count; i++) {
        const struct writer *writer = &contents->writers[i];
        if (writer->host.end <= reader->host.start || reader->host.end <= writer->host.start)
            continue;
        const struct writer *launch = reader->parameter ? reader : writer;
        host = reader->parameter ? &writer->host : &reader->host;
        kernel = view_of(launch->parameter, launch->host.start, launch->host.end);
        mismatch = mismatch_find(host, &kernel, direction);
        if (!mismatch.cause)
            return;
        latest = writer;
    }
    if (!latest)
        return;
    struct draft *draft = mismatch_report(mismatch, host, &kernel);
    draft_label(draft, reader->parameter ? "enqueued" : "read");
    draft_relate(draft, latest->site, reader->parameter ? "data given" : "kernel enqueued");
}

static struct writer describe_part(const struct guarded_mem *mem, struct box box)
{
    size_t start = mem->offset + box.offset;
    return (struct writer){.host = {.start = start, .end = start + box_extent(box)}};
}

/* Of a rectangle only the first row is looked at, and the others may start anywhere in an element.
 */
static struct writer describe_transfer(const struct guarded_mem *mem, struct box box,
                                       const void *pointer, struct box host_box, bool has_values)
{
    struct writer writer = describe_part(mem, box);
    struct host_data host =
        describe_host((const char *)pointer + host_box.offset, host_box.width, NULL, has_values);
    host.start = writer.host.start;
    host.end = writer.host.end;
    if (host.type.layout && host.type.layout->is_struct && box_extent(box) != box.width)
        host.type.layout = NULL;
    return (struct writer){host, .site = callsite_current()};
}

void types_note_write(struct guarded_mem *mem, struct box box, const void *pointer,
                      struct box host_box)
{
    if (guard_is_checking(KIND_TYPE_MISMATCH) && pointer)
        add_writer(mem, describe_transfer(mem, box, pointer, host_box, true));
}

void types_note_copy(struct guarded_mem *mem, struct box box)
{
    if (guard_is_checking(KIND_TYPE_MISMATCH))
        add_writer(mem, describe_part(mem, box));
}

static bool has_kernel_written(const struct guarded_mem *mem)
{
    for (size_t i = 0; mem->root->types && i < mem->root->types->count; i++)
        if (mem->root->types->writers[i].parameter)
            return true;
    return false;
}

void types_check_read(struct guarded_mem *mem, struct box box, const void *pointer,
                      struct box host_box)
{
    if (!has_kernel_written(mem))
        return;
    struct writer reader = describe_transfer(mem, box, pointer, host_box, false);
    check_reader(mem, &reader);
}

void types_note_map(struct guarded_mem *mem, struct box box, cl_map_flags flags,
                    const void *pointer)
{
    struct typed_contents *contents =
        guard_is_checking(KIND_TYPE_MISMATCH) ? contents_of(mem) : NULL;
    if (!contents)
        return;
    if (flags != CL_MAP_READ)
        types_note_copy(mem, box);
    contents->mapped = pointer;
    contents->mapped_box = box;
    contents->mapped_box.offset += mem->offset;
    contents->map_flags = flags;
}

void types_check_unmap(struct guarded_mem *mem, const void *pointer)
{
    struct typed_contents *contents = mem->root->types;
    if (!contents || !pointer || contents->mapped != pointer)
        return;
    struct box box = contents->mapped_box;
    contents->mapped = NULL;
    if (contents->map_flags == CL_MAP_READ)
        types_check_read(mem->root, box, pointer, box_of_range(0, box.width));
    else
        types_note_write(mem->root, box, pointer, box_of_range(0, box.width));
}

void types_check_launch(struct call *call, const struct guarded_kernel *kernel)
{
    if (!guard_is_checking(KIND_TYPE_MISMATCH) || guard.may_miss_arguments)
        return;
    const struct kernel_info *info = build_find_info(call, kernel);
    for (unsigned i = 0; i < kernel->arg_count; i++) {
        struct record *object = kernel->args[i].object;
        struct guarded_mem *mem = (struct guarded_mem *)object;
        if (!object || object->type != OBJECT_MEM || (info && info->args[i].arg_class == ARG_VALUE))
            continue;
        struct writer launch = describe_part(mem, box_of_range(0, mem->size_bytes));
        launch.parameter = info ? find_parameter(info, i) : NULL;
        launch.site = launch.parameter ? callsite_current() : NULL;
        if (launch.parameter)
            check_reader(mem, &launch);
        if (!(mem->flags & CL_MEM_READ_ONLY) && (!info || info->args[i].may_be_written))
            add_writer(mem, launch);
    }
}
