// One test of the table's 1,024 bytes leads to a copy of the loop, whose look-up has no check.
// RUN: BYTE until=hoist_table_checks simd=off options=-DINDEX=key&255
// BYTE: call i64 @llvm.usub.sat.i64(i64 %{{[0-9]+}}, i64 1023)
// BYTE: br i1 %{{[0-9]+}}, label %tables
// BYTE: @belay.load.i32({{.*}}, i32 66051, i64 1)
// Nothing bounds this index.
// RUN: ANY until=hoist_table_checks simd=off options=-DINDEX=key
// ANY-NOT: tables:
kernel void k(global uint *keys, global const uint *table, int n)
{
    uint key = keys[get_global_id(0)];
    for (int i = 0; i < n; i++)
        key = table[INDEX] + i;
    keys[get_global_id(0)] = key;
}
