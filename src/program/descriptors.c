#include "program/descriptors.h"

#include <string.h>

#include "base/alloc.h"

enum member_type { MEMBER_STRING, MEMBER_NUMBER, MEMBER_FLAG };

struct member {
    unsigned tag;
    enum member_type type;
    size_t offset, size_bytes;
};

#define OF(type, member) offsetof(struct type, member), sizeof(((struct type *)0)->member)

/* Stored binaries hold these tags: never renumber or reuse one. A field that is absent reads as
 * zero, so zero must be the safe meaning of a new one. */
enum { TAG_ARG = 1 };
static const struct member kernel_members[] = {
    {2, MEMBER_STRING, OF(kernel_info, name)},
    {3, MEMBER_STRING, OF(kernel_info, attributes)},
    {4, MEMBER_NUMBER, OF(kernel_info, line)},
    {5, MEMBER_NUMBER, OF(kernel_info, required_local_size[0])},
    {6, MEMBER_NUMBER, OF(kernel_info, required_local_size[1])},
    {7, MEMBER_NUMBER, OF(kernel_info, required_local_size[2])},
    {8, MEMBER_NUMBER, OF(kernel_info, local_bytes)},
    {9, MEMBER_NUMBER, OF(kernel_info, private_bytes)},
    {10, MEMBER_FLAG, OF(kernel_info, allows_non_uniform_groups)},
    {11, MEMBER_FLAG, OF(kernel_info, uses_sub_groups)},
    {12, MEMBER_FLAG, OF(kernel_info, sees_groups)},
    {13, MEMBER_FLAG, OF(kernel_info, only_asks_about_groups)},
    {14, MEMBER_FLAG, OF(kernel_info, may_loop)},
    {15, MEMBER_FLAG, OF(kernel_info, only_shares_variables)},
    {16, MEMBER_FLAG, OF(kernel_info, has_wide_integers)},
    {24, MEMBER_NUMBER, OF(kernel_info, constant_bytes)},
};

static const struct member arg_members[] = {
    {1, MEMBER_STRING, OF(arg_info, name)},
    {2, MEMBER_STRING, OF(arg_info, type_name)},
    {3, MEMBER_STRING, OF(arg_info, base_type_name)},
    {4, MEMBER_NUMBER, OF(arg_info, arg_class)},
    {5, MEMBER_NUMBER, OF(arg_info, access)},
    {6, MEMBER_FLAG, OF(arg_info, is_const)},
    {7, MEMBER_FLAG, OF(arg_info, is_restrict)},
    {8, MEMBER_FLAG, OF(arg_info, is_volatile)},
    {9, MEMBER_FLAG, OF(arg_info, may_be_read)},
    {10, MEMBER_FLAG, OF(arg_info, may_be_written)},
    {11, MEMBER_NUMBER, OF(arg_info, size_bytes)},
    {12, MEMBER_FLAG, OF(arg_info, is_write_unsure)},
    {20, MEMBER_STRING, OF(arg_info, layout)},
};

static void write_members(const struct member *members, size_t count, const void *object,
                          struct text *record)
{
    for (const struct member *member = members; member < members + count; member++) {
        const void *place = (const char *)object + member->offset;
        if (member->type == MEMBER_STRING) {
            record_put_string(record, member->tag, *(char *const *)place);
            continue;
        }
        uint64_t number = 0;
        memcpy(&number, place, member->size_bytes);
        record_put_number(record, member->tag, number);
    }
}

static bool read_members(const struct member *members, size_t count, struct bytes record,
                         void *object)
{
    for (const struct member *member = members; member < members + count; member++) {
        void *place = (char *)object + member->offset;
        if (member->type == MEMBER_STRING) {
            *(const char **)place = record_get(record, member->tag).data;
            continue;
        }
        uint64_t number = record_get_number(record, member->tag);
        if (member->type == MEMBER_FLAG)
            number = number != 0;
        memcpy(place, &number, member->size_bytes);
    }
    return record_is_whole(record);
}

void descriptor_write(const struct kernel_info *kernel, struct text *record)
{
    write_members(kernel_members, COUNT(kernel_members), kernel, record);
    for (unsigned i = 0; i < kernel->arg_count; i++) {
        struct text arg = {0};
        write_members(arg_members, COUNT(arg_members), &kernel->args[i], &arg);
        record_put_record(record, TAG_ARG, &arg);
    }
}

static bool is_valid_arg(const struct arg_info *arg)
{
    return arg->arg_class <= ARG_SAMPLER && arg->access <= ARG_READ_WRITE &&
           arg->size_bytes <= UINT32_MAX;
}

enum build_status descriptor_read(struct bytes record, struct kernel_info *kernel)
{
    *kernel = (struct kernel_info){0};
    if (!read_members(kernel_members, COUNT(kernel_members), record, kernel) || !*kernel->name)
        return BUILD_BAD_BINARY;
    kernel->args = alloc_array(record_count(record, TAG_ARG), sizeof *kernel->args);
    if (!kernel->args)
        return BUILD_NO_MEMORY;
    for (struct bytes value; record_next(&record, TAG_ARG, &value);) {
        struct arg_info *arg = &kernel->args[kernel->arg_count++];
        if (!read_members(arg_members, COUNT(arg_members), value, arg) || !is_valid_arg(arg))
            return BUILD_BAD_BINARY;
    }
    return BUILD_OK;
}
