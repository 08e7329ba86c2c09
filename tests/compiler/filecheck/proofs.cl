// What the host proves for a launch on a vendor's device. ALL is for buffers that are just large
// enough, and SOME for one that is an element short.
// ALL: claims: {{1+}},
// SOME: claims: {{1*0}}

// RUN: ALL portable=0 kernel=rows size=32,8 group=16,4 args=840,30,7,120
// RUN: SOME portable=0 kernel=rows size=32,8 group=16,4 args=836,30,7,120
// RUN: SOME portable=0 kernel=rows size=32,8 group=16,4 args=4000,30,7,122
kernel void rows(global uchar *picture, int width, int height, int step)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        *(global float *)(picture + mad24(y, step, 4 * x)) = 1;
}

// RUN: ALL portable=0 kernel=strided size=64 args=4000,1000
// RUN: SOME portable=0 kernel=strided size=64 args=3996,1000
kernel void strided(global int *data, uint n)
{
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        data[i]++;
}

// The last step would carry the counter round to a negative number.
// RUN: ALL portable=0 kernel=wrapping size=1 args=2147483647,2147483646
// RUN: SOME portable=0 kernel=wrapping size=1 args=2147483647,2147483647
kernel void wrapping(global char *data, int n)
{
    for (int i = 0; i < n; i += 2)
        data[i]++;
}

// RUN: ALL portable=0 kernel=tree size=512 group=256 args=2048
// RUN: SOME portable=0 kernel=tree size=512 group=256 args=2044
kernel void tree(local int *sums)
{
    int lane = get_local_id(0);
    for (int active = get_local_size(0), reach = 1; active; active /= 2, reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < active)
            sums[reach * (2 * lane + 2) - 1] += sums[reach * (2 * lane + 1) - 1];
    }
}

// RUN: ALL portable=0 kernel=diagonal size=16 group=16 args=1024,16
// RUN: SOME portable=0 kernel=diagonal size=16 group=16 args=960,16
kernel void diagonal(local int *table, int side)
{
    int lane = get_local_id(0);
    for (int front = 0; front < side; front++) {
        if (lane <= front)
            table[(front - lane) * side + lane]++;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// RUN: ALL portable=0 kernel=flat size=1009 args=4036,100
// RUN: SOME portable=0 kernel=flat size=1009 args=4028,100
kernel void flat(global int *data, int width)
{
    int i = get_global_id(0), x = i % width, y = i / width;
    if (x > 0)
        data[y * width + x - 1]++;
}

// A loaded byte is below 256, but nothing is known of a loaded int.
// RUN: LOADED portable=0 kernel=loaded size=8 args=32,1024
// LOADED: claims: 110,
kernel void loaded(global int *indices, global int *table)
{
    int index = indices[get_global_id(0)];
    table[index] = table[(uchar)index];
}

// RUN: KEPT portable=0 kernel=loaded
// KEPT: #ifndef PROVED
// KEPT-NEXT: #define PROVED(claim) false

// RUN: ALL portable=0 kernel=padded size=64 group=8 args=252
// RUN: SOME portable=0 kernel=padded size=64 group=8 args=248
kernel void padded(global int *data)
{
    int group = get_group_id(0), lane = get_local_id(0);
    if (group + lane > 0)
        data[8 * group + lane - 1]++;
}

// RUN: ALL portable=0 kernel=fours size=8 args=3984,1000
// RUN: SOME portable=0 kernel=fours size=8 args=3980,1000
kernel void fours(global float *out, long n)
{
    for (ulong at = 4 * get_global_id(0); at + 4 < n; at += 4 * get_global_size(0))
        vstore4((float4)1, 0, out + at);
}
