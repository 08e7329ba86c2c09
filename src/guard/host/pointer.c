#include "guard/host/pointer.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "guard/draft.h"
#include "guard/host/region.h"
#include "guard/objects/query.h"
#include "guard/objects/queue.h"
#include "guard/probe.h"

enum { LONGEST_NAME = 64 };

/* A range that a call would touch, and what is wrong with it. */
struct host_range {
    const char *name;
    uintptr_t start;
    size_t size_bytes, alignment;
    enum pointer_use use;

    enum kind fault;
    size_t usable_bytes;
    bool has_bad_page;
    uintptr_t closed; /* its first byte that only the program can make accessible, or 0 */
    struct region region;
};

static bool is_readable(uintptr_t address)
{
    return probe_accessible_bytes(address, 1, false);
}

static void find_region(const struct call *call, uintptr_t address, bool is_thorough,
                        struct region *region)
{
    /* The record of this very call may have been given a block that the program has just freed. */
    if (call->command && address - (uintptr_t)call->command < sizeof *call->command)
        *region = (struct region){
            .type = REGION_HEAP, .end = UINTPTR_MAX, .is_gone = true, .is_belays_own = true};
    else if (!region_find_on_stack(call, address, is_thorough, region) &&
             !region_find_svm(address, region) &&
             !region_find_static(address, is_thorough, region) &&
             !region_find_allocated(address, is_thorough, region))
        *region = (struct region){.start = address, .end = UINTPTR_MAX};
}

static bool fail(struct host_range *range, enum kind kind, size_t usable_bytes)
{
    range->fault = kind;
    range->usable_bytes = usable_bytes;
    return !guard_is_checking(kind);
}

static bool needs_probe(const struct host_range *range)
{
    const struct region *region = &range->region;
    if (!(range->use == POINTER_WRITE ? region->is_writable : region->is_readable))
        return true;
    bool is_protectable = region->type == REGION_HEAP || region->type == REGION_STATIC ||
                          region->type == REGION_SEGMENT;
    return is_protectable && guard.hooks &&
           guard.hooks->may_be_protected(range->start, range->size_bytes);
}

static size_t room_until(const struct host_range *range, uintptr_t end)
{
    return end > range->start ? end - range->start : 0;
}

/* Pages beyond the object's end, and a file's constants, are not the program's to open. */
static bool may_open_from(const struct host_range *range, size_t room)
{
    const struct region *region = &range->region;
    bool is_static = region->type == REGION_STATIC || region->type == REGION_SEGMENT;
    return range->start + room < region->end && (!is_static || region->is_writable) &&
           probe_may_open(range->start + room, range->size_bytes - room);
}

static bool fail_at_page(struct host_range *range, size_t room)
{
    uintptr_t page = range->start + room;
    bool is_overrun = room && (page >= range->region.end || !is_readable(page));
    if (room && page < range->region.end)
        range->region.type = REGION_UNKNOWN;
    range->has_bad_page = true;
    return fail(range, is_overrun ? KIND_HOST_OUT_OF_BOUNDS : KIND_HOST_INACCESSIBLE, room);
}

static bool fits_region(struct host_range *range)
{
    const struct region *region = &range->region;
    size_t room = room_until(range, MAX(region->end, region->possible_end));
    range->has_bad_page = false;
    range->closed = 0;
    /* Temporaries are inputs. */
    if (range->use == POINTER_READ &&
        saturating_add(range->start, range->size_bytes) <= region->slot_end)
        room = range->size_bytes;
    if (region->is_gone && !fail(range, KIND_HOST_USE_AFTER_FREE, 0))
        return false;
    enum kind overrun = region->is_belays_own ? KIND_HOST_USE_AFTER_FREE : KIND_HOST_OUT_OF_BOUNDS;
    if (region->type && range->size_bytes > room && !fail(range, overrun, room))
        return false;
    if (needs_probe(range)) {
        /* The kernel takes up to milliseconds over a large range. */
        WITHOUT_LOCK(NULL)
            room = probe_accessible_bytes(range->start, range->size_bytes,
                                          range->use == POINTER_WRITE);
        if (room < range->size_bytes && !may_open_from(range, room))
            return fail_at_page(range, room);
        range->closed = room < range->size_bytes ? range->start + room : 0;
    }
    uintptr_t poison =
        region->type == REGION_SVM ? 0 : region_find_poison(range->start, range->size_bytes);
    if (!poison)
        return true;
    range->region.type = REGION_UNKNOWN;
    return fail(range, poison > range->start ? KIND_HOST_OUT_OF_BOUNDS : KIND_HOST_USE_AFTER_FREE,
                poison - range->start);
}

static bool is_sound(const struct call *call, struct host_range *range)
{
    if (!range->start || !range->size_bytes)
        return true;
    if (guard.follows_custody)
        upcalls.note_pointer(range->start, range->size_bytes);
    find_region(call, range->start, false, &range->region);
    bool fits = fits_region(range);
    if (!fits) {
        find_region(call, range->start, true, &range->region);
        fits = fits_region(range);
    }
    return fits && (!(range->start & (range->alignment - 1)) ||
                    fail(range, KIND_HOST_MISALIGNED, range->size_bytes));
}

static void describe_region(struct draft *draft, const struct host_range *range)
{
    static const char *const nouns[] = {
        [REGION_HEAP] = "a heap block",     [REGION_MAPPING] = "a mapping",
        [REGION_SVM] = "an SVM allocation", [REGION_STATIC] = "the static variable",
        [REGION_SEGMENT] = "static data",   [REGION_VARIABLE] = "the local variable",
        [REGION_FRAME] = "the stack frame", [REGION_STACK] = "the stack",
        [REGION_UNMAPPED] = "a mapping",
    };
    const struct region *region = &range->region;
    draft_add(draft, "%s", nouns[region->type]);
    if (region->name)
        draft_add(draft, region->type == REGION_FRAME ? " of '%s'" : " '%s'", region->name);
    size_t size_bytes = region->end - region->start;
    if (region->type <= REGION_VARIABLE)
        draft_add(draft, " of %zu byte%s", size_bytes, text_plural(size_bytes));
    draft_relate(draft, region->released, "released");
    draft_relate(draft,
                 region->allocated_from ? callsite_intern(&region->allocated_from, 1)
                                        : region->created,
                 "allocated");
}

static void describe_overrun(struct draft *draft, const struct host_range *range)
{
    size_t usable_bytes = range->usable_bytes;
    if (range->region.type) {
        usable_bytes = room_until(range, range->region.end);
        size_t offset = range->start - range->region.start;
        if (offset && range->region.type <= REGION_VARIABLE)
            draft_add(draft, ", which is at offset %zu of ", offset);
        else if (offset)
            draft_add(draft, ", which is %zu bytes from the end of ", usable_bytes);
        else
            draft_add(draft, ", which is ");
        describe_region(draft, range);
    } else {
        draft_add(draft, ", but the memory there ends after %zu", usable_bytes);
    }
    size_t ratio = usable_bytes && range->size_bytes % usable_bytes == 0
                       ? range->size_bytes / usable_bytes
                       : 0;
    if (ratio == 2 || ratio == 4 || ratio == 8 || ratio == 16)
        draft_hint(draft,
                   "that is exactly %zu times its size: check the call and the allocation for "
                   "element sizes, and for counts taken for bytes",
                   ratio);
}

static void describe_gone(struct draft *draft, const struct host_range *range)
{
    if (range->region.type == REGION_STACK) {
        draft_add(draft, ", a local variable of a function that has returned");
    } else if (range->region.is_belays_own) {
        draft_add(draft, ", in memory that has been released, and is Belay's own by now");
    } else if (range->region.type) {
        draft_add(draft, ", in ");
        describe_region(draft, range);
        draft_add(draft, " that has been released");
    } else {
        draft_add(draft, ", which AddressSanitizer says is no longer in use");
    }
}

static void describe_inaccessible(struct draft *draft, const struct host_range *range)
{
    uintptr_t first = range->start + range->usable_bytes;
    const char *state = probe_is_mapped(first) ? "mapped with no access" : "not mapped";
    draft_add(draft, ", but %p is %s", (void *)first, is_readable(first) ? "read-only" : state);
    if (range->region.type == REGION_STATIC) {
        draft_add(draft, ": it is in ");
        describe_region(draft, range);
    }
    if (range->start < 16 * (uintptr_t)PAGE_BYTES)
        draft_hint(draft, "so small an address is a value given in place of a pointer, or an "
                          "offset from NULL");
}

static void describe_misaligned(struct draft *draft, const struct host_range *range)
{
    draft_add(draft, ", but %p is not a multiple of %zu, as its type requires",
              (void *)range->start, range->alignment);
}

static const char *verb_of(const struct host_range *range)
{
    return range->use == POINTER_WRITE ? "would write" : "would read";
}

static struct draft *report(const struct call *call, const struct host_range *range,
                            enum severity severity, const char *claim)
{
    static const struct {
        const char *complaint;
        void (*describe)(struct draft *, const struct host_range *);
    } faults[KIND_COUNT] = {
        [KIND_HOST_OUT_OF_BOUNDS] = {"is too small", describe_overrun},
        [KIND_HOST_USE_AFTER_FREE] = {"no longer exists", describe_gone},
        [KIND_HOST_INACCESSIBLE] = {"is not accessible", describe_inaccessible},
        [KIND_HOST_MISALIGNED] = {"is misaligned", describe_misaligned},
    };
    struct draft *draft =
        draft_open(range->fault, severity, callsite_current(), "the memory given to %s as '%s' %s",
                   call->api->name, range->name, faults[range->fault].complaint);
    draft_add(draft, "the call %s %zu byte%s at '%s'", claim, range->size_bytes,
              text_plural(range->size_bytes), range->name);
    assert(faults[range->fault].describe);
    faults[range->fault].describe(draft, range);
    return draft;
}

static cl_int error_code_for(const struct call *call, const char *name)
{
    static const struct {
        enum api_parameter_id parameter;
        cl_int code;
    } codes[] = {
        {PARAM_arg_value, CL_INVALID_ARG_VALUE},
        {PARAM_event_wait_list, CL_INVALID_EVENT_WAIT_LIST},
        {PARAM_global_work_offset, CL_INVALID_GLOBAL_OFFSET},
        {PARAM_global_work_size, CL_INVALID_GLOBAL_WORK_SIZE},
        {PARAM_host_ptr, CL_INVALID_HOST_PTR},
        {PARAM_image_desc, CL_INVALID_IMAGE_DESCRIPTOR},
        {PARAM_image_format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR},
        {PARAM_local_work_size, CL_INVALID_WORK_GROUP_SIZE},
    };
    if (call_is(call, API_clBuildProgram) && !strcmp(name, api_parameter_names[PARAM_options]))
        return CL_INVALID_BUILD_OPTIONS;
    for (size_t i = 0; i < COUNT(codes); i++)
        if (!strcmp(api_parameter_names[codes[i].parameter], name))
            return codes[i].code;
    return CL_INVALID_VALUE;
}

static struct draft *refuse_range(struct call *call, const struct host_range *range)
{
    /* The spec has a code of its own for a buffer that is larger than the SVM under it. */
    bool overruns_svm =
        range->fault == KIND_HOST_OUT_OF_BOUNDS && range->region.type == REGION_SVM &&
        (call_is(call, API_clCreateBuffer) || call_is(call, API_clCreateBufferWithProperties));
    call_refuse(call, overruns_svm ? CL_INVALID_BUFFER_SIZE : error_code_for(call, range->name));
    return report(call, range, SEVERITY_ERROR, verb_of(range));
}

void pointer_note_closed(const struct call *call, uintptr_t address)
{
    if (!guard_is_checking(KIND_HOST_INACCESSIBLE))
        return;
    draft_add(draft_open(KIND_UNCHECKED, SEVERITY_WARNING, callsite_current(),
                         "%s needs memory that is not accessible yet", call->api->name),
              "the program handles page faults itself, and may open %p when it is touched, so the "
              "call goes ahead",
              (void *)address);
}

/* For a range that has passed: says so if it has closed pages, or goes beyond an end that is not
 * certain. */
static void voice_doubt(const struct call *call, struct host_range *range)
{
    const struct region *region = &range->region;
    if (range->closed && range->closed - range->start < range->size_bytes)
        pointer_note_closed(call, range->closed);
    if (!region->possible_end || region->may_be_joined ||
        range->size_bytes <= room_until(range, region->end) ||
        !guard_is_checking(KIND_HOST_OUT_OF_BOUNDS))
        return;
    if (!region->may_have_grown) {
        range->fault = KIND_HOST_OUT_OF_BOUNDS;
        draft_add(report(call, range, SEVERITY_WARNING, verb_of(range)),
                  "; what follows may be the program's too, so the call goes ahead");
        return;
    }
    struct draft *draft = draft_open(KIND_UNCHECKED, SEVERITY_WARNING, callsite_current(),
                                     "the size of the memory given to %s as '%s' is not known",
                                     call->api->name, range->name);
    draft_add(draft, "the call %s %zu bytes at '%s'", verb_of(range), range->size_bytes,
              range->name);
    describe_overrun(draft, range);
    draft_add(draft, ", unless code that calls the C library's realloc directly has grown it");
}

static bool conclude(struct call *call, struct host_range *range, bool is_passed)
{
    if (is_passed)
        voice_doubt(call, range);
    else
        refuse_range(call, range);
    return is_passed;
}

bool pointer_check(struct call *call, const char *name, const void *pointer, size_t size_bytes,
                   size_t alignment, enum pointer_use use)
{
    struct host_range range = {name, (uintptr_t)pointer, size_bytes, alignment, .use = use};
    return conclude(call, &range, is_sound(call, &range));
}

/* Pages before a box, or between its rows, are never touched. */
static bool are_rows_accessible(const struct host_range *range, struct box box)
{
    if (range->size_bytes == box.width || range->size_bytes > UINTPTR_MAX - range->start ||
        box.row_pitch < box.width || box.slice_pitch / box.rows < box.row_pitch)
        return false;
    for (size_t slice = 0; slice < box.slices; slice++)
        for (size_t row = 0; row < box.rows; row++) {
            size_t offset = box.offset + slice * box.slice_pitch + row * box.row_pitch;
            if (probe_accessible_bytes(range->start + offset, box.width,
                                       range->use == POINTER_WRITE) < box.width)
                return false;
        }
    return true;
}

bool pointer_check_box(struct call *call, const char *name, const void *pointer, struct box box,
                       enum pointer_use use)
{
    /* From the pointer itself, so that an origin cannot carry the range into another object. */
    struct host_range range = {name, (uintptr_t)pointer,
                               saturating_add(box.offset, box_extent(box)), 1, .use = use};
    return conclude(call, &range,
                    is_sound(call, &range) ||
                        (range.has_bad_page && are_rows_accessible(&range, box)));
}

void pointer_refuse_null(struct call *call, const char *name)
{
    call_refuse(call, CL_INVALID_VALUE);
    if (call_is_explained())
        draft_add(draft_open(KIND_API_ERROR, SEVERITY_ERROR, callsite_current(),
                             "%s failed with CL_INVALID_VALUE", call->api->name),
                  "'%s' is NULL", name);
}

bool pointer_is_writable(const struct call *call, const void *pointer, size_t size_bytes,
                         size_t alignment)
{
    return is_sound(call, &(struct host_range){"", (uintptr_t)pointer, size_bytes, alignment,
                                               .use = POINTER_WRITE});
}

size_t pointer_check_answer(struct call *call, const char *name, void *array, size_t capacity,
                            size_t needed, size_t item_bytes, size_t alignment)
{
    struct host_range stated = {name, (uintptr_t)array, saturating_multiply(capacity, item_bytes),
                                alignment, .use = POINTER_WRITE};
    /* An empty answer still needs a capacity: drivers refuse an array without one. */
    needed = MIN(MAX(needed, 1), capacity);
    if (!pointer_check(call, name, array, needed * item_bytes, alignment, POINTER_WRITE))
        return capacity;
    if (is_sound(call, &stated)) {
        if (needed < capacity)
            voice_doubt(call, &stated);
        return capacity;
    }
    draft_add(report(call, &stated, SEVERITY_WARNING, "says there is room for"),
              "; this answer fits, but a longer one would not");
    return needed;
}

void pointer_check_string(struct call *call, const char *name, const char *string)
{
    struct host_range range = {name, (uintptr_t)string, 1, 1, .use = POINTER_READ};
    for (size_t checked = 0; string; checked = range.size_bytes) {
        /* A page at first, then ever more: long sources are common. */
        range.size_bytes = 2 * checked + PAGE_BYTES - (range.start + 2 * checked) % PAGE_BYTES;
        bool is_whole = is_sound(call, &range);
        size_t usable_bytes = is_whole ? range.size_bytes : range.usable_bytes;
        const char *end =
            usable_bytes > checked ? memchr(string + checked, 0, usable_bytes - checked) : NULL;
        if (end) {
            range.size_bytes = (size_t)(end + 1 - string);
            voice_doubt(call, &range);
            return;
        }
        if (!is_whole) {
            range.size_bytes = usable_bytes + 1;
            struct draft *draft = refuse_range(call, &range);
            if (usable_bytes)
                draft_add(draft, "; the string has no NUL at its end");
            return;
        }
    }
}

/* Whether the first `count` words of a list can be read. */
static bool check_words(struct call *call, const char *name, const void *list, size_t count)
{
    struct host_range range = {name, (uintptr_t)list, count * sizeof(cl_ulong), _Alignof(cl_ulong),
                               .use = POINTER_READ};
    if (is_sound(call, &range)) {
        voice_doubt(call, &range);
        return true;
    }
    struct draft *draft = refuse_range(call, &range);
    if (count > 1)
        draft_add(draft, "; the list has no 0 at its end");
    return false;
}

void pointer_check_pairs(struct call *call, const char *name, const void *list)
{
    size_t key = 0;
    while (list && check_words(call, name, list, key + 1) && word_at(list, key))
        key += 2;
}

void pointer_check_partition(struct call *call, const cl_device_partition_property *list)
{
    uintptr_t scheme = list ? word_at(list, 0) : 0;
    bool is_pair =
        scheme == CL_DEVICE_PARTITION_EQUALLY || scheme == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
    bool has_names = scheme == CL_DEVICE_PARTITION_BY_NAMES_INTEL;
    /* Only the driver knows the shape of any other scheme, and it refuses those that it lacks. */
    if (!is_pair && !has_names && scheme != CL_DEVICE_PARTITION_BY_COUNTS)
        return;
    cl_ulong end = has_names ? (cl_ulong)CL_PARTITION_BY_NAMES_LIST_END_INTEL : 0;
    size_t index = is_pair ? 2 : 1;
    while (check_words(call, "properties", list, index + 1) && word_at(list, index) != end)
        index++;
}

void pointer_check_strings(struct call *call, const char *name, size_t count,
                           const char *const *strings, const size_t *lengths)
{
    char element[LONGEST_NAME];
    for (size_t i = 0; strings && i < count && !call->is_refused; i++) {
        snprintf(element, sizeof element, "%s[%zu]", name, i);
        if (lengths && lengths[i])
            pointer_check(call, element, strings[i], lengths[i], 1, POINTER_READ);
        else
            pointer_check_string(call, element, strings[i]);
    }
}

void pointer_check_blocks(struct call *call, const char *name, size_t count, const void *blocks,
                          const size_t *sizes, enum pointer_use use)
{
    char element[LONGEST_NAME];
    for (size_t i = 0; blocks && sizes && i < count && !call->is_refused; i++) {
        snprintf(element, sizeof element, "%s[%zu]", name, i);
        pointer_check(call, element, (const void *)word_at(blocks, i), sizes[i], 1, use);
    }
}

void pointer_check_binaries(struct call *call, cl_program program, cl_program_info name,
                            size_t size_bytes, void *value)
{
    if (name != CL_PROGRAM_BINARIES || !value)
        return;
    const cl_icd_dispatch *driver = call->route->driver;
    cl_uint count = 0;
    OWNED size_t *sizes = NULL;
    WITHOUT_LOCK(call) {
        driver->clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL);
        sizes = (size_t *)QUERY_STRING(driver->clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    }
    if (count <= size_bytes / sizeof(void *))
        pointer_check_blocks(call, "param_value", count, value, sizes, POINTER_WRITE);
}
