/* Captured launches: as files, and as the records inside them. In a record, a binary is sealed anew
 * so that it gets past its checksum. */
#include <stdlib.h>

#include "fuzz.h"
#include "launch/elements.h"
#include "launch/encoding.h"
#include "launch/file.h"
#include "launch/objects.h"
#include "program/container.h"

enum { BINARY_HEADER_BYTES = 32 };

static void use_memory(const struct launch_value *value, size_t index)
{
    const struct value_arg *arg = &value->args[index];
    const struct value_block *block = value_block_of(value, arg);
    struct elements elements = elements_of(value, index);
    struct text words = {0};
    assert(elements_find_difference(&elements, block->bytes, block->bytes, 0) == elements.count);
    if (elements.count) {
        element_put_name(&elements, elements.count - 1, &words);
        element_put_value(&elements, block->bytes, elements.count - 1, &words);
    }
    if (index < value->kernel->arg_count && value->kernel->args[index].arg_class == ARG_IMAGE) {
        size_t packed_bytes = value_image_of(value, index).packed_bytes;
        assert(packed_bytes <= arg->size_bytes);
        value_pack_image(arg, block->bytes, text_reserve(&words, packed_bytes));
    }
    text_free(&words);
}

static void use(struct launch_value *value)
{
    for (size_t i = 0; value && i < value->arg_count; i++)
        if (value->args[i].block)
            use_memory(value, i);
    value_destroy(value);
}

static void use_record(struct bytes input, struct text *problem)
{
    struct bytes binary = record_get(input, LAUNCH_BINARY);
    struct text sealed = {0}, record = {0};
    size_t skipped = MIN(binary.size, BINARY_HEADER_BYTES);
    container_seal((struct bytes){binary.data + skipped, binary.size - skipped}, &sealed);
    record_put_record(&record, LAUNCH_BINARY, &sealed);
    text_append(&record, input.data, input.size);
    use(value_decode(bytes_of_text(&record), problem));
    text_free(&record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    struct text problem = {0};
    use(launch_file_open(input, &problem));
    use_record(input, &problem);
    text_free(&problem);
    return 0;
}
