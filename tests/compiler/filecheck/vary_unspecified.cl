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

// RUN: PADDED kernel=padded only=vary_unspecified flags=0x20001
// PADDED-LABEL: define {{.*}} @padded(
// PADDED: [[FILLED:%.*]] = insertelement <4 x i32> {{.*}}, i32 -1, i{{32|64}} 3
// PADDED: store <4 x i32> [[FILLED]]
// PADDED-NOT: insertelement
// PADDED: ret void
kernel void padded(global int3 *three, global int4 *four)
{
    three[0] = three[1];
    four[0] = three[1].xyzz;
}
