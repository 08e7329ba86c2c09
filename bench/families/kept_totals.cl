// Totals that a loop keeps in global memory, updated always, within a cut-off, or for a new best.
//? WHEN true square<0.3f square<totals[me].w
//? CURVE exp(-square) sin(square) rsqrt(square)
//! global 4096
//! tolerance 1e-3
//! in float4 4096 any
//! inout float4 4096 any
typedef struct { float x, y, z, w; } four;
kernel void $KERNEL(global const four *atoms, global four *totals) {
    int me = get_global_id(0);
    four own = atoms[me];
    for (int k = 0; k < 256; k++) {
        float dx = own.x - atoms[k].x, dy = own.y - atoms[k].y, square = dx * dx + dy * dy + 0.01f;
        if ($WHEN) {
            float pull = $CURVE;
            totals[me].x += pull * dx;
            totals[me].y += pull * dy;
            totals[me].z += pull;
            totals[me].w = square;
        }
    }
}
