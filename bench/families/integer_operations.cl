// A chain of one costly operation on integers.
//? T uint ulong
//? STEP x*x+k x*7%(y|1)+x x/(y>>9|1)+x*5 mul_hi(x,y)+x*3 popcount(x)+clz(x)+x*5
//! global 4096
//! in $T 8192 any
//! out $T 4096 zeros
//! scalar int 100
kernel void $KERNEL(global const $T *in, global $T *out, int steps) {
    size_t id = get_global_id(0);
    $T x = in[id], y = in[id + 4096];
    for (int k = 0; k < steps; k++)
        x = $STEP;
    out[id] = x;
}
