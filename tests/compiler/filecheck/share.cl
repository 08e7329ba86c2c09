// The calls of a large function become one once its copies would be too many.
// RUN: MANY until=flatten options=-DCALLS=X64
// MANY: xor {{.*}}, 12345
// MANY-NOT: xor {{.*}}, 12345
// RUN: FEW until=flatten options=-DCALLS=X4
// FEW-COUNT-4: xor {{.*}}, 12345
#define X4(s) s s s s
#define X64(s) X4(X4(X4(s)))

// The index keeps it from being a routine.
uint large(global uint *table, uint x)
{
    x = table[x];
    X64(X4(X4(x = x * 3 + 1;)))
    return x ^ 12345;
}

kernel void k(global uint *out)
{
    CALLS(*out = large(out, *out);)
}
