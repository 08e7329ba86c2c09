// Lanes' copies of a private array lie side by side, unless its address is taken.
// RUN: PLAIN until=emit_descriptor options=-DEXTRA=0
// PLAIN: i64 400, i64 1, i64 0, i64 4, i64 1{{[, ]}}
// RUN: TAKEN until=emit_descriptor options=-DEXTRA=(long)few
// TAKEN: i64 400, i64 1, i64 0, i64 416, i64 0{{[, ]}}
kernel void k(global long *out, int n)
{
    int few[100];
    few[n] = get_global_id(0);
    out[get_global_id(0)] = few[n / 2] + EXTRA;
}
