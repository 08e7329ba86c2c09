// Many switches that only pick a value become selects. A few, or ones that store, are left alone.
// RUN: MANY until=reassociate options=-DTIMES=X64
// MANY-NOT: switch
// MANY: store
// MANY: switch
// RUN: FEW until=reassociate options=-DTIMES=X4
// FEW-COUNT-5: switch i32
#ifndef TIMES
#define TIMES X4
#endif
#define X4(s) s s s s
#define X64(s) X4(X4(X4(s)))

uint pick(uint x)
{
    switch (x % 5) {
    case 1:
        return x + 7;
    case 2:
        return x ^ 9;
    case 4:
        return x >> 1;
    }
    return x - 1;
}

kernel void k(global uint *out, uint x)
{
    TIMES(x = pick(x);)
    out[0] = x;
    switch (x) {
    case 1:
        out[1] = 1;
        break;
    case 7:
        out[x * x] = 3;
    }
}

// LLVM gives a switch that covers every value a default that cannot be reached.
// RUN: FULL kernel=full until=convert_switches
// FULL-NOT: switch
kernel void full(global uint *out, uint x)
{
    X64(switch (x & 3) {
        case 0: x += 7; break;
        case 1: x ^= 9; break;
        case 2: x >>= 1; break;
        case 3: x -= 5;
    })
    *out = x;
}
