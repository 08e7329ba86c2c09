// Searches a tree depth first, with a private stack.
//! global 4096
//! in float 65536 uniform 0 1
//! out uint 4096 zeros
kernel void $KERNEL(global const float *odds, global uint *out) {
    uint stack[32], depth = 1, visits = 0, id = get_global_id(0);
    stack[0] = 1;
    while (depth) {
        uint node = stack[--depth];
        visits++;
        if (node < 4096 && odds[(node * 17 + id) & 65535] < 0.62f)
            stack[depth++] = 2 * node, stack[depth++] = 2 * node + 1;
    }
    out[id] = visits;
}
