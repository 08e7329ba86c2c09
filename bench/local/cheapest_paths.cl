// The cheapest way down a grid, twenty rows in one launch. Groups overlap, since each row leaves one
// column less on either side that a group can trust. Two rows in local memory change places.
//! param GROUPS 1024 2
//! global GROUPS*256
//! local 256
//! in int 21*(GROUPS*216-7) below 10
//! out int GROUPS*216-7 zeros
//! scalar int GROUPS*216-7
//! scalar int 20
//! scratch 256*4
//! scratch 256*4
__kernel void cheapest_paths(__global const int *costs, __global int *totals, int columns, int rows,
                             __local int *above, __local int *below) {
    int lane = get_local_id(0), lanes = get_local_size(0);
    int start = get_group_id(0) * (lanes - 2 * rows) - rows, column = start + lane;
    int first = max(-start, 0), last = min(lanes, columns - start) - 1;
    int left = max(lane - 1, first), right = min(lane + 1, last);
    bool is_inside = column >= 0 && column < columns;
    if (is_inside)
        above[lane] = costs[column];
    for (int row = 1; row <= rows; row++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_inside && lane >= row && lane < lanes - row)
            below[lane] = min(above[lane], min(above[left], above[right])) + costs[row * columns + column];
        __local int *spare = above;
        above = below;
        below = spare;
    }
    if (is_inside && lane >= rows && lane < lanes - rows)
        totals[column] = above[lane];
}
