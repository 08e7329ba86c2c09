/* The OpenCL C that precedes every portable kernel. It keeps to OpenCL C 1.1. */
#include "compiler/portable/writer.h"

#include <inttypes.h>
#include <string.h>

#include "program/fault.h"
#include "program/portable.h"

static const char *const extensions[] = {
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_mipmap_image",
    "cl_khr_mipmap_image_writes",
    "cl_khr_subgroups",
};

/* Each part is written if the body has its key. */
static const struct {
    const char *key, *text;
} parts[] = {
    {"", "#define STARTS(size, bytes) ((size) < (bytes) ? 0ul : (size) - (bytes) + 1)\n"
         "#define LESSER(a, b) ((a) < (b) ? (a) : (b))\n"
         "#define INDICES(starts, scale, most) \\\n"
         "    ((uint)LESSER(((starts) + (scale) - 1) / (scale), most))\n"
         "#define NOTE(slot, is_fault, upper, lower) { \\\n"
         "    low##slot = (is_fault) ? (lower) : low##slot; \\\n"
         "    high##slot = (is_fault) ? (upper) : high##slot; }\n"
         "#define NOTE_INDEX(slot, is_fault, site, index) NOTE(slot, is_fault, site << 16, index)\n"
         "#define NOTE_OFFSET(slot, is_fault, site, at) \\\n"
         "    NOTE(slot, is_fault, site << 16 | (uint)(at >> 32) & 0xffff, (uint)at)\n"},
    /* PoCL 7.1 puts barriers into a loop that all work-items run alike, and if that is conditional
     * it may then run a work-item twice. Other compilers see that this is zero. */
    {"", "#define OWN_ZERO (uint)(get_local_id(0) >> 31)\n"},
    {"PROVED(", "#ifndef PROVED\n#define PROVED(claim) false\n#endif\n"},
    {"PACK(", "#define PACK(coordinate, bits) \\\n"
              "    ((ulong)clamp((long)(coordinate), -(1l << bits - 1), (1l << bits - 1) - 1) \\\n"
              "     & (1ul << bits) - 1)\n"},
    /* The row that holds an address, plus `first`; or 0. */
    {"FIND(", "uint find_allocation(global const ulong2 *table, ulong address, uint first)\n"
              "{\n"
              "    uint low = OWN_ZERO, high = table[0].y;\n"
              "    while (high - low > 1) {\n"
              "        uint middle = (low + high) / 2;\n"
              "        if (table[middle].x <= address) low = middle; else high = middle;\n"
              "    }\n"
              "    return low && address - table[low].x < table[low].y ? first + low : 0;\n"
              "}\n"},
    {"IS_SHORT(",
     "#define IS_SHORT(slope, span) \\\n"
     "    ((ulong)((slope) < 0 ? -(uint)(slope) : (uint)(slope)) * (span) <= INT_MAX)\n"},
    /* Of `count` bytes at offset `at`, those that are below `size`, and zeros for the others. */
    {"inside_", "#define INSIDE(name, space) \\\n"
                "    ulong name(space uchar *bytes, ulong at, ulong size, uint count) { \\\n"
                "        ulong bits = 0; \\\n"
                "        _Pragma(\"unroll 1\") for (uint i = OWN_ZERO; i < count; i++) \\\n"
                "            if (at + i < size) bits |= (ulong)bytes[i] << 8 * i; \\\n"
                "        return bits; }\n"
                "INSIDE(inside_private, private)\nINSIDE(inside_global, global)\n"
                "INSIDE(inside_constant, constant)\nINSIDE(inside_local, local)\n"},
    /* With 64-bit atomics the lowest work-item wins each half. Without them, one of the first. */
    {"hand_in(",
     "void hand_in(global uint *places, uint high, uint low, uint rank)\n"
     "{\n"
     "    uint site = high >> 16;\n"
     "    volatile global uint *place = places;\n"
     "#pragma unroll 1\n"
     "    for (uint tries = 1; tries < HALF_OF_PLACES; tries++, place += PLACE_WORDS) {\n"
     "        uint owner = place[0] ? place[0] : atomic_cmpxchg(place, 0u, site);\n"
     "        if (owner == 0 || owner == site)\n"
     "            break;\n"
     "    }\n"
     "    atomic_inc(place + 1);\n"
     "    uint owner = place[0] ? place[0] : atomic_cmpxchg(place, 0u, site);\n"
     "    if ((owner != 0 && owner != site) || rank < place[3])\n"
     "        return;\n"
     "#ifdef cl_khr_int64_extended_atomics\n"
     "    atom_max((volatile global ulong *)(place + 2), (ulong)rank << 32 | low);\n"
     "    atom_max((volatile global ulong *)(place + 4), (ulong)rank << 32 | high);\n"
     "#else\n"
     "    if (atomic_max(place + 3, rank) <= rank) {\n"
     "        place[2] = low;\n"
     "        place[4] = high;\n"
     "    }\n"
     "#endif\n"
     "}\n"},
    {"from_half(",
     "float from_half(ushort bits) { return vload_half(0, (private half *)&bits); }\n"},
    {"float_to_half(",
     "ushort float_to_half(float x)\n"
     "{ ushort bits; vstore_half_rte(x, 0, (private half *)&bits); return bits; }\n"},
    {"double_to_half(",
     "ushort double_to_half(double x)\n"
     "{ ushort bits; vstore_half_rte(x, 0, (private half *)&bits); return bits; }\n"},
    {"swap_b",
     "#define SWAP(x, mask, by) (((x) & (mask)) << (by) | (x) >> (by) & (mask))\n"
     "uint swap_bytes32(uint x) { return rotate(SWAP(x, 0x00ff00ffu, 8), 16u); }\n"
     "uint swap_bits32(uint x)\n"
     "{\n"
     "    x = SWAP(x, 0x55555555u, 1);\n"
     "    x = SWAP(x, 0x33333333u, 2);\n"
     "    return swap_bytes32(SWAP(x, 0x0f0f0f0fu, 4));\n"
     "}\n"
     "#define swap_bytes64(x) upsample(swap_bytes32((uint)(x)), swap_bytes32((uint)((x) >> 32)))\n"
     "#define swap_bits64(x) upsample(swap_bits32((uint)(x)), swap_bits32((uint)((x) >> 32)))\n"},
    {"class_of(",
     "uint class_of(ulong x, uint bits, uint fraction_bits)\n"
     "{\n"
     "    ulong sign = 1ul << (bits - 1), size = x & ~sign, normal = 1ul << fraction_bits;\n"
     "    if (size > sign - normal)\n"
     "        return size >> (fraction_bits - 1) & 1;\n"
     "    uint step = (size != 0) + (size >= normal) + (size == sign - normal);\n"
     "    return x & sign ? 5 - step : 6 + step;\n"
     "}\n"},
};

void prelude_write(const char *body, struct text *source)
{
    for (size_t i = 0; i < COUNT(extensions); i++)
        text_printf(source, "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n",
                    extensions[i], extensions[i]);
    text_printf(source, "#define HALF_OF_PLACES %d\n#define PLACE_WORDS %zu\n", PORTABLE_PLACES / 2,
                sizeof(struct portable_place) / sizeof(uint32_t));
    text_printf(source, "#define IS_NEAR_NULL(at) ((at) + %" PRIu64 "ul < %" PRIu64 "ul)\n",
                FAULT_NEAR_NULL_BYTES, 2 * FAULT_NEAR_NULL_BYTES);
    for (size_t i = 0; i < COUNT(parts); i++)
        if (strstr(body, parts[i].key))
            text_puts(source, parts[i].text);
}
