typedef struct {
    int total;
    int bins[4];
} histogram;

kernel void count(global const int *in, global histogram *out) {
    int bin = (in[get_global_id(0)] - 2) >> 2;
    atomic_inc(&out->bins[FIXED ? max(bin, 0) : bin]); // FAULT
}
