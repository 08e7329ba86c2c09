// Reads through pointers that are kept in a struct, and chosen by the step or by the data.
//? CHOICE step&1 step%3 picks[id]%3 (int)total&1
//? PLACE id+step id*7+step*33&16383
//! global 16384
//! in float 16384+64 any
//! in float 16384+64 any
//! in float 16384+64 any
//! in int 16384 below 1000
//! out float 16384 zeros
//! scalar int 64
typedef struct { global const float *sources[3]; float recent[4]; } mixer;
kernel void $KERNEL(global const float *one, global const float *two, global const float *three,
                    global const int *picks, global float *out, int steps) {
    int id = get_global_id(0);
    mixer m = {{one, two, three}, {0}};
    float total = 0;
    for (int step = 0; step < steps; step++) {
        m.recent[step & 3] = m.sources[$CHOICE][$PLACE];
        total += m.recent[step + 3 & 3];
    }
    out[id] = total;
}
