// Two private rows that change places are read a vector at a time, as one would be.
// RUN: ALIKE until=widen options=-DLENGTH=300
// ALIKE-NOT: lane{{[0-9]*}}:
// ALIKE: load <{{[0-9]+}} x i32>
// ALIKE-NOT: lane{{[0-9]*}}:
// Rows of unlike lengths have no limit in common, so each lane looks its own up.
// RUN: UNLIKE until=widen options=-DLENGTH=301
// UNLIKE: lane{{[0-9]*}}:
kernel void k(global int *out, int n)
{
    int one[300], other[LENGTH], *from = one, *to = other;
    from[n] = get_global_id(0);
    for (int i = 0; i < n; i++) {
        to[i] = from[n - i] + 1;
        int *spent = from;
        from = to;
        to = spent;
    }
    out[get_global_id(0)] = from[n];
}
