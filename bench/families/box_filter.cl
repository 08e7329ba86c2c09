// The mean of 5 x 5 pixels inside a border.
//? T,SUM uchar,int ushort,int float,float uchar4,int4 uchar8,ushort8 uchar16,ushort16 float4,float4 float8,float8
//! param W 1024/$T_BYTES 0
//! global W 512
//! tolerance 1e-4
//! in $T (W+4)*516 any
//! out $T W*512 zeros
//! scalar int W+4
kernel void $KERNEL(global const $T *in, global $T *out, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    $SUM sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            sum += convert_$SUM(in[(y + dy) * pitch + x + dx]);
    out[y * get_global_size(0) + x] = convert_$T(sum / ($SUM)(25));
}
