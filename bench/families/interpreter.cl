// A switch in a loop, over a program that is shared or each work-item's own.
//? START 0 id
//! global 2048
//! in uchar 4096 below 6
//! out uint 2048 zeros
kernel void $KERNEL(global const uchar *code, global uint *out) {
    uint id = get_global_id(0), a = id, b = 3;
    for (int k = 0; k < 256; k++)
        switch (code[$START + k]) {
        case 0: a += b; break;
        case 1: a ^= a >> 7; break;
        case 2: b = b * a + 1; break;
        case 3: a = rotate(a, b); break;
        case 4: b = a / (b | 1); break;
        default: a = popcount(a) + (b << 3);
        }
    out[id] = a ^ b;
}
