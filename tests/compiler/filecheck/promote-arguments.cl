// A large function with many calls becomes a routine, whose caller makes its accesses.
// RUN: MANY until=flatten options=-DCALLS=X64
// MANY-LABEL: define {{.*}} @k(
// MANY-COUNT-64: call cc{{[0-9]+}} { i32, i32 } @stir.routine(i32 {{.*}}, i32 {{.*}})
// MANY-LABEL: define {{.*}} @stir.routine(
// MANY-NOT: {{load|store|alloca}}
// MANY: ret { i32, i32 }

// RUN: WIDE options=-DCALLS=X64
// WIDE-COUNT-64: call {{.*}} @belay.vector{{[0-9]+}}.stir.routine(

// A few calls are inlined.
// RUN: FEW until=flatten options=-DCALLS=X4
// FEW-NOT: .routine
#define X4(s) s s s s
#define X64(s) X4(X4(X4(s)))
#ifndef CALLS
#define CALLS X64
#endif
#define ROUNDS X64(a += b * b; b ^= a * a; a -= b >> 3;)

void stir(global uint *state)
{
    uint a = state[0], b = state[1];
    ROUNDS
    state[0] = a;
    state[1] = b;
}

kernel void k(global uint *out)
{
    CALLS(stir(out + 2 * get_global_id(0));)
}

void add_if(uint *sum, const uint *term, uint a)
{
    uint b = 1;
    ROUNDS
    if (b & 1)
        *sum += a;
    *sum ^= *term;
}

// Accesses that depend on a condition or on their order can be moved only in separate variables.
// RUN: APART kernel=apart until=flatten
// APART-COUNT-64: call {{.*}} @add_if.routine(
kernel void apart(global uint *out)
{
    uint words[2] = {out[0], out[1]};
    X64(add_if(words, words + 1, words[0]);)
    *out = words[0];
}

// RUN: ALONE kernel=overlapping until=flatten
// RUN: ALONE kernel=outside until=flatten
// ALONE-NOT: .routine
kernel void overlapping(global uint *out)
{
    uint word = *out;
    X64(add_if(&word, &word, word);)
    *out = word;
}

kernel void outside(global uint *out)
{
    uint words[2] = {out[0], out[1]};
    X64(add_if(words, words + 2, words[0]);)
    *out = words[0];
}

// A call whose constant picks one case is inlined after all.
// RUN: CASES kernel=cases until=widen
// CASES-COUNT-63: call {{.*}} @belay.vector{{[0-9]+}}.shift.routine(
// CASES-NOT: call {{.*}}.shift.routine(
#define MOVE(i, by) w[i] = w[(i + by) % 16] * w[i];
#define MOVE4(i, by) MOVE(i, by) MOVE(i + 1, by) MOVE(i + 2, by) MOVE(i + 3, by)
#define SHIFT(by) case by: MOVE4(0, by) MOVE4(4, by) MOVE4(8, by) MOVE4(12, by) break;
#define SHIFT4(by) SHIFT(by) SHIFT(by + 1) SHIFT(by + 2) SHIFT(by + 3)

void shift(uint *w, uint by)
{
    switch (by) {
        SHIFT4(0) SHIFT4(4) SHIFT4(8) SHIFT4(12)
    }
}

kernel void cases(global uint *out)
{
    uint w[16];
#pragma unroll
    for (int i = 0; i < 16; i++)
        w[i] = out[get_global_id(0) + 64 * i];
    uint count = 0;
    X64(shift(w, count++ == 9 ? 3 : w[0]);)
    out[get_global_id(0)] = w[1];
}

// A routine rounds as it would if it were inlined: fast maths reorders none of its sums.
// RUN: SUMS kernel=sums until=flatten options=-cl-fast-relaxed-math
// SUMS-LABEL: define {{.*}} @climb.routine(
// SUMS-COUNT-512: fadd float %{{.*}}, 1.0
float climb(float x)
{
    X64(X4(x += 1; x += 1;))
    return x;
}

kernel void sums(global float *out)
{
    X64(*out = climb(*out);)
}
