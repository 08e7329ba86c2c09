#define ID get_global_id(0)
typedef struct { float x, y, z; } point;
typedef struct { float3 position; float mass; } body;
typedef struct { int count; float gain; } tuning;
typedef struct { int is_on; float gain; } control;
typedef struct { float4 speed; int id; int padding[3]; } padded;
typedef struct { uint low, high; } halves;

float twice(global const float *values, size_t i) { return 2 * values[i]; }

kernel void floats(global float *a) { a[ID] = twice(a, ID) + 1; }
kernel void doubles(global double *a) { a[ID] = sqrt(a[ID]); }
kernel void ints(global int *a) { a[ID] += 1; }
kernel void uints(global uint *a) { a[ID] *= 3; }
kernel void threshold(global int *a) { if (a[ID] > 10) a[ID] = 0; }
kernel void tiled(global float *a) {
    local float tile[8], sums[8];
    tile[ID] = a[ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[ID] = tile[ID] + tile[7 - ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[ID] = sums[7 - ID];
}
kernel void quads(global float4 *a) { a[ID] *= 2; }
kernel void triples(global float3 *a) { a[ID] *= 2; }
kernel void packed(global float3 *a) { vstore3(2 * vload3(ID, (global float *)a), ID, (global float *)a); }
kernel void halfs(global half *a) { vstore_half(vload_half(ID, a) + 1, ID, a); }
kernel void bytes(global uchar *a) { a[ID] += 1; }
kernel void untyped(global void *a) { ((global float *)a)[ID] += 1; }
kernel void make_floats(global float *a) { a[ID] = ID * 0.5f; }
kernel void make_ints(global int *a) { a[ID] = ID; }
kernel void upper_floats(global float *a) { a[32 + ID] *= 2; }
kernel void copy_words(global uint *a) { a[ID] = a[ID + 8]; }
kernel void copy_floats(global float *a) { a[ID] = a[ID + 8]; }
kernel void sort_words(global uint *a) { uint x = a[ID], y = a[ID + 8]; a[ID] = x < y ? x : y; }
kernel void make_keys(global uint *a) { a[ID] = (a[ID] ^ 0x80000000) + 1; }
kernel void reinterpret(global int *a) { a[ID] = as_int(as_float(a[ID]) * 2); }
kernel void cast(global int *a) { ((global float *)a)[ID] *= 2; }
kernel void pairs(global uint2 *a) { a[ID] += 1; }
kernel void points(global point *a) { a[ID].x += a[ID].z; }
kernel void bodies(global body *a) { a[ID].position *= a[ID].mass; }
kernel void controls(global control *a) { if (a[ID].is_on) a[ID].gain *= 2; }
kernel void paddeds(global padded *a) { a[ID].speed *= a[ID].id; }
kernel void fold(global halves *a) { a[ID].low ^= a[ID].high; }

kernel void take_float(global float *a, float gain) { a[ID] *= gain; }
kernel void take_fill(global float *a, float value) { a[ID] = value; }
kernel void take_int(global float *a, int count) { if (ID < count) a[ID] = 0; }
kernel void take_quad(global float *a, float4 gain) { a[ID] = dot(gain, gain); }
kernel void take_pattern(global uint *a, uint pattern) { a[ID] = pattern; }
kernel void take_bits(global float *a, uint bits) { a[ID] *= as_float(bits); }
kernel void take_tuning(global float *a, tuning t) { a[ID] = t.count * t.gain; }
