/* Correct kernels whose accesses are awkward for a vector. T is the type of the data and E that of
 * its components. `in` has n elements and `few` has 5; each of the n work-items that do not leave at
 * once has RESULTS elements of `out`. Groups have GROUP work-items. */
#define CASE(name)                                                                                 \
    kernel void name(global T *out, global const T *in, constant T *few, int n,                    \
                     read_only image2d_t image)
#define IDS int x = get_global_id(0), l = get_local_id(0)
#define START                                                                                      \
    IDS;                                                                                           \
    if (x >= n)                                                                                    \
    return
#define PUT(k, value) out[(k) * n + x] = (value)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

CASE(clamps)
{
    START;
    PUT(0, in[max(x - 3, 0)]);
    PUT(1, in[clamp(x + 40, 0, n - 1)]);
    PUT(2, in[min(get_global_id(0) + 1, (size_t)n - 1)]);
    PUT(3, in[clamp(n - 9 - x, 2, n - 30)]);
    PUT(4, few[min(x, 4)]);
    PUT(5, *(global const T *)((global const char *)in + max(x - 1, 0) * (int)sizeof(T)));
    out[6 * n + min(x, n - 1)] = in[x > 0 ? x - 1 : x];
}

CASE(wraps_and_mirrors)
{
    START;
    int below = abs(x - 5), above = x + 5;
    PUT(0, in[(x + 7) & 63]);
    PUT(1, in[(x + n - 1) % n]);
    PUT(2, in[x == 0 ? n - 1 : x - 1]);
    PUT(3, in[below]);
    PUT(4, in[above >= n ? 2 * n - 2 - above : above]);
    PUT(5, in[min(2 * n - 2 - above, max(above - 9, 9 - above))]);
    PUT(6, in[(uchar)(x + 250) % 128]);
    PUT(7, in[x / 21 * 19 + x % 21]);
}

CASE(halved_indices)
{
    START;
    PUT(0, in[x / 2]);
    PUT(1, in[n - 1 - n / 3 + x / 3]);
    PUT(2, in[clamp((x - 7) / 2, 0, n / 4)]);
    PUT(3, in[x + 1 & ~1]);
    PUT(4, few[x / 41]);
    if (x % 3 && x > 4)
        PUT(5, in[(x - 5u) / 2]);
    PUT(6, in[x >> n % 3 + 1]);
}

CASE(arrays_of_pointers)
{
    START;
    global const T *from[20];
    global T *to[20];
    for (int i = 0; i < n / 10; i++) {
        from[i] = (i == 7 && x % 50 == 3 ? out + 7 * n : in) + (i < 9 ? x : i == 9 ? n - 1 - x : 0);
        to[i] = out + i % 7 * n;
    }
    for (int i = 0; i < n % 7 + 7; i++)
        if (i < 3 || x % 5)
            to[i + 7][x] = *from[i + 4] + from[i + 10][x];
}

CASE(ragged_ends)
{
    START;
    if (x >= 3u)
        PUT(0, in[x - 3u]);
    if (l < 5)
        PUT(1, few[l]);
    if (2 * x < n)
        PUT(2, in[2 * x]);
    if (7 * x < n)
        out[3 * n + 7 * x] = in[7 * x];
    out[8 * n - 1 - x] = in[n - 1 - x];
}

CASE(negative_indices)
{
    START;
    T own[9];
    for (int i = 0; i < 9; i++)
        own[i] = in[(x + i) % n];
    T sum = 0;
    for (int i = -2; i <= n % 2; i++)
        sum += (few + 2)[i] + (own + 4)[i] + (own + 4)[x % 7 - 3];
    PUT(0, sum);
    PUT(1, (in + 8)[x - 8]);
    PUT(2, (in + 8)[x * x % 17 - 8]);
}

CASE(tiles)
{
    IDS;
    local T tile[GROUP], rows[3][GROUP + 1];
    tile[l] = in[min(x, n - 1)];
    for (int i = l; i < 3 * GROUP; i += GROUP)
        rows[i % 3][i / 3] = in[i % n];
    SYNC;
    if (x >= n)
        return;
    PUT(0, tile[max(l - 1, 0)]);
    PUT(1, tile[min(l + n % 3, GROUP - 1)]);
    PUT(2, tile[l == 0 ? GROUP - 1 : l - 1]);
    if (l >= 2u)
        PUT(3, tile[l - 2u]);
    PUT(4, rows[n % 3][l] + rows[l % 3][GROUP - 1 - l]);
    PUT(5, tile[abs(l - 2)]);
}

CASE(pixels)
{
    START;
    global const E *from = (global const E *)in;
    global E *to = (global E *)out;
    int count = n * (int)(sizeof(T) / sizeof(E));
    if (3 * x + 3 <= count)
        vstore3(vload3(x, from).zxy, x, to);
    if (3 * x + 4 <= count)
        vstore4(vload4(0, from + 3 * x).wzyx, x, to + count);
    vstore3(vload3(0, from + min(x * x % 101 * 7, count - 3)), x, to + 3 * count);
    vstore2(vload2(0, from + clamp(x - 2, 0, count - 2)), x, to + 6 * count);
}

constant E squares[11] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100};

CASE(tables)
{
    START;
    uint hash = x * 2654435761u >> 9;
    PUT(0, squares[hash % 11]);
    PUT(1, few[hash & 3]);
    PUT(2, few[hash % 5]);
    PUT(3, in[n - 16 + (hash & 15)]);
    PUT(4, in[hash >> 18]);
    if (hash % 64 < 20)
        PUT(5, in[n - 20 + hash % 64]);
    PUT(6, in[(hash & 7) * 2 + 1]);
    PUT(7, in[hash & 63]);
}

CASE(long_tables)
{
    IDS;
    local T shared[75];
    for (int i = l; i < 75; i += GROUP)
        shared[i] = in[i + 2];
    SYNC;
    if (x >= n)
        return;
    uint hash = x * 2654435761u >> 9;
    PUT(0, shared[hash % (n - 128)]);
    PUT(1, in[n - 128 + (hash & 127)]);
    PUT(2, in[hash % 199 + 3]);
    PUT(3, (in + 100)[(char)hash / 2]);
    PUT(4, (in + 64)[(char)hash >> 1]);
    PUT(5, in[n - 1 - (hash & 31)]);
    PUT(6, in[min((int)(uchar)hash, n - 1)]);
    PUT(7, *(global const T *)((global const char *)in + hash % 33 * sizeof(T)));
}

CASE(tables_in_loops)
{
    START;
    uint hash = x * 2654435761u >> 9;
    T whole = 0, overhanging = 0;
    for (int i = 0; i < n % 10 + 2; i++, hash = hash * 5 + 1)
        whole += in[hash & 127] + (in + (n - 128))[hash >> 3 & 127];
    for (int i = 0; i < n % 10 + 2; i++, hash = hash * 5 + 1)
        overhanging += in[(uchar)(hash % n)];
    PUT(0, whole);
    PUT(1, overhanging);
}

CASE(small_arrays)
{
    START;
    T own[5];
    for (int i = 0; i < 5; i++)
        own[i] = few[i];
    for (int i = 0; i < n % 7 + 3; i++)
        if ((x + i) % 3)
            own[(x * x + i) % 5] += in[(x + i) % n];
    PUT(0, own[x * 7 % 5]);
    PUT(1, own[n % 5]);
}

CASE(narrow_arithmetic)
{
    START;
    T one = in[x], other = in[n - 1 - x];
    PUT(0, max((T)(min(one, other) + (E)9), few[1]) - in[x * x % n]);
    uchar byte = x * 37;
    short half_word = x * -321;
    for (int i = 0; i < x % 4; i++) {
        byte = byte > 100 ? byte / 7 : (uchar)(byte * 3 + i) >> 1;
        half_word = max((short)(half_word >> 1), (short)(char)byte) ^ half_word % 21;
    }
    PUT(1, (E)(byte + half_word));
    PUT(2, (E)(((x * 5) & 1023) / 21 + (l + 300) % 13));
    PUT(3, (E)convert_uchar_sat(x * 2.5f - 90));
}

CASE(atomics_and_images)
{
    IDS;
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE, border = CLK_ADDRESS_CLAMP;
    local int counts[7];
    if (l < 7)
        counts[l] = 0;
    SYNC;
    atomic_inc(&counts[min(l, 6)]);
    SYNC;
    if (x >= n)
        return;
    atomic_add((global int *)out + max(x - 9, 0) % 5, counts[l % 7]);
    PUT(1, (E)read_imageui(image, edge, (int2)(x - 3, 0)).x);
    PUT(2, (E)read_imageui(image, border, (int2)(x + 3, 1)).x);
}
