// Binary search in a sorted array.
//? T,INDEX uint,int float,uint double,long
//? COUNT 1000 1000000
//! global 32768
//! in $T $COUNT ramp 8
//! in $T 32768 below 8*$COUNT
//! out int 32768 zeros
//! scalar int $COUNT
kernel void $KERNEL(global const $T *sorted, global const $T *keys, global int *out, int count) {
    $T key = keys[get_global_id(0)];
    $INDEX low = 0, high = count;
    while (low < high) {
        $INDEX middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[get_global_id(0)] = low;
}
