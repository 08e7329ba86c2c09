// RUN: PLAIN portable=0 kernel=plain
// PLAIN: struct launch { ulong word[5]; };
// PLAIN: kernel void checked_plain({{.*}}, global uint *record, struct launch launch)
// PLAIN: bool ok = PROVED(0) || [[INDEX:v[0-9]+]] < (uint)launch.word[3];
// PLAIN-NEXT: NOTE_INDEX(0, !ok, 1u, [[INDEX]]);
// PLAIN: first = sqrt(
// PLAIN: bool ok = PROVED(1) || {{v[0-9]+}} < (uint)launch.word[4];
// PLAIN: hand_in(record,
// PLAIN: hand_in(record + HALF_OF_PLACES
//
// RUN: SLICED portable=1 kernel=plain
// SLICED: uint group0 = launch.word[3] + get_group_id(0)
// SLICED-NOT: get_global_id
// SLICED: (group0 * get_local_size(0) + get_local_id(0) + launch.word[12])
// SLICED-NOT: get_global_id
kernel void plain(global float *out, global float *in, int shift)
{
    int i = get_global_id(0);
    out[i] = sqrt(in[i + shift]);
}

// The access that moves evenly is tested ahead, and the other stays checked in both copies.
// RUN: AHEAD portable=0 kernel=ahead
// AHEAD: span =
// AHEAD: for (;;) {
// AHEAD-NOT: NOTE_
// AHEAD: bytes = PROVED(0) ? {{.*}} : [[WALK:walk[0-9]+]];
// AHEAD: NOTE_INDEX
// AHEAD: [[WALK]] +=
// AHEAD-NEXT: continue;
// AHEAD: #pragma unroll 1
// AHEAD-COUNT-2: NOTE_INDEX
// AHEAD: continue;
kernel void ahead(global float *out, global int *columns, global float *values, int n, int pitch)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[columns[max(pitch, 1) * i]];
    *out = sum;
}

// RUN: ONCE portable=0 kernel=meeting
// RUN: ONCE portable=0 kernel=uneven
// ONCE: block0:
// ONCE-NOT: for (;;)
// ONCE: NOTE_INDEX
// ONCE-NOT: for (;;)
kernel void meeting(global int *data, int n)
{
    for (int i = 0; i < n; i++) {
        data[i]++;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void uneven(global int *data, int n)
{
    for (int i = 1; i < n; i *= 3)
        data[i]++;
}

// RUN: ODD portable=0 kernel=odd
// ODD: if (!PROVED(1) && ok && (at & 15)) {
// ODD: *(volatile global float4_at1 *)
// ODD: *(global float4_at16 *)
kernel void odd(global float4 *out, global char *in, int at)
{
    *out = *(global float4 *)(in + at) * 2;
}

// Unrolling the outer loop would make a hundred copies of the inner one.
// RUN: NEST portable=0 kernel=nest
// NEST: first = fmax(
// NEST-NOT: first = fmax(
kernel void nest(global float *out, uint n)
{
    float window[128], best = 0;
    for (int i = 0; i < 128; i++)
        window[i] = i * *out;
    for (uint i = 0; i < 100; i++)
        for (uint gap = 0; gap <= hadd(i, n); gap++)
            best = fmax(best, window[i + gap]);
    *out = best;
}

// RUN: PRINTED portable=0 kernel=printed
// PRINTED: printf("%d%% %s %5p\012", (uint)1u, "of", (global void *)(ulong)v
kernel void printed(global int *data)
{
    printf("%d%% %s %5p\n", 1, "of", data + 1);
}

// RUN: REFUSED portable=0 kernel=refused
// REFUSED: it prints a string that is no literal
kernel void refused(constant char *text)
{
    printf("%s\n", text);
}
