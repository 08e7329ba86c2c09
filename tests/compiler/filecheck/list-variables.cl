// The markers go, and a local array's global loses its name, since it is listed as a variable of the
// kernel. In an optimised kernel it keeps that.
// RUN: BEFORE until=bind debug=1
// BEFORE: call void @__belay_variable(
// BEFORE: DIGlobalVariable(name: "tile"
// RUN: LISTED until=list-variables debug=1
// LISTED-NOT: call void @__belay_variable(
// LISTED-NOT: DIGlobalVariable(name: "tile"
// RUN: OPTIMISED until=list-variables options=-g
// OPTIMISED: DIGlobalVariable(name: "tile"
kernel void k(global int *out)
{
    local int tile[4];
    int own = out[0];
    tile[own] = 1;
}
