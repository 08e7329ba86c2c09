// Each access gets a twin. Arithmetic on what was loaded is suspect on its way into a buffer, and a
// value that no memory went into is left alone.
// RUN: LOADED until=instrument_uninitialized flags=0xad options=-DVALUE=in[0]+1
// LOADED: [[VALUE:%.*]] = call cc{{[0-9]+}} i32 @belay.load.i32(
// LOADED-NEXT: call cc{{[0-9]+}} i32 @belay.load.i32(
// LOADED: [[SUM:%.*]] = add i32 [[VALUE]], 1
// LOADED: call cc{{[0-9]+}} void @belay.suspect.i32(
// LOADED-NEXT: call cc{{[0-9]+}} void @belay.store.i32({{.*}}, i32 0)
// LOADED-NEXT: call cc{{[0-9]+}} void @belay.store.i32({{.*}}, i32 [[SUM]])
// RUN: CLEAN until=instrument_uninitialized flags=0xad options=-DVALUE=get_global_id(0)+1
// CLEAN-NOT: @belay.suspect
// CLEAN-COUNT-2: call cc{{[0-9]+}} void @belay.store.i32(
// CLEAN-NOT: @belay.suspect
kernel void k(global const int *in, global int *out)
{
    out[0] = VALUE;
}
