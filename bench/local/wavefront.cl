// Aligns pairs of sequences by dynamic programming. Each group fills one table of scores in local
// memory, an antidiagonal at a time.
//! param PAIRS 2048 2
//! global PAIRS*32
//! local 32
//! in int PAIRS*1024 below 12
//! out int PAIRS*1024 zeros
//! scalar int 3
//! scratch 33*33*4
//! scratch 32*32*4
#define SIDE 32
#define SCORE(row, column) scores[(row) * (SIDE + 1) + (column)]

static void fill(__local int *scores, __local const int *matches, int row, int column, int gap) {
    int matched = SCORE(row - 1, column - 1) + matches[(row - 1) * SIDE + column - 1];
    SCORE(row, column) = max(matched, max(SCORE(row, column - 1), SCORE(row - 1, column)) - gap);
}

__kernel void wavefront(__global const int *similarity, __global int *tables, int gap,
                        __local int *scores, __local int *matches) {
    int lane = get_local_id(0), base = get_group_id(0) * SIDE * SIDE;
    for (int row = 0; row < SIDE; row++)
        matches[row * SIDE + lane] = similarity[base + row * SIDE + lane] - 6;
    if (lane == 0)
        SCORE(0, 0) = 0;
    SCORE(0, lane + 1) = SCORE(lane + 1, 0) = -gap * (lane + 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int front = 0; front < SIDE; front++) {
        if (lane <= front)
            fill(scores, matches, front - lane + 1, lane + 1, gap);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int front = SIDE - 2; front >= 0; front--) {
        if (lane <= front)
            fill(scores, matches, SIDE - lane, lane + SIDE - front, gap);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int row = 0; row < SIDE; row++)
        tables[base + row * SIDE + lane] = SCORE(row + 1, lane + 1);
}
