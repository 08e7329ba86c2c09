#include "guard/trace/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "guard/objects/kernel.h"
#include "guard/probe.h"
#include "guard/trace/constants.h"

enum { MOST_ITEMS = 8, MOST_CHARACTERS = 120, MOST_BYTES = 16 };

static const struct {
    const char *type, *prefix;
} handles[] = {
    [OBJECT_PLATFORM] = {"cl_platform_id", "platform"},
    [OBJECT_DEVICE] = {"cl_device_id", "device"},
    [OBJECT_CONTEXT] = {"cl_context", "context"},
    [OBJECT_QUEUE] = {"cl_command_queue", "queue"},
    [OBJECT_MEM] = {"cl_mem", "mem"},
    [OBJECT_SAMPLER] = {"cl_sampler", "sampler"},
    [OBJECT_PROGRAM] = {"cl_program", "program"},
    [OBJECT_KERNEL] = {"cl_kernel", "kernel"},
    [OBJECT_EVENT] = {"cl_event", "event"},
};

struct duration_words words_of_duration(uint64_t duration_ns)
{
    static const char *const units[] = {"us", "ms", "s"};
    struct duration_words words;
    size_t unit = 0;
    for (; duration_ns >= 1000000 && unit + 1 < COUNT(units); unit++)
        duration_ns /= 1000;
    if (duration_ns < 1000)
        snprintf(words.text, sizeof words.text, "%" PRIu64 " ns", duration_ns);
    else /* Not %f: the application's locale may want a decimal comma. */
        snprintf(words.text, sizeof words.text, "%" PRIu64 ".%02" PRIu64 " %s", duration_ns / 1000,
                 duration_ns % 1000 / 10, units[unit]);
    return words;
}

void words_put_object(struct text *out, struct record *object)
{
    static uint64_t counts[COUNT(handles)];
    if (!object->trace_number)
        object->trace_number = ++counts[object->type];
    text_printf(out, "%s%" PRIu64, handles[object->type].prefix, object->trace_number);
    const char *name =
        object->type == OBJECT_KERNEL ? ((struct guarded_kernel *)object)->name : NULL;
    if (name) {
        text_puts(out, ":");
        text_escape(out, ESCAPE_QUOTED, name, strlen(name));
    }
}

static void put_address(struct text *out, uintptr_t address)
{
    text_printf(out, address ? "%#" PRIxPTR : "NULL", address);
}

static void put_handle(struct text *out, uintptr_t handle)
{
    struct record *object = handle ? record_find((void *)handle) : NULL;
    if (object)
        words_put_object(out, object);
    else
        put_address(out, handle);
}

static bool is_handle(const char *type)
{
    for (size_t i = 0; i < COUNT(handles); i++)
        if (!strcmp(handles[i].type, type))
            return true;
    return false;
}

/* The checks on pointers may be switched off, and a trace must not be what crashes. */
static bool peek(uintptr_t address, void *copy, size_t size_bytes)
{
    bool is_readable = probe_accessible_bytes(address, size_bytes, false) == size_bytes;
    if (is_readable)
        memcpy(copy, (const void *)address, size_bytes);
    return is_readable;
}

static void put_string(struct text *out, uintptr_t address, size_t size_bytes)
{
    size_t wanted = MIN(size_bytes, MOST_CHARACTERS + 1);
    size_t readable = probe_accessible_bytes(address, wanted, false);
    size_t length = readable ? strnlen((const char *)address, readable) : 0;
    if (length == readable && readable < wanted) {
        put_address(out, address);
        return;
    }
    text_puts(out, "\"");
    text_escape(out, ESCAPE_QUOTED, (const char *)address, MIN(length, MOST_CHARACTERS));
    text_puts(out, length > MOST_CHARACTERS ? "\"..." : "\"");
}

static void put_value(struct text *out, const char *type, uint64_t value)
{
    bool is_signed = !strcmp(type, "cl_int") || !strcmp(type, "cl_GLint");
    if (is_handle(type))
        put_handle(out, value);
    else if (is_signed)
        text_printf(out, "%" PRId32, (int32_t)value);
    else if (constant_put(out, type, value))
        return;
    else if (!strncmp(type, "cl_", 3) || !strcmp(type, "size_t"))
        text_printf(out, "%" PRIu64, value);
    else
        put_address(out, value);
}

static void put_image_format(struct text *out, const void *item)
{
    const cl_image_format *format = item;
    constant_put(out, "cl_channel_order", format->image_channel_order);
    text_puts(out, " ");
    constant_put(out, "cl_channel_type", format->image_channel_data_type);
}

static void put_image_description(struct text *out, const void *item)
{
    const cl_image_desc *image = item;
    constant_put(out, "cl_mem_object_type", image->image_type);
    text_printf(out, " %zux%zux%zu, array_size=%zu, row_pitch=%zu, slice_pitch=%zu, buffer=",
                image->image_width, image->image_height, image->image_depth,
                image->image_array_size, image->image_row_pitch, image->image_slice_pitch);
    put_handle(out, (uintptr_t)image->buffer);
}

static void put_items(struct text *out, const struct api_parameter *parameter, uintptr_t address,
                      size_t count)
{
    union {
        uint64_t number;
        cl_image_desc image;
    } item = {0};
    text_puts(out, "{");
    for (size_t i = 0; i < count; i++, address += parameter->item_bytes) {
        text_puts(out, i ? ", " : "");
        if (i == MOST_ITEMS || parameter->item_bytes > sizeof item ||
            !peek(address, &item, parameter->item_bytes)) {
            text_puts(out, "...");
            break;
        }
        if (!strcmp(parameter->item_type, "cl_image_format"))
            put_image_format(out, &item);
        else if (!strcmp(parameter->item_type, "cl_image_desc"))
            put_image_description(out, &item);
        else
            put_value(out, parameter->item_type, item.number);
    }
    text_puts(out, "}");
}

static bool is_text(const unsigned char *bytes, size_t count, bool is_whole)
{
    for (size_t i = 0; i + is_whole < count; i++)
        if (bytes[i] > '~' || (bytes[i] < ' ' && !isspace(bytes[i])))
            return false;
    return !is_whole || !bytes[count - 1];
}

/* Untyped memory: the answer to the query `key`, or else (0) such as a kernel's argument. */
static void put_data(struct text *out, uintptr_t address, size_t size_bytes, uint64_t key)
{
    unsigned char bytes[MOST_BYTES];
    size_t count = MIN(size_bytes, sizeof bytes);
    uint64_t number = 0;
    if (!count || !peek(address, bytes, count)) {
        put_address(out, address);
        return;
    }
    memcpy(&number, bytes, MIN(count, sizeof number));
    if (key && is_text(bytes, count, count == size_bytes)) {
        put_string(out, address, size_bytes);
        return;
    }
    text_puts(out, "{");
    const char *type = constant_value_type(key);
    if (count == sizeof(void *) && number && record_find((void *)number))
        put_handle(out, number);
    else if (count <= sizeof number && key)
        put_value(out, type ? type : "size_t", number);
    else if (count <= sizeof number)
        text_printf(out, "%#" PRIx64, number);
    else
        for (size_t i = 0; i < count; i++)
            text_printf(out, "%s%02x", i && i % 4 == 0 ? " " : "", bytes[i]);
    text_puts(out, count < size_bytes ? " ...}" : "}");
}

static void put_properties(struct text *out, const struct api_parameter *parameter,
                           uintptr_t address)
{
    static const char *const key_types[][2] = {{"cl_queue_properties", "cl_command_queue_info"},
                                               {"cl_sampler_properties", "cl_sampler_info"}};
    const char *key_type = parameter->item_type;
    for (size_t i = 0; i < COUNT(key_types); i++)
        key_type = strcmp(key_type, key_types[i][0]) ? key_type : key_types[i][1];
    uint64_t pair[2];
    text_puts(out, "{");
    for (size_t i = 0; i < MOST_ITEMS && peek(address, pair, sizeof *pair) && *pair &&
                       peek(address, pair, sizeof pair);
         i++, address += sizeof pair) {
        text_puts(out, i ? ", " : "");
        if (!constant_put(out, key_type, pair[0]))
            text_printf(out, "%#" PRIx64, pair[0]);
        text_puts(out, "=");
        const char *type = constant_value_type(pair[0]);
        put_value(out,
                  pair[0] == CL_CONTEXT_PLATFORM ? "cl_platform_id"
                  : type                         ? type
                                                 : "size_t",
                  pair[1]);
    }
    text_puts(out, "}");
}

static void put_pointer(struct text *out, const struct call *call, unsigned index)
{
    const struct api_parameter *parameter = &call->api->parameters[index];
    uintptr_t address = call->values[index];
    size_t count = parameter->role == ROLE_ANSWER ? call->answer_count
                   : parameter->counted_by        ? call_value(call, parameter->counted_by)
                                                  : parameter->count;
    bool is_filled = parameter->role == ROLE_IN || call->status == CL_SUCCESS;
    if (parameter->role == ROLE_STRING)
        put_string(out, address, SIZE_MAX);
    else if (parameter->role == ROLE_PAIRS)
        put_properties(out, parameter, address);
    else if (!is_filled || !count)
        put_address(out, address);
    else if (!strcmp(parameter->item_type, "void"))
        put_data(out, address, count,
                 parameter->role == ROLE_ANSWER ? call_value(call, PARAM_param_name) : 0);
    else
        put_items(out, parameter, address, count);
}

static void put_argument(struct text *out, const struct call *call, unsigned index)
{
    const struct api_parameter *parameter = &call->api->parameters[index];
    uintptr_t value = call->values[index];
    bool is_status =
        parameter->id == PARAM_execution_status || parameter->id == PARAM_callback_type;
    text_printf(out, "%s=", parameter->name);
    if (call->objects[index])
        words_put_object(out, call->objects[index]);
    else if (!parameter->item_type)
        put_value(out, is_status ? CONSTANTS_OF_STATUS : parameter->type, value);
    else if (!value || call->is_refused || parameter->role == ROLE_RULE ||
             parameter->role == ROLE_OPAQUE)
        put_address(out, value);
    else
        put_pointer(out, call, index);
}

void words_put_arguments(struct text *out, const struct call *call)
{
    for (unsigned i = 0; i < call->api->parameter_count; i++)
        if (call->api->parameters[i].id != PARAM_errcode_ret) {
            text_puts(out, i ? ", " : "");
            put_argument(out, call, i);
        }
}

void words_put_result(struct text *out, const struct call *call)
{
    const char *type = call->api->result_type;
    if (call->status != CL_SUCCESS || !strcmp(type, "cl_int") || !strcmp(type, "void"))
        constant_put_status(out, call->status);
    else
        put_value(out, type, call->result);
}
