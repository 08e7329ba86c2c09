/* The driver's own reading of SPIR-V: specialising a module keeps its size. */
#include "fuzz.h"
#include "program/spirv.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct spec_constant constants[] = {{0, 1, 0}, {1, 8, UINT64_MAX}};
    assert(program_spec_constant_bytes(data, size, 0) <= sizeof(uint64_t));
    if (!program_is_spirv(data, size))
        return 0;
    struct build_request request = {.source = {NULL, (const char *)data, size},
                                    .constants = constants,
                                    .constant_count = COUNT(constants)};
    struct text module = {0};
    spirv_specialise(&request, &module);
    assert(module.length == size && program_is_spirv(module.bytes, size));
    struct text mended = {0};
    spirv_spell_out_zeros(bytes_of_text(&module), &mended);
    assert(program_is_spirv(mended.bytes, mended.length));
    text_free(&mended);
    text_free(&module);
    return 0;
}
