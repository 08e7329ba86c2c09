// A table that is indexed by its own elements stays in memory, so the loop that fills it stays too.
// RUN: CIPHER until=reassociate
// CIPHER: @belay.store.i32({{.*}}@object.table,
// CIPHER-NOT: @belay.store.i32({{.*}}@object.table,
// RUN: PLAIN until=reassociate options=-DPLAIN
// PLAIN: define
// PLAIN-NOT: call {{.*}}@object.table
kernel void k(global uint *data)
{
    uint table[256], x = 0;
    for (int i = 0; i < 256; i++)
        table[i] = data[i];
    for (int i = 0; i < 256; i++)
#ifdef PLAIN
        x = x * 3 + table[255 - i];
#else
        x = x * 3 + table[x >> 24];
#endif
    data[get_global_id(0)] = x;
}
