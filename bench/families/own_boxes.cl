// Each work-item keeps rewriting a table of its own, which it also reads at random.
//? SPACE,LOCAL private,1 private,16 local,1
//? ENTRIES 256 1024 4096
//! global 32
//! local $LOCAL
//! out uint 32 zeros
//! scalar int 16384
kernel void $KERNEL(global uint *out, int steps) {
    $SPACE uint box[$ENTRIES];
    uint x = get_global_id(0), y = 1, last = $ENTRIES - 1;
    for (uint k = 0; k < $ENTRIES; k++)
        box[k] = (k + x) * 2654435761u;
    for (int k = 0; k < steps; k++) {
        y ^= (box[x & last] + box[x >> 10 & last]) ^ box[x >> 20 & last];
        x ^= (box[y & last] + box[y >> 10 & last]) ^ box[y >> 20 & last];
        box[k & last] = x + k;
    }
    out[get_global_id(0)] = x;
}
