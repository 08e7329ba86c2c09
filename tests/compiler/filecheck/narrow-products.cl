// Both halves of a product are made in 32 bits.
// RUN: HALVES until=narrow_products options=-DCARRY=0
// HALVES: mul i32 %{{.*}}, -766435501
// A product that is needed whole stays as it is.
// RUN: WHOLE until=narrow_products options=-DCARRY=a[1]
// WHOLE-NOT: mul i32 %{{.*}}, -766435501
kernel void k(global uint *a)
{
    a += 2 * get_global_id(0);
    ulong product = (ulong)a[0] * 0xd2511f53 + CARRY;
    a[0] = product >> 32;
    a[1] = product;
}
