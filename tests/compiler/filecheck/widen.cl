// Contiguous floats move as vectors, and a uniform product stays scalar, as does the scalar path.
// RUN: VECTOR until=widen
// VECTOR-DAG: fmul float
// VECTOR-DAG: load <{{[0-9]+}} x float>
// VECTOR-DAG: fdiv <{{[0-9]+}} x float>
// RUN: SCALAR until=widen simd=off
// SCALAR-NOT: x float>
// SCALAR: fdiv float
kernel void k(global float *cells, float a, float b)
{
    int i = get_global_id(0);
    cells[i] /= a * b;
}
