// Each variable is found from the frame, and a private one with the work-item's offset added. An
// optimised kernel gets no slot for the frame.
// RUN: DEBUG debug=1
// DEBUG: %frame = alloca ptr
// DEBUG-NEXT: #dbg_declare(ptr %frame, [[TILE:![0-9]+]], !DIExpression(DW_OP_deref, DW_OP_plus_uconst, {{.*}}DW_OP_deref),
// DEBUG-COUNT-3: #dbg_declare(ptr %frame, {{.*}}, DW_OP_plus),
// DEBUG: [[TILE]] = !DILocalVariable(name: "tile"
// RUN: OPTIMISED options=-g
// OPTIMISED-NOT: {{%frame = alloca|#dbg_declare}}
kernel void k(global int *out)
{
    local int tile[4];
    int own = out[0];
    tile[own] = 1;
}
