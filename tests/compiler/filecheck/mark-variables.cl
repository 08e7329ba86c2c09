// A plain variable gets a marked copy, which each store goes to as well. With -g alone, LLVM's records
// go and nothing is marked.
// RUN: DEBUG until=mark_variables debug=1
// DEBUG-NOT: #dbg_declare
// DEBUG: %own = alloca i32
// DEBUG: store i32 [[VALUE:%.*]], ptr %own,
// DEBUG-NEXT: store i32 [[VALUE]], ptr %{{[0-9]+}},
// DEBUG-NOT: #dbg_declare
// DEBUG-NOT: __clang_ocl_kern_imp_k",
// RUN: MARKED until=mark_variables debug=1
// MARKED: %out.addr = alloca
// MARKED: %out.addr = alloca
// MARKED: [[COPY:%[0-9]+]] = alloca i32
// MARKED-NEXT: %own = alloca i32
// MARKED: call void @__belay_variable(ptr [[COPY]], i64 {{[1-9]}}
// RUN: OPTIMISED until=mark_variables options=-g
// OPTIMISED-NOT: {{__belay_variable|#dbg_declare}}
kernel void k(global int *out)
{
    local int tile[4];
    int own = out[0];
    tile[own] = 1;
}
