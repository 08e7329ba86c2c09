// Masks of bytes and of longs go into loops that run lane by lane.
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

// launch k12299: flags 0, a 7, channels 1 of 1, dimensions 3; offset 0 global 32 local 0; offset 0 global 8 local 0; offset 0 global 1 local 0
kernel void k12299(PARAMETERS) {
int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
uint n = get_global_size(0) * get_global_size(1) * get_global_size(2), u = a;
int id = get_global_linear_id();
ulong h = id; char v0 = x, v1 = AT(uint)[id]; int v2 = id * 7; short v3 = a;
enum { LENGTH = 5 }; ulong array[LENGTH];
for (int i = 0; i < LENGTH; i++) array[i] = id + i;
record s = given, pair[2] = {{id}, {.e = x}};
#undef WIDTH
#undef PART
#define WIDTH 2
#define PART ushort
typedef PART part; typedef JOIN(PART, WIDTH) vector;
vector w0 = AT(vector)[id], w1 = (vector)((part)x); uint spot = id + 1;
global vector *own_vectors = (global vector *)vectors;
MIX((int)((uint)(int)((int)((int)id ^ (int)-8) / (int)((uint)-1 % 100 + 1)) + (uint)(uint)120));
for (int j = LENGTH - 1 - (a & 1); j > (int)(v0 & 1); j--) array[j - 1] ^= array[j] + j;
for (ushort i1 = 0; i1 < a % 3 + 2; i1++) {
if (((a + 16) & 4)) {
{ int row = (int)id * 5; uint t = 0, trips = 40; for (int j = 0; j < trips; j++) { if (t > ((int)((int)(((char)s.d.y > (char)GUARDED(long, (short)z, -5, 63)) ? (int)((uint)(int)v3 ^ (uint)(int)v2) : (int)(uint)v0) % (int)33) & 0xfff)) break; t += AT(uchar)[row + 2 * (int)j] ^ AT(uint)[AT(uchar)[row - (int)j]]; } MIX(t); }
for (int i2 = id % 8; i2 < 12; i2 += 3 + 5) {
w0 = w0;
}
} else {
if (((uint)i1 % 5 == 2)) {
{ int row = (int)id * -2; uint t = h, trips = a % 3; for (int j = 0; j < trips; j++) t |= AT(uchar)[row + (int)j]; MIX(t); }
}
MIX((int)(((uint)(int)((uint)(int)v3 - (uint)(int)v2) & 3) ? (int)((int)((uint)id + i1) % (int)32) : (int)AT(short)[(int)id * 1 + (int)(u & 255)]));
{ typedef ushort e; global const e *p = AT(e) + (int)id * -2; MIX(p[1]); MIX(p[2]); MIX(p[2]); }
}
{ int i2 = 0; while (1) { if (++i2 > ((int)v2 & 3)) break;
if (((long)v0 & 1)) {
MIX((short)((uint)(short)((short)((uint)x + i1) / (short)17) * (uint)16));
pair[(n - 4) & 1] = pair[v1 & 1];
} else {
w0.s10 = w0.s01;
own_vectors[spot] = (((uint)((uint)(uint)id + (uint)u) & 2) ? (own_vectors[spot] | AT(vector)[(char)id & 255]) : w1);
w0 = w1;
}
} }
w0.s10 = w0.s01;
}
 goto finale; tail: ; v3 = (long)GUARDED(uint, (int)((uint)(int)((uint)(n - 5) - (uint)(int)z) + (uint)factors[(a + 100) & 63]), -1, 0xffff);
MIX(v0); MIX(v1); MIX(v2); MIX(v3); MIX(u); for (int i = 0; i < LENGTH; i++) MIX(array[i]);
MIX(s.f[(uint)v1 % 3]); MIX(pair[a & 1].b[1]); MIX(given.e);
own_vectors[spot] += w0 ^ w1;
if (WIDTH == 3) ((global part *)(own_vectors + spot))[3] = 0; /* padding */

results[id] = h; return; finale: ;

goto tail;
}

// launch k12300: flags 0, a 27, channels 1 of 1, dimensions 2; offset 121 global 21 local 7; offset 32760 global 32 local 16
kernel void k12300(PARAMETERS) {
int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
uint n = get_global_size(0) * get_global_size(1) * get_global_size(2), u = a;
int id = get_global_linear_id();
ulong h = id; short v0 = x, v1 = AT(uint)[id]; int v2 = id * 7; ulong v3 = a;
record s = given, pair[2] = {{id}, {.e = x}};
#undef WIDTH
#undef PART
#define WIDTH 4
#define PART uint
typedef PART part; typedef JOIN(PART, WIDTH) vector;
vector w0 = AT(vector)[id], w1 = (vector)((part)x); uint spot = id;
global vector *own_vectors = (global vector *)vectors;
{ int i1 = 0; do {
MIX(factors[(uint)((uint)((uint)(uint)((uint)id + i1) - (uint)u) % (uint)2) & 63]);
} while (++i1 < 4 && (y <= 8)); }
pair[v3 & 1].b[1] = (char)((uint)(char)((uint)(char)((uint)(char)v1 | (uint)(char)v1) - (uint)(char)given.d.y) | (uint)(char)(int)v2);
for (int i1 = id % 8; i1 < 12; i1 += 3 + 2) {
if (((uint)AT(ushort)[clamp((int)(char)((u % 5 <= 2) ? (char)(long)z : (char)((char)((uint)y + i1) % (char)((a + 1) % 100 + 1))), -33, 300 + 7)] > (uint)((id < 2) ? (uint)factors[(short)((uint)y + i1) & 63] : (uint)(int)v3))) { own_vectors[spot] += w0 ^ w1;
if (WIDTH == 3) ((global part *)(own_vectors + spot))[3] = 0; /* padding */
 results[id] = h + v0; return; }
if (((int)v0 < (int)((int)((int)id % (int)((a + 256) % 100 + 1)) >> ((int)((x >= 33) ? (int)((uint)(int)v3 * (uint)(int)v0) : (int)v0) & 7)))) {
{ typedef char e; global const e *p = AT(e) + ((short)((short)((uint)factors[(uint)i1 & 63] - (uint)(short)((short)y | (short)3)) >> ((n - 4) & 7)) & 255) * 3; MIX(p[0]); MIX(p[2]); MIX(p[5]); }
{ int i2 = 0; do {
{ uint t = (ushort)((uint)(ushort)(int)v0 | (uint)(ushort)(ushort)AT(long)[(int)id * 4 + (int)(u & 255)]), d = 2; for (; d < 40; d++) { if (t % d == 0) break; if (t / (d + a % 2) == 77) { t = v1; break; } t += 1; } MIX(t + d); }
v1 = (long)rotate((long)id, (long)AT(char)[(int)id * 1 + (int)(((uint)120 | (a + 5)) & 255)]);
MIX(AT(uint)[(short)(int)((uint)y + i1)]);
} while (++i2 < 4 && ((x < 8) && ((int)(((short)factors[(char)x & 63] > (short)s.d.y) ? (int)AT(long)[(int)(int)id % 1000] : (int)((int)v3 >> ((int)v2 & 7))) & 2))); }
} else {
{ int i2 = 0; do {
MIX(AT(ushort)[(uchar)(int)((((n - 1) | u) % 5 != 2) ? (int)((uint)id + i1) : (int)((int)((uint)(int)((uint)y + i2) * (uint)8) < (int)u ? (int)((int)id % (int)(u % 100 + 1)) : (int)((int)x & (int)-(1 << (u & 7)))))]);
w0 = w1;
if ((min((short)((short)((uint)(uint)1 - (uint)(short)((uint)id + i1)) | (short)1023), (short)(uint)i1) > (short)(u + ((uint)i2 & ((uint)64 * (n - 2)))))) continue;
} while (++i2 < 4 && ((uchar)((uint)(uchar)(int)((int)y | (int)-4) * (uint)-2) < (uchar)u)); }
if ((x >= 127)) { own_vectors[spot] += w0 ^ w1;
if (WIDTH == 3) ((global part *)(own_vectors + spot))[3] = 0; /* padding */
 results[id] = h + v0; return; }
}
{ uint t = (ulong)!(max((ulong)id, (ulong)(uint)i1)), d = 2; for (; d < 40; d++) { if (t % d == 0) break; if (t / (d + a % 2) == 77) { t = v1; break; } t += 0; } MIX(t + d); }
}
 goto finale; tail: ; s.e = (char)AT(char)[(uint)((uint)((uint)(uint)x + (uint)(uint)x) / (uint)64) & 0x3f0];
MIX(v0); MIX(v1); MIX(v2); MIX(v3); MIX(u); MIX(s.a); MIX(pair[a & 1].a); MIX(given.e);
own_vectors[spot] += w0 ^ w1;
if (WIDTH == 3) ((global part *)(own_vectors + spot))[3] = 0; /* padding */

results[id] = h; return; finale: ;

goto tail;
}

// launch k12301: flags 0, a 12, channels 1 of 1, dimensions 2; offset 0 global 7 local 2; offset 0 global 91 local 32
kernel void k12301(PARAMETERS) {
uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
uint n = get_global_size(0) * get_global_size(1) * get_global_size(2), u = a;
int id = y * get_global_size(0) + x;
ulong h = id; ulong v0 = x, v1 = AT(uint)[id]; short v2 = id * 7; ulong v3 = a;
enum { LENGTH = 8 }; uchar array[LENGTH];
for (int i = 0; i < LENGTH; i++) array[i] = id + i;
record s = given, pair[2] = {{id}, {.e = x}};
#undef WIDTH
#undef PART
#define WIDTH 2
#define PART ulong
typedef PART part; typedef JOIN(PART, WIDTH) vector;
vector w0 = AT(vector)[id], w1 = (vector)((part)x); uint spot = id;
global vector *own_vectors = (global vector *)vectors;
uint l = get_local_linear_id();
uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
array[(uint)v0 % LENGTH] = (uint)((uint)(uint)min((uint)(((uchar)x > (uchar)u) ? (uint)v2 : (uint)v0), (uint)((uint)(uint)v3 ^ (uint)(uint)v3)) - (uint)(uint)pair[2 & 1].e);
if (((long)(((uint)get_num_groups(0) & 2) ? (long)((ulong)(long)get_local_id(1) * (ulong)-1) : (long)(char)l) & 1)) {
if (((uint)get_num_groups(0) & 2)) {
((private uchar *)array)[(uint)3 % sizeof array] = (int)max((int)AT(uint)[clamp((int)(int)get_local_id(1), -2, 300 + 7)], (int)w1[(uint)(uint)-1 % WIDTH]);
array[(uint)(int)((uint)(int)((uint)min((int)y, (int)(uint)0x7fffffe0) + (uint)u) << 7) % LENGTH] = (uint)l;
} else {
JOIN(vstore, WIDTH)(w1, 0, (global part *)(own_vectors + spot));
w0 = w1;
}
v3 = (int)s.a;
} else {
{ typedef ulong e; global const e *p = AT(e) + ((char)~(char)((u & 2) ? (char)((char)id >> ((a + 16) & 7)) : (char)((char)get_local_id(0) % (char)8)) & 255) * 1; MIX(p[0]); MIX(p[2]); MIX(p[4]); }
((private uchar *)array)[(uint)(u + l / items) % sizeof array] = (int)((int)hadd((int)(int)v2, (int)v3) % (int)8);
pair[0].a = (ushort)((uint)(ushort)((private uchar *)array)[(uint)v3 % sizeof array] | (uint)(ushort)((ushort)((uint)(ushort)get_local_id(1) ^ (uint)(ushort)v1) % (ushort)33));
}
MIX(table[(ushort)((ushort)(ulong)id ^ (ushort)0xffff) & 7]);
pair[1].b[(uint)(short)((uint)(short)((short)id <= (short)(uint)64 ? (short)((short)get_local_id(0) / (short)7) : (short)((uint)(short)get_local_id(0) * (uint)0x10000001)) + (uint)factors[(uint)256 & 63]) % 3] = (ushort)u;
array[(uint)(short)((uint)(short)((short)((uint)(short)x - (uint)(a + 32)) % (short)(((uint)0x7fffffe0 * (a + 256)) % 100 + 1)) << 6) % LENGTH] = (uint)((uint)(uint)AT(short)[(long)((ulong)(long)z + (ulong)(long)x) & 15] << ((uint)((uint)(uint)((uint)(uint)16 / (uint)2) & (uint)(uint)((uint)(uint)v0 << ((uint)v3 & 31))) & 31));
for (ushort i1 = id, end = id + 9; i1 < end; i1 += 4) {
array[(uint)(uint)i1 % LENGTH] = (ushort)(((uint)((uint)(uint)v0 & (uint)(uint)v1) & 4) ? (ushort)array[(uint)(int)(uint)l % LENGTH] : (ushort)v0);
w1 = w1;
v2 = (int)max((int)((uint)(int)AT(int)[clamp((int)(uint)get_local_id(2), -32, 300 + 17)] - (uint)(int)((private uchar *)array)[(uint)1 % sizeof array]), (int)((uint)(int)v1 & (uint)(int)((uint)(int)v0 ^ (uint)(int)v3)));
}
 goto finale; tail: ; pair[0] = s;
MIX(v0); MIX(v1); MIX(v2); MIX(v3); MIX(u); for (int i = 0; i < LENGTH; i++) MIX(array[i]);
MIX(s.f[(uint)(uchar)((uint)(uchar)((uint)(uchar)((uchar)l < (uchar)(uint)65520 ? (uchar)z : (uchar)x) + (uint)(a + 0x7fffffe0)) + (uint)(a + 8)) % 3]); MIX(pair[a & 1].b[(uint)(((a + 1) * u) * (n - 2)) % 3]); MIX(given.e);
own_vectors[spot] += w0 ^ w1;
if (WIDTH == 3) ((global part *)(own_vectors + spot))[3] = 0; /* padding */

results[id] = h; return; finale: ;

goto tail;
}
