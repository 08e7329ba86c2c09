// RUN: VARIED kernel=varied only=vary_unspecified flags=0x10001
// VARIED-LABEL: define {{.*}} @varied(
// VARIED: [[QUOTIENT:%.*]] = udiv i32
// VARIED: xor i32 [[QUOTIENT]], 85
kernel void varied(global uint *out, uint a, uint b)
{
    *out = a / b;
}

// RUN: DEFINED kernel=defined only=vary_unspecified flags=0x10001
// DEFINED-LABEL: define {{.*}} @defined(
// DEFINED-NOT: xor
// DEFINED: ret void
kernel void defined(global uint *out, uint a)
{
    *out = a / 3;
}
