// Pointers in a private array keep their objects. If the program reads their bits, they are left
// alone, and looked up.
// RUN: KEPT until=insert_checks options=-DBITS=0
// KEPT: call cc{{[0-9]+}} i64 @belay.encode
// KEPT: call cc{{[0-9]+}} i64 @belay.decode_number
// KEPT-NOT: @belay.find
// RUN: SEEN until=insert_checks options=-DBITS=*(int*)&rows[i]
// SEEN-NOT: @belay.encode
// SEEN: @belay.find
// Once the array is gone, so is the encoding.
// RUN: GONE until=reassociate kernel=unrolled options=-DBITS=0
// GONE: define
// GONE-NOT: call cc{{[0-9]+}} i64 @belay.{{en|de}}code
kernel void k(global int *one, global int *other, int i)
{
    global int *rows[16] = {one, other};
    *rows[i] = BITS;
}

kernel void unrolled(global int *one, global int *other, int i)
{
    global int *rows[16] = {one + i, other + i};
    for (int k = 0; k < 2; k++)
        *rows[k] = k;
}
