// A 3 x 3 filter whose indices are clamped, wrapped or mirrored at the border.
//? T uchar float float4
//? EDGE clamp(i,0,n-1) (i+n)%n i&(n-1) i<0?-i:i>=n?2*n-2-i:i
//! global 512 256
//! in $T 512*256 any
//! out $T 512*256 zeros
static int edge(int i, int n) { return $EDGE; }
kernel void $KERNEL(global const $T *in, global $T *out) {
    int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
    $T most = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            most = max(most, in[edge(y + dy, h) * w + edge(x + dx, w)]);
    out[y * w + x] = most;
}
