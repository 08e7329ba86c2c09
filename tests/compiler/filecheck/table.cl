// The 256 words that a byte can reach take one test, and eight shuffles of two registers each.
// RUN: BYTE until=widen simd=avx512 local=16,1,1 options=-DAT=shared[n+(key&255)]
// BYTE-COUNT-8: call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512
// BYTE-NOT: call <16 x i32> @llvm.x86.avx512.vpermi2var
// A small object is a table whatever the index is, and its bytes are looked up as words.
// RUN: OBJECT until=widen simd=avx2 local=8,1,1 options=-DAT=digits[key]
// OBJECT: load <11 x i8>
// OBJECT: call <8 x i32> @llvm.x86.avx2.permd
// OBJECT: lshr <8 x i32>
// Narrower registers would need too many shuffles, and so would a longer table.
// RUN: LOADS until=widen simd=avx2 options=-DAT=shared[key&255]
// RUN: LOADS until=widen simd=avx512 options=-DAT=shared[key&1023]
// LOADS-NOT: @llvm.x86
constant uchar digits[] = "0123456789";

kernel void k(global uint *keys, global const uint *shared, int n)
{
    uint key = keys[get_global_id(0)];
    keys[get_global_id(0)] = AT;
}
