// The markers go, and a local array's global loses its name, since it is listed as a variable of the
// kernel. In an optimised kernel it keeps that.
// RUN: BEFORE until=bind_objects debug=1
// BEFORE: call void @__belay_variable(
// BEFORE: DIGlobalVariable(name: "tile"
// RUN: LISTED until=list_variables debug=1
// LISTED-NOT: call void @__belay_variable(
// LISTED-NOT: DIGlobalVariable(name: "tile"
// RUN: OPTIMISED until=list_variables options=-g
// OPTIMISED: DIGlobalVariable(name: "tile"
kernel void k(global int *out)
{
    local int tile[4];
    int own = out[0];
    tile[own] = 1;
}
