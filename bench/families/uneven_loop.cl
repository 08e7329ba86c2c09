// A loop whose length differs a little, or a lot, between neighbours.
//? T float double ulong
//? STEPS 60+in[id]%8 in[id]%128 in[id]%32?4:2000
//! global 16384
//! tolerance 1e-4
//! in uint 16384 any
//! out $T 16384 zeros
kernel void $KERNEL(global const uint *in, global $T *out) {
    size_t id = get_global_id(0);
    $T x = id & 15;
    for (int k = $STEPS; k > 0; k--)
        x = (x + k) / 4 + x / 2;
    out[id] = x;
}
