// Walks decision trees whose nodes are structs.
//? DEPTH 6 12
//! global 4096
//! in uint 16*8192*2 below 16
//! in uint 4096*16 below 16
//! out uint 4096 zeros
typedef struct { uint feature, threshold; } Node;
kernel void $KERNEL(global const Node *nodes, global const uint *samples, global uint *out) {
    global const uint *own = samples + 16 * get_global_id(0);
    uint votes = 0;
    for (int tree = 0; tree < 16; tree++) {
        uint at = 1;
        while (at < 1 << $DEPTH) {
            Node node = nodes[tree * 8192 + at];
            at = 2 * at + (own[node.feature] < node.threshold);
        }
        votes += at;
    }
    out[get_global_id(0)] = votes;
}
