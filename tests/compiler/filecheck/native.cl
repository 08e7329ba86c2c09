// layout: a local array gets a place in the arena (home 3).
// describe: the tables name the objects, and an oversized kernel has no entry point.
// RUN: LAYOUT until=emit_descriptor local=64,1,1
// LAYOUT-DAG: c"tile\00"
// LAYOUT-DAG: i64 3, i64 3, i64 252,
// LAYOUT-DAG: @belay-kernel = {{.*}} { ptr @k,
// RUN: REFUSED until=emit_descriptor kernel=huge
// REFUSED: @belay-kernel = {{.*}} { ptr null,

// lower: a checked access asks the host when its test fails. An unchecked one does not.
// RUN: LOWER until=lower_operations simd=off
// LOWER-NOT: call cc{{[0-9]+}} {{.*}} @belay.store
// LOWER: call void @belay_ask_host
// RUN: UNCHECKED until=lower_operations simd=off flags=0xc
// UNCHECKED-NOT: belay_ask_host

// group: work-items run in a loop, unless one pass covers the group.
// RUN: LOOP until=build_item_loops simd=off local=64,1,1
// LOOP-NOT: call cc{{[0-9]+}} {{.*}} @belay.query
// LOOP: br label %items
// RUN: ONCE until=build_item_loops simd=off local=1,1,1
// ONCE: br label %group
// ONCE-NOT: %items

// frame: no operation or handle is left.
// RUN: FRAME until=lower_frame_reads
// FRAME-NOT: {{@object|call .* @belay\.}}

// polish: no variable or unused declaration is left, and a volatile store stays.
// RUN: POLISH until=clean_up simd=off
// POLISH-NOT: {{alloca|@belay\.}}
// POLISH: store volatile i32
// POLISH-NOT: @belay.
kernel void k(volatile global int *out)
{
    local int tile[63];
    tile[get_local_id(0)] = 1;
    out[get_global_id(0)] = tile[0];
}

kernel void huge(global int *out)
{
    int cells[5 << 20];
    cells[out[0]] = 1;
    *out = cells[out[1]];
}
