#include "runtime/device/imitated.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "program/limits.h"
#include "runtime/core/api.h"

/* ---- Answers ---- */

static uint64_t combine(const struct description_key *key, uint64_t given, uint64_t own)
{
    switch (key->use) {
    case KEY_AS_GIVEN:
        return key->most ? MIN(given, key->most) : given;
    case KEY_LESSER:
        return MIN(given, own);
    case KEY_GREATER:
        return MAX(given, own);
    case KEY_COMMON:
        return given & own;
    default:
        return own;
    }
}

static uint64_t number_at(cl_device_info query, unsigned index, uint64_t own)
{
    const struct imitation *imitation = imitation_get();
    const struct description_key *key = imitation ? description_key_of(query) : NULL;
    if (!key)
        return own;
    if (key->needs && !imitation_offers(imitation, key->needs))
        return 0;
    const struct described *given = description_find(&imitation->description, query);
    /* A 0 would contradict the list that has the extension. */
    if (!given || (key->needs && !given->numbers[0]))
        return own;
    return combine(key, given->numbers[index], own);
}

uint64_t imitated_number(cl_device_info query, uint64_t own)
{
    const struct imitation *imitation = imitation_get();
    if (imitation && query == CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) {
        own = imitation->lock_step_width > 1 ? imitation->lock_step_width : own;
        return MAX(number_at(query, 0, own), 1);
    }
    uint64_t number = number_at(query, 0, own);
    return query == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? number_at(CL_DEVICE_GLOBAL_MEM_SIZE, 0, number)
                                                 : number;
}

uint64_t imitated_item_size(unsigned dim)
{
    return number_at(CL_DEVICE_MAX_WORK_ITEM_SIZES, dim,
                     imitated_number(CL_DEVICE_MAX_WORK_GROUP_SIZE, LIMIT_WORK_GROUP_ITEMS));
}

/* Applications keep binaries by the device's name, and must not take Belay's for the real one's. */
static cl_int reply_name(const struct imitation *imitation, struct reply reply)
{
    struct text name = {0};
    text_printf(&name, "%s (imitated by Belay)", imitation->name);
    return reply_text(reply, &name);
}

/* NULL if the device's own string stands. */
static const char *find_string(const struct imitation *imitation, cl_device_info query)
{
    const struct described *given = description_find(&imitation->description, query);
    if (!given || (query == CL_DEVICE_VERSION && given->numbers[0] != imitation->version) ||
        (query == CL_DEVICE_OPENCL_C_VERSION && given->numbers[0] > 120))
        return NULL;
    return given->text;
}

/* OpenCL has a space after the number in a version, even if nothing follows. */
static cl_int reply_given_string(cl_device_info query, const char *string, struct reply reply)
{
    bool is_bare =
        (query == CL_DEVICE_VERSION && strlen(string) == strlen("OpenCL 1.2")) ||
        (query == CL_DEVICE_OPENCL_C_VERSION && strlen(string) == strlen("OpenCL C 1.2"));
    struct text whole = {0};
    text_printf(&whole, "%s%s", string, is_bare ? " " : "");
    return reply_text(reply, &whole);
}

static cl_int reply_number(struct info_table own, const void *subject,
                           const struct description_key *key, struct reply reply)
{
    uint64_t number = 0;
    cl_int err =
        info_answer(own, subject, key->query, (struct reply){sizeof number, &number, NULL});
    /* Belay's own device does not know a vendor's queries. */
    if (err && !(key->needs && imitation_offers(imitation_get(), key->needs)))
        return err;
    number = imitated_number(key->query, number);
    bool is_wide = key->type == KEY_ULONG || key->type == KEY_BITS;
    return is_wide ? reply_ulong(reply, number) : reply_uint(reply, (cl_uint)number);
}

cl_int imitated_answer(struct info_table own, const void *subject, cl_device_info query,
                       struct reply reply)
{
    const struct imitation *imitation = imitation_get();
    if (!imitation)
        return info_answer(own, subject, query, reply);
    if (query == CL_DEVICE_NAME)
        return reply_name(imitation, reply);
    if (query == CL_DEVICE_NUMERIC_VERSION)
        return reply_uint(
            reply, CL_MAKE_VERSION(imitation->version / 100, imitation->version / 10 % 10, 0));
    const struct description_key *key = description_key_of(query);
    const char *string = key && key->type == KEY_STRING ? find_string(imitation, query) : NULL;
    if (string)
        return reply_given_string(query, string, reply);
    if (!key || key->type >= KEY_STRING)
        return info_answer(own, subject, query, reply);
    if (key->type != KEY_SIZES)
        return reply_number(own, subject, key, reply);
    size_t sizes[] = {imitated_item_size(0), imitated_item_size(1), imitated_item_size(2)};
    return reply_bytes(reply, sizes, sizeof sizes);
}

/* ---- Refusals ---- */

static cl_int refuse_lack(cl_int code, const char *what)
{
    return refuse(code, "the imitated %s does not offer %s", imitation_get()->name, what);
}

cl_int imitated_check_bits(cl_device_info query, uint64_t bits, cl_int code, const char *what)
{
    return imitated_number(query, bits) == bits ? CL_SUCCESS : refuse_lack(code, what);
}

cl_int imitated_check_offer(const char *name, cl_int code, const char *what)
{
    const struct imitation *imitation = imitation_get();
    return !imitation || imitation_offers(imitation, name) ? CL_SUCCESS : refuse_lack(code, what);
}

static _Atomic uint64_t taken_bytes;

cl_int imitated_take_memory(uint64_t size_bytes)
{
    if (!imitation_get())
        return CL_SUCCESS;
    uint64_t limit = imitated_number(CL_DEVICE_GLOBAL_MEM_SIZE, UINT64_MAX), before = taken_bytes;
    while (size_bytes <= limit - before)
        if (atomic_compare_exchange_weak(&taken_bytes, &before, before + size_bytes))
            return CL_SUCCESS;
    return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE,
                  "%" PRIu64 " more bytes do not fit in the imitated %s: %" PRIu64
                  " of its %" PRIu64 " are in use",
                  size_bytes, imitation_get()->name, before, limit);
}

void imitated_return_memory(uint64_t size_bytes)
{
    if (imitation_get())
        taken_bytes -= size_bytes;
}
