// A narrow index wraps in a loop that runs lane by lane.
#define PARAMETERS global const uchar *input, constant uint *factors, \
    global const uint *front, global const uint *back, global ulong *results, \
    global uchar *scalars, global uchar *vectors, global uint *counters, \
    global uchar *mirror, global const uchar *view, local ulong *spare, uint a, record given
#pragma OPENCL FP_CONTRACT OFF
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define MIX(value) h = h * 31 + (ulong)(value)
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define AT(type) ((global const type *)(input + (1 << 20)))
#define GUARDED(type, index, low, count) ({ long j = (long)(index); j >= low && j < count ? AT(type)[j] : 0; })
typedef struct { uint a; uchar b[3]; short c; uint2 d; long e; uint f[3]; } record;
constant uint table[8] = {7, 1, 99, 0x80000000, 4, 65536, 255, 3};
ulong bits(double real) { return isnan(real) ? 1 : as_ulong(real + 0.0); }
void swap(private uint *a, private uint *b) { uint t = *a; *a = *b; *b = t; }
uint bump(uint *any, uint by) { return *any += by; }
record turn(record r, uint by) { r.b[by % 3]++; r.e ^= by; r.d = r.d.yx; return r; }
global const uint *later(global const uint *a, global const uint *b) { return a < b ? b : a; }
uint seek(global const uint *from, uint mask) {
    for (uint i = 0; i < 6; i++) if (!(from[i] & mask)) return i;
    return 9;
}

// launch k15261: flags 0, a 34, channels 1 of 1, dimensions 1; offset 0 global 12 local 2
kernel void k15261(PARAMETERS) {
size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
uint n = get_global_size(0) * get_global_size(1) * get_global_size(2), u = a;
int id = x;
ulong h = id; ushort v0 = x, v1 = AT(uint)[id]; int v2 = id * 7; uchar v3 = a;
record s = given, pair[2] = {{id}, {.e = x}};
enum { SPREAD = 1 }; uint place = n - 1 - id;
typedef int cell; global cell *own = (global cell *)scalars;
{ int row = ((char)((uint)(char)(int)((uint)(int)x - (uint)(uint)5) - (uint)(uint)-1) & 255) * 3; uint t = h, trips = (uint)((uint)(uint)((uint)v1 % (uint)32) + (uint)(uint)((uint)(uint)((uint)(uint)v1 + (uint)(uint)v0) & (uint)(uint)AT(uint)[(int)id * -2 + (int)((uint)5 & 255)])) & 63; for (size_t j = 0; j < trips; j++) t ^= AT(ushort)[row + (uchar)(j + 230)]; MIX(t); }
s = pair[v1 & 1];
MIX(own[place * SPREAD + (uint)(ushort)((ushort)((ushort)((ushort)id & (ushort)0x7fffffff) / (ushort)3) & (ushort)0xffff) % SPREAD]);
if ((id < 7)) {
{ typedef short e; global const e *p = AT(e) + ((short)x & 255) * 1; MIX(p[0]); MIX(p[2]); MIX(p[2]); }
} else {
if (((n - 5) % 5 < 2)) {
own[place * SPREAD + (uint)max((short)((uint)(short)((short)id >> ((uint)64 & 7)) + (uint)u), (short)u) % SPREAD] ^= (uchar)v3;
s.b[1] = (int)((id >= 127) ? (int)((uint)(int)((uint)(int)v3 ^ (uint)(int)id) - (uint)(int)given.c) : (int)v2);
} else {
MIX(own[place * SPREAD + (uint)(uint)32 % SPREAD]);
own[place * SPREAD + (uint)(int)((uint)(int)((uint)(int)((uint)(int)y + (uint)(a + 5)) + (uint)u) << 5) % SPREAD] ^= (ulong)((ulong)v1 >> ((ulong)AT(short)[clamp((int)(short)x, -33, 300 + 8)] & 7));
}
s.b[1] = (char)id;
}
 goto finale; tail: ; v3 = (uint)(((int)((int)((int)id >> 15) >> 7) != (int)u) ? (uint)((uint)own[place * SPREAD + (uint)(char)x % SPREAD] / (uint)(((uint)pair[(uint)100 & 1].e | 2) & ~1)) : (uint)v0);
MIX(v0); MIX(v1); MIX(v2); MIX(v3); MIX(u); MIX(s.c); MIX(pair[a & 1].b[1]); MIX(given.e);

results[id] = h; return; finale: ;

goto tail;
}
