// Forces from a list of neighbours, within a cut-off.
//? T,REAL float4,float float3,float double4,double
//! global 4096
//! tolerance 1e-3
//! in $T 4096 any
//! in int 4096*64 below 4096
//! out $REAL 4096*3 zeros
kernel void $KERNEL(global const $T *places, global const int *lists, global $REAL *out) {
    int id = get_global_id(0);
    $T own = places[id], force = 0;
    for (int k = 0; k < 64; k++) {
        $T way = places[lists[k * 4096 + id]] - own;
        $REAL square = dot(way, way) + ($REAL)0.01;
        if (square < ($REAL)0.8)
            force += way * ((($REAL)0.8 - square) / (square * square));
    }
    vstore3(force.xyz, id, out);
}
