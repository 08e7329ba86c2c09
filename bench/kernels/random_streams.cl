// Random numbers from generators whose state stays in a buffer, as Marsaglia's xorwow.
//! param STREAMS 16384 64
//! global STREAMS
//! local 64
//! inout uint STREAMS*6 below 2000000000
//! out float STREAMS*256 zeros
typedef struct {
    uint words[5], counter;
} Generator;

static uint draw(__global Generator *generator) {
    uint oldest = generator->words[4], newest = generator->words[0];
    for (int i = 4; i > 0; i--)
        generator->words[i] = generator->words[i - 1];
    oldest ^= oldest >> 2;
    generator->words[0] = oldest ^ (oldest << 1) ^ newest ^ (newest << 4);
    generator->counter += 362437;
    return generator->words[0] + generator->counter;
}

__kernel void random_streams(__global Generator *generators, __global float *numbers) {
    int stream = get_global_id(0);
    for (int i = 0; i < 256; i++)
        numbers[stream * 256 + i] = draw(generators + stream) * 0x1p-32f;
}
