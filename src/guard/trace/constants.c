#include "guard/trace/constants.h"

#include <inttypes.h>
#include <string.h>

#include "guard/errors.h"

static const struct {
    uint64_t key;
    const char *type;
} value_types[] = {
    {CL_DEVICE_TYPE, "cl_device_type"},
    {CL_DEVICE_SINGLE_FP_CONFIG, "cl_device_fp_config"},
    {CL_DEVICE_DOUBLE_FP_CONFIG, "cl_device_fp_config"},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, "cl_command_queue_properties"},
    {CL_QUEUE_PROPERTIES, "cl_command_queue_properties"},
    {CL_MEM_TYPE, "cl_mem_object_type"},
    {CL_MEM_FLAGS, "cl_mem_flags"},
    {CL_SAMPLER_NORMALIZED_COORDS, "cl_bool"},
    {CL_SAMPLER_ADDRESSING_MODE, "cl_addressing_mode"},
    {CL_SAMPLER_FILTER_MODE, "cl_filter_mode"},
    {CL_PROGRAM_BINARY_TYPE, "cl_program_binary_type"},
    {CL_EVENT_COMMAND_TYPE, "cl_command_type"},
    {CL_EVENT_COMMAND_EXECUTION_STATUS, CONSTANTS_OF_STATUS},
};

const char *constant_value_type(uint64_t key)
{
    for (size_t i = 0; i < COUNT(value_types); i++)
        if (value_types[i].key == key)
            return value_types[i].type;
    return NULL;
}

static void put_flags(struct text *out, const struct constant *flag, uint64_t value)
{
    const char *separator = "";
    for (; flag->name; flag++)
        if (!(flag->value & (flag->value - 1)) && (value & flag->value)) {
            text_printf(out, "%s%s", separator, flag->name);
            value &= ~flag->value;
            separator = "|";
        }
    if (value || !*separator)
        text_printf(out, "%s%#" PRIx64, separator, value);
}

bool constant_put(struct text *out, const char *type, uint64_t value)
{
    const struct constant_group *group = constant_groups;
    while (group->type && strcmp(group->type, type) != 0)
        group++;
    if (!group->type)
        return false;
    const struct constant *constant = group->constants;
    while (constant->name && constant->value != value)
        constant++;
    if (constant->name)
        text_puts(out, constant->name);
    else if (group->is_bitfield)
        put_flags(out, group->constants, value);
    else if (!strcmp(type, CONSTANTS_OF_STATUS))
        constant_put_status(out, (int32_t)value);
    else
        text_printf(out, "%#" PRIx64, value);
    return true;
}

void constant_put_status(struct text *out, int32_t status)
{
    const struct error_code *code = error_code_find(status);
    if (code || status == CL_SUCCESS)
        text_puts(out, code ? code->name : "CL_SUCCESS");
    else
        text_printf(out, "%" PRId32, status);
}
