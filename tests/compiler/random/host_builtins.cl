/* The built-in functions that random kernels call, for the host. Each is written from the
 * specification in the plainest way, and nothing here comes from src/builtins. One work-item runs
 * at a time, so an atomic operation is an ordinary one. */
#include "host_abi.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define BUILTIN __attribute__((overloadable))
#define ITEM host_current_item()

/* Work-items */

BUILTIN size_t get_global_size(uint dim) { return ITEM->global_size[dim]; }
BUILTIN size_t get_local_size(uint dim) { return ITEM->local_size[dim]; }
BUILTIN size_t get_local_id(uint dim) { return ITEM->local_id[dim]; }
BUILTIN size_t get_group_id(uint dim) { return ITEM->group[dim]; }

BUILTIN size_t get_num_groups(uint dim)
{
    return (ITEM->global_size[dim] - 1) / ITEM->enqueued_size[dim] + 1;
}

static size_t position(uint dim)
{
    return ITEM->group[dim] * ITEM->enqueued_size[dim] + ITEM->local_id[dim];
}

BUILTIN size_t get_global_id(uint dim) { return ITEM->offset[dim] + position(dim); }

BUILTIN size_t get_global_linear_id(void)
{
    return (position(2) * get_global_size(1) + position(1)) * get_global_size(0) + position(0);
}

BUILTIN size_t get_local_linear_id(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
           get_local_id(0);
}

BUILTIN void barrier(cl_mem_fence_flags flags) { host_barrier(); }
BUILTIN void mem_fence(cl_mem_fence_flags flags) {}

/* Integers. Sums and products are formed in 128 bits, where none overflows. */

#define EACH_WIDTH(DEFINE, ...)                                                                    \
    DEFINE(2, __VA_ARGS__) DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__)    \
    DEFINE(16, __VA_ARGS__)

#define BY_COMPONENT(N, R, T, name)                                                                \
    BUILTIN R##N name(T##N a, T##N b)                                                              \
    {                                                                                              \
        R##N result;                                                                               \
        for (int i = 0; i < N; i++)                                                                \
            result[i] = name(a[i], b[i]);                                                          \
        return result;                                                                             \
    }

#define BINARY(R, T, name, value)                                                                  \
    BUILTIN R name(T a, T b) { return value; }                                                     \
    EACH_WIDTH(BY_COMPONENT, R, T, name)

#define LOAD(N, T, space)                                                                          \
    BUILTIN T##N vload##N(size_t index, const space T *from)                                       \
    {                                                                                              \
        T##N result;                                                                               \
        for (int i = 0; i < N; i++)                                                                \
            result[i] = from[index * N + i];                                                       \
        return result;                                                                             \
    }

#define STORE(N, T)                                                                                \
    BUILTIN void vstore##N(T##N value, size_t index, T *to)                                        \
    {                                                                                              \
        for (int i = 0; i < N; i++)                                                                \
            to[index * N + i] = value[i];                                                          \
    }

#define BITS(T) (8 * (int)sizeof(T))
#define WITHIN(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

/* How many bits of `value` are zero, from bit `first` on in the direction of `step`. */
static int count_zeros(ulong value, int bits, int first, int step)
{
    int count = 0;
    while (count < bits && !(value >> (first + count * step) & 1))
        count++;
    return count;
}

static ulong rotate_bits(ulong value, int bits, int by)
{
    return by ? value << by | value >> (bits - by) : value;
}

#define SATURATE(T, real, low, high)                                                               \
    BUILTIN T convert_##T##_sat(real a)                                                            \
    {                                                                                              \
        return a != a ? 0 : a <= (double)low ? low : a >= (double)high ? high : (T)a;              \
    }

#define INTEGER(T, U, wide, low, high)                                                             \
    BINARY(T, T, min, a < b ? a : b)                                                               \
    BINARY(T, T, max, a > b ? a : b)                                                               \
    BINARY(T, T, add_sat, WITHIN((__int128)a + b, low, high))                                      \
    BINARY(T, T, sub_sat, WITHIN((__int128)a - b, low, high))                                      \
    BINARY(T, T, hadd, ((__int128)a + b) >> 1)                                                     \
    BINARY(T, T, mul_hi, (wide)a * b >> BITS(T))                                                   \
    BINARY(T, T, rotate, rotate_bits((U)a, BITS(T), (U)b % BITS(T)))                               \
    BINARY(U, T, abs_diff, a > b ? (__int128)a - b : (__int128)b - a)                              \
    BUILTIN U abs(T a) { return a < 0 ? -(__int128)a : a; }                                        \
    BUILTIN T clz(T a) { return count_zeros(a, BITS(T), BITS(T) - 1, -1); }                        \
    BUILTIN T ctz(T a) { return count_zeros(a, BITS(T), 0, 1); }                                   \
    BUILTIN T popcount(T a) { return __builtin_popcountl((U)a); }                                  \
    BUILTIN T clamp(T a, T least, T most) { return WITHIN(a, least, most); }                       \
    SATURATE(T, float, low, high)                                                                  \
    SATURATE(T, double, low, high)                                                                 \
    EACH_WIDTH(LOAD, T, generic)                                                                   \
    EACH_WIDTH(LOAD, T, constant)                                                                  \
    EACH_WIDTH(STORE, T)

INTEGER(char, uchar, __int128, CHAR_MIN, CHAR_MAX)
INTEGER(short, ushort, __int128, SHRT_MIN, SHRT_MAX)
INTEGER(int, uint, __int128, INT_MIN, INT_MAX)
INTEGER(long, ulong, __int128, LONG_MIN, LONG_MAX)
INTEGER(uchar, uchar, unsigned __int128, 0, UCHAR_MAX)
INTEGER(ushort, ushort, unsigned __int128, 0, USHRT_MAX)
INTEGER(uint, uint, unsigned __int128, 0, UINT_MAX)
INTEGER(ulong, ulong, unsigned __int128, 0, ULONG_MAX)

/* Reals: only functions whose results are exact. The C library does the work. */

#define FROM_LIBM(T, name, suffix)                                                                 \
    BUILTIN T name(T a) { return __builtin_##name##suffix(a); }

#define REAL(T, suffix)                                                                            \
    FROM_LIBM(T, floor, suffix)                                                                    \
    FROM_LIBM(T, ceil, suffix)                                                                     \
    FROM_LIBM(T, trunc, suffix)                                                                    \
    FROM_LIBM(T, rint, suffix)                                                                     \
    FROM_LIBM(T, round, suffix)                                                                    \
    FROM_LIBM(T, fabs, suffix)                                                                     \
    BUILTIN T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }                        \
    BUILTIN T fmin(T a, T b) { return a != a || b < a ? b : a; }                                   \
    BUILTIN T fmax(T a, T b) { return a != a || b > a ? b : a; }                                   \
    BUILTIN int isnan(T a) { return a != a; }

REAL(float, f)
REAL(double, )

/* Atomics */

#define EXPLICIT_ORDER , memory_order order, memory_scope scope

#define UPDATE(T, name, pointer, value, ...)                                                       \
    BUILTIN T name(volatile pointer *at, T b __VA_ARGS__)                                          \
    {                                                                                              \
        T a = *(T *)at;                                                                            \
        *(T *)at = value;                                                                          \
        return a;                                                                                  \
    }

#define OPERATION(T, name, c11_name, value)                                                        \
    UPDATE(T, atomic_##name, global T, value)                                                      \
    UPDATE(T, atomic_##name, local T, value)                                                       \
    UPDATE(T, atomic_##c11_name, atomic_##T, value)                                                \
    UPDATE(T, atomic_##c11_name##_explicit, atomic_##T, value, EXPLICIT_ORDER)

#define IN_SPACE(T, space)                                                                         \
    BUILTIN T atomic_inc(volatile space T *at) { return (*at)++; }                                 \
    BUILTIN T atomic_cmpxchg(volatile space T *at, T expected, T desired)                          \
    {                                                                                              \
        return *at == expected ? atomic_xchg(at, desired) : *at;                                   \
    }

#define COMPARE_EXCHANGE(T, strength)                                                              \
    BUILTIN bool atomic_compare_exchange_##strength(volatile atomic_##T *at, T *expected, T b)     \
    {                                                                                              \
        bool is_equal = *(T *)at == *expected;                                                     \
        if (is_equal)                                                                              \
            *(T *)at = b;                                                                          \
        else                                                                                       \
            *expected = *(T *)at;                                                                  \
        return is_equal;                                                                           \
    }

#define ATOMIC(T)                                                                                  \
    OPERATION(T, add, fetch_add, a + b)                                                            \
    OPERATION(T, sub, fetch_sub, a - b)                                                            \
    OPERATION(T, and, fetch_and, a & b)                                                            \
    OPERATION(T, or, fetch_or, a | b)                                                              \
    OPERATION(T, xor, fetch_xor, a ^ b)                                                            \
    OPERATION(T, min, fetch_min, min(a, b))                                                        \
    OPERATION(T, max, fetch_max, max(a, b))                                                        \
    OPERATION(T, xchg, exchange, b)                                                                \
    IN_SPACE(T, global)                                                                            \
    IN_SPACE(T, local)                                                                             \
    COMPARE_EXCHANGE(T, strong)                                                                    \
    COMPARE_EXCHANGE(T, weak)                                                                      \
    BUILTIN T atomic_load(volatile atomic_##T *at) { return *(T *)at; }                            \
    BUILTIN T atomic_load_explicit(volatile atomic_##T *at EXPLICIT_ORDER) { return *(T *)at; }    \
    BUILTIN void atomic_store(volatile atomic_##T *at, T b) { *(T *)at = b; }

ATOMIC(int)
ATOMIC(uint)
ATOMIC(long)
ATOMIC(ulong)

/* Collective functions. Each work-item is a sub-group of its own. */

static size_t group_items(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

BUILTIN uint get_max_sub_group_size(void) { return 1; }
BUILTIN uint get_sub_group_local_id(void) { return 0; }
BUILTIN uint get_sub_group_id(void) { return get_local_linear_id(); }
BUILTIN uint get_num_sub_groups(void) { return group_items(); }

static global ulong offered[MAX_GROUP_ITEMS];

#define GATHER(T, name, count, start, value)                                                       \
    BUILTIN T work_group_##name(T own)                                                             \
    {                                                                                              \
        offered[get_local_linear_id()] = own;                                                      \
        host_barrier();                                                                            \
        T a = start;                                                                               \
        for (size_t i = 0, end = count; i < end; i++) {                                            \
            T b = offered[i];                                                                      \
            a = value;                                                                             \
        }                                                                                          \
        host_barrier();                                                                            \
        return a;                                                                                  \
    }

#define REDUCTION(T, name, start, value)                                                           \
    GATHER(T, reduce_##name, group_items(), start, value)                                          \
    GATHER(T, scan_inclusive_##name, get_local_linear_id() + 1, start, value)                      \
    GATHER(T, scan_exclusive_##name, get_local_linear_id(), start, value)

#define COLLECTIVE(T)                                                                              \
    REDUCTION(T, add, 0, a + b)                                                                    \
    REDUCTION(T, min, -1, min(a, b))                                                               \
    REDUCTION(T, max, 0, max(a, b))                                                                \
    BUILTIN T sub_group_reduce_add(T own) { return own; }                                          \
    BUILTIN T sub_group_scan_inclusive_add(T own) { return own; }                                  \
    BUILTIN T sub_group_scan_exclusive_add(T own) { return 0; }

COLLECTIVE(uint)
COLLECTIVE(ulong)
GATHER(int, any, group_items(), 0, a || b)
GATHER(int, all, group_items(), 1, a && b)

/* Images, with the nearest texel only. An image is the address of a host_image, and a sampler is
 * its bits. OpenCL C has no cast for either, so each goes through a function that returns its
 * argument, declared under several types. */

ulong host_identity(ulong handle) { return handle; }
ulong __translate_sampler_initializer(int bits) { return bits; }

typedef const struct host_image *image;
BUILTIN image unwrap(image2d_t handle) __asm__("host_identity");
BUILTIN image unwrap(image3d_t handle) __asm__("host_identity");
BUILTIN image unwrap(image2d_array_t handle) __asm__("host_identity");
BUILTIN image unwrap(write_only image2d_t handle) __asm__("host_identity");
BUILTIN ulong unwrap(sampler_t handle) __asm__("host_identity");

enum { ADDRESS_BITS = 0xe };

static uchar *texel_at(image from, int3 at)
{
    int index = (at.z * from->extent[1] + at.y) * from->extent[0] + at.x;
    return from->texels + index * from->channels * from->channel_bytes;
}

/* The channels' bits, widened with zeros. `one` is the alpha of an image that has none. */
static uint4 fetch(image from, ulong sampler, int3 at, uint one)
{
    uint4 colour = {0, 0, 0, from->channels == 4 ? 0 : one};
    for (int dim = 0; dim < 3; dim++) {
        int inside = clamp(at[dim], 0, from->extent[dim] - 1);
        if (inside != at[dim] && (sampler & ADDRESS_BITS) == CLK_ADDRESS_CLAMP)
            return colour;
        at[dim] = inside;
    }
    const uchar *bytes = texel_at(from, at);
    for (uint i = 0; i < from->channels * from->channel_bytes; i++)
        colour[i / from->channel_bytes] |= (uint)bytes[i] << i % from->channel_bytes * 8;
    return colour;
}

static int nearest(float at, int extent, ulong sampler)
{
    if ((sampler & ADDRESS_BITS) == CLK_ADDRESS_REPEAT)
        at -= floor(at);
    if ((sampler & ADDRESS_BITS) == CLK_ADDRESS_MIRRORED_REPEAT)
        at = fabs(at - 2 * rint(at / 2));
    return floor(sampler & CLK_NORMALIZED_COORDS_TRUE ? at * extent : at);
}

BUILTIN uint4 read_imageui(image2d_t from, sampler_t sampler, int2 at)
{
    return fetch(unwrap(from), unwrap(sampler), (int3)(at, 0), 1);
}

BUILTIN uint4 read_imageui(image2d_t from, int2 at)
{
    return fetch(unwrap(from), CLK_ADDRESS_NONE, (int3)(at, 0), 1);
}

BUILTIN uint4 read_imageui(image2d_t from, sampler_t sampler, float2 at)
{
    const int *extent = unwrap(from)->extent;
    return read_imageui(from, sampler,
                        (int2)(nearest(at.x, extent[0], unwrap(sampler)),
                               nearest(at.y, extent[1], unwrap(sampler))));
}

BUILTIN int4 read_imagei(image3d_t from, sampler_t sampler, int4 at)
{
    uint spare_bits = 32 - 8 * unwrap(from)->channel_bytes;
    return as_int4(fetch(unwrap(from), unwrap(sampler), at.xyz, 1) << spare_bits) >> spare_bits;
}

BUILTIN float4 read_imagef(image2d_array_t from, sampler_t sampler, int4 at)
{
    at.z = clamp(at.z, 0, unwrap(from)->extent[2] - 1);
    return as_float4(fetch(unwrap(from), unwrap(sampler), at.xyz, as_uint(1.0f)));
}

BUILTIN void write_imageui(write_only image2d_t to, int2 at, uint4 colour)
{
    uint size = unwrap(to)->channel_bytes, most = UINT_MAX >> (32 - 8 * size);
    uchar *bytes = texel_at(unwrap(to), (int3)(at, 0));
    for (uint i = 0; i < unwrap(to)->channels * size; i++)
        bytes[i] = min(colour[i / size], most) >> i % size * 8;
}

BUILTIN int get_image_width(image2d_t of) { return unwrap(of)->extent[0]; }
BUILTIN int get_image_height(image2d_t of) { return unwrap(of)->extent[1]; }
BUILTIN int get_image_depth(image3d_t of) { return unwrap(of)->extent[2]; }
