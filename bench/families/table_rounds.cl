// A chain of look-ups in a shared table, four at a time.
//? T,ENTRIES uchar,16 uchar,256 uint,256 uint,4096 ulong,256
//? SPACE constant global
//! global 1024
//! in $T $ENTRIES any
//! out uint 1024 zeros
//! scalar int 500
#define AT(x) (uint)table[(x) & ($ENTRIES - 1)]
kernel void $KERNEL($SPACE const $T *table, global uint *out, int rounds) {
    uint left = get_global_id(0), right = 77;
    for (int k = 0; k < rounds; k++) {
        uint mixed = (AT(left) + (AT(left >> 7) << 3) ^ AT(left >> 13) << 11) + (AT(left >> 20) << 19);
        mixed ^= right + k, right = left, left = mixed;
    }
    out[get_global_id(0)] = left;
}
