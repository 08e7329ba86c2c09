typedef struct {
    int4 four;
    int3 three;
    short8 eight;
    int2 two;
    int flag;
    uchar bytes[4];
} record;

kernel void scatter(global record *out, int blends) {
    int i = get_global_id(0);
    global record *mine = out + i;
    mine->four.wzyx = (int4)(i);
    mine->four.y = blends ? mine->four.y + i : i;
    mine->four[i % 4] = i;
    mine->three.xz = (int2)(i);
    mine->three.hi = (int2)(i);
    mine->three.y = i;
    mine->eight.even.lo = (short2)(i);
    mine->two.yx = (int2)(i, 0);
    if (i % 3) mine->bytes[i % 4] = i;
    for (int k = 0; k < i; k++)
        if (k % 7 == 6) mine->two.x = k;
    atomic_xchg(&mine->flag, 1);
}
