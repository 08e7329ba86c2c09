// Sorts a private array.
//? T int float
//? N 8 32
//! global 262144/$N/$N*8
//! in $T 262144/$N*8 any
//! out $T 262144/$N*8 zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    size_t first = get_global_id(0) * $N;
    $T own[$N];
    for (int i = 0; i < $N; i++) {
        $T next = in[first + i];
        int k = i;
        for (; k > 0 && own[k - 1] > next; k--)
            own[k] = own[k - 1];
        own[k] = next;
    }
    for (int i = 0; i < $N; i++)
        out[first + i] = own[i];
}
