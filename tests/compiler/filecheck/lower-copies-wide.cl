// A struct goes from buffer to buffer in long pieces, and one of doubles into a variable as longs.
// RUN: WIDE until=lower_copies
// WIDE-COUNT-2: load <8 x i32>, {{.*}} align 4
// WIDE-COUNT-8: load i64, ptr addrspace(1) {{.*}} align 8
typedef struct {
    double parts[8];
} record;

kernel void k(global record *records, global double *out, int n)
{
    records[1] = records[n];
    record own = records[2];
    *out = own.parts[n];
}
