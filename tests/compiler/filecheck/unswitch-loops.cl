// A loop over a work-item's own stretch gets a copy for each operation, which LLVM can vectorise.
// A loop whose work-items lie side by side is left alone.
// RUN: OWN until=unswitch_loops options=-DAT=id*n+i
// OWN-COUNT-3: call cc{{[0-9]+}} void @belay.store
// RUN: ALONG options=-DAT=id*n+i
// ALONG: vector.body
// RUN: ACROSS until=unswitch_loops options=-DAT=i*n+id
// ACROSS: call cc{{[0-9]+}} void @belay.store
// ACROSS-NOT: call cc{{[0-9]+}} void @belay.store
kernel void k(global float *a, int n, int operation)
{
    int id = get_global_id(0);
    for (int i = 0; i < n; i++) {
        float x = a[AT];
        a[AT] = operation == 0 ? 2 * x : operation == 1 ? pow(x, x) : sin(x);
    }
}
