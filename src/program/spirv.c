#include "program/spirv.h"

#include <string.h>

enum {
    SPIRV_MAGIC = 0x07230203,
    HEADER_WORDS = 5,
    OP_SPEC_CONSTANT_TRUE = 48,
    OP_SPEC_CONSTANT_FALSE = 49,
    OP_SPEC_CONSTANT = 50,
    OP_CONSTANT_FALSE = 42,
    OP_CONSTANT = 43,
    OP_CONSTANT_NULL = 46,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_FUNCTION = 54,
    OP_DECORATE = 71,
    DECORATION_SPEC_ID = 1,
};

struct spirv_module {
    const char *bytes;
    size_t word_count;
    bool is_swapped;
};

/* Past the end it gives 0, so an instruction that lacks operands is harmless. */
static uint32_t word_at(const struct spirv_module *module, size_t index)
{
    uint32_t word = 0;
    if (index < module->word_count)
        memcpy(&word, module->bytes + index * sizeof word, sizeof word);
    return module->is_swapped ? __builtin_bswap32(word) : word;
}

static unsigned opcode_at(const struct spirv_module *module, size_t index)
{
    return word_at(module, index) & 0xffff;
}

static size_t length_at(const struct spirv_module *module, size_t index)
{
    return word_at(module, index) >> 16;
}

static struct spirv_module module_of(const void *il, size_t size_bytes)
{
    struct spirv_module module = {il, size_bytes / sizeof(uint32_t), false};
    module.is_swapped = word_at(&module, 0) != SPIRV_MAGIC;
    return module;
}

bool program_is_spirv(const void *il, size_t size_bytes)
{
    struct spirv_module module = module_of(il, size_bytes);
    size_t at = HEADER_WORDS;
    while (length_at(&module, at))
        at += length_at(&module, at);
    return word_at(&module, 0) == SPIRV_MAGIC && at * sizeof(uint32_t) == size_bytes;
}

/* Decorations, types and constants all come before the first function. */
static bool is_declaration(const struct spirv_module *module, size_t at)
{
    return length_at(module, at) && opcode_at(module, at) != OP_FUNCTION;
}

/* Where the instruction is that has an opcode from `first` to `last`, and `id` as its word number
 * `operand`; 0 if there is none. */
static size_t find_definition(const struct spirv_module *module, unsigned first, unsigned last,
                              size_t operand, uint32_t id)
{
    for (size_t at = HEADER_WORDS; is_declaration(module, at); at += length_at(module, at))
        if (opcode_at(module, at) >= first && opcode_at(module, at) <= last &&
            length_at(module, at) > operand && word_at(module, at + operand) == id)
            return at;
    return 0;
}

/* Where the next constant with this specialisation id is defined, or 0. `at` keeps the place. */
static size_t next_constant(const struct spirv_module *module, uint32_t spec_id, size_t *at)
{
    while (is_declaration(module, *at)) {
        size_t here = *at;
        *at += length_at(module, here);
        if (opcode_at(module, here) == OP_DECORATE &&
            word_at(module, here + 2) == DECORATION_SPEC_ID && word_at(module, here + 3) == spec_id)
            return find_definition(module, OP_SPEC_CONSTANT_TRUE, OP_SPEC_CONSTANT, 2,
                                   word_at(module, here + 1));
    }
    return 0;
}

size_t program_spec_constant_bytes(const void *il, size_t size_bytes, uint32_t id)
{
    struct spirv_module module = module_of(il, size_bytes);
    size_t constant = next_constant(&module, id, &(size_t){HEADER_WORDS});
    if (!constant)
        return 0;
    if (opcode_at(&module, constant) != OP_SPEC_CONSTANT)
        return 1; /* the API takes a boolean as a cl_uchar */
    size_t type =
        find_definition(&module, OP_TYPE_INT, OP_TYPE_FLOAT, 1, word_at(&module, constant + 1));
    uint32_t width_bits = type ? word_at(&module, type + 2) : 0;
    return width_bits <= 64 ? width_bits / 8 : 0;
}

static void set_constant(const struct spirv_module *module, size_t at, uint64_t bits, char *copy)
{
    size_t length = length_at(module, at);
    if (opcode_at(module, at) == OP_SPEC_CONSTANT) {
        size_t value_bytes = MIN(length - 3, 2) * sizeof(uint32_t);
        memcpy(copy + (at + 3) * sizeof(uint32_t), &bits, value_bytes);
    } else {
        uint16_t opcode = bits ? OP_SPEC_CONSTANT_TRUE : OP_SPEC_CONSTANT_FALSE;
        memcpy(copy + at * sizeof(uint32_t), &opcode, sizeof opcode);
    }
}

void spirv_specialise(const struct build_request *request, struct text *out)
{
    struct spirv_module module = module_of(request->source.bytes, request->source.size_bytes);
    size_t start = out->length;
    for (size_t i = 0; i < module.word_count; i++)
        text_append(out, &(uint32_t){word_at(&module, i)}, sizeof(uint32_t));
    for (size_t i = 0; i < request->constant_count && !out->is_broken; i++) {
        const struct spec_constant *constant = &request->constants[i];
        size_t place = HEADER_WORDS;
        for (size_t at; (at = next_constant(&module, constant->id, &place));)
            set_constant(&module, at, constant->bits, out->bytes + start);
    }
}

static bool put_scalar_zero(const struct spirv_module *module, size_t at, struct text *out)
{
    uint32_t words[] = {0, word_at(module, at + 1), word_at(module, at + 2), 0, 0};
    size_t type = find_definition(module, OP_TYPE_BOOL, OP_TYPE_FLOAT, 1, words[1]);
    if (!type)
        return false;
    bool is_bool = opcode_at(module, type) == OP_TYPE_BOOL;
    uint32_t length = is_bool ? 3 : word_at(module, type + 2) > 32 ? 5 : 4;
    words[0] = length << 16 | (is_bool ? OP_CONSTANT_FALSE : OP_CONSTANT);
    text_append(out, words, length * sizeof *words);
    return true;
}

void spirv_spell_out_zeros(struct bytes il, struct text *out)
{
    struct spirv_module module = module_of(il.data, il.size);
    text_append(out, il.data, HEADER_WORDS * sizeof(uint32_t));
    for (size_t at = HEADER_WORDS; length_at(&module, at); at += length_at(&module, at))
        if (opcode_at(&module, at) != OP_CONSTANT_NULL || !put_scalar_zero(&module, at, out))
            text_append(out, il.data + at * sizeof(uint32_t),
                        length_at(&module, at) * sizeof(uint32_t));
}
