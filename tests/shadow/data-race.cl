CASE(neighbour_without_barrier) {
    local int tile[64];
    tile[LID ^ 1] = in[GID ^ 1];
    if (FIXED) barrier(LOCAL);
    out[GID] = tile[LID]; // FAULT
}

CASE(tile_reused_too_early) {
    local int tile[64];
    int sum = 0;
    for (int t = 0; t < 4; t++) {
        tile[LID] = in[t * 64 + LID];
        barrier(LOCAL);
        sum += t == GROUP ? tile[63 - LID] : tile[0] - t * 64; // FAULT
        if (FIXED) barrier(LOCAL);
    }
    out[GROUP * 64 + 63 - LID] = sum;
}

CASE(scan_in_place) {
    local int sums[64];
    sums[LID] = 1;
    for (int step = 1; step < 64; step *= 2) {
        barrier(LOCAL);
        int below = LID >= step ? sums[LID - step] : 0;
        if (FIXED) barrier(LOCAL);
        sums[LID] += below; // FAULT
    }
    out[GID] = GROUP * 64 + sums[LID] - 1;
}

CASE(local_fence_flag_missing) {
    local int tile[64];
    tile[63 - LID] = in[GROUP * 64 + 63 - LID];
    barrier(FIXED ? LOCAL : GLOBAL);
    out[GID] = tile[LID]; // FAULT
}

CASE(global_fence_flag_missing) {
    zeros[GID ^ 32] = GID ^ 32;
    barrier(FIXED ? GLOBAL : LOCAL);
    out[GID] = zeros[GID]; // FAULT
}

CASE(fence_is_no_barrier) {
    local int tile[64];
    tile[LID ^ 16] = GID ^ 16;
    if (FIXED) barrier(LOCAL); else mem_fence(LOCAL);
    out[GID] = tile[LID]; // FAULT
    atomic_inc(zeros);
}

CASE(barrier_across_groups) {
    int other = FIXED ? GID ^ 1 : GID ^ 64;
    zeros[other] = other;
    barrier(GLOBAL);
    out[GID] = zeros[GID]; // FAULT
}

CASE(warp_synchronous_tail) {
    volatile local int sums[64];
    sums[LID] = 1;
    barrier(LOCAL);
    for (int step = 32; step; step /= 2) {
        if (LID < step) sums[LID] += sums[LID + step]; // FAULT
        if (FIXED || step > 4) barrier(LOCAL);
    }
    barrier(LOCAL);
    out[GID] = GID + sums[0] - 64;
}

CASE(sub_group_barrier_missing) {
    local int tile[64];
    int partner = LID ^ (get_sub_group_size() - 1);
    if (!FIXED && partner == LID) partner ^= 1;
    tile[partner] = GROUP * 64 + partner;
    if (FIXED) sub_group_barrier(LOCAL);
    out[GID] = tile[LID]; // FAULT
}

CASE(sub_group_barrier_too_narrow) {
    local int tile[64];
    tile[LID ^ 32] = GID ^ 32;
    if (FIXED) barrier(LOCAL); else sub_group_barrier(LOCAL);
    out[GID] = tile[LID]; // FAULT
}

CASE(lanes_write_one_place) {
    out[GID] = GID;
    zeros[GID / 2] = FIXED ? GID / 2 : GID; // FAULT
}

CASE(groups_write_one_place) {
    out[GID] = GID;
    if (LID == 0) zeros[0] = FIXED ? 7 : GROUP; // FAULT
}

CASE(one_writes_while_others_read) {
    local int shared;
    if (LID == 0) shared = GROUP * 64;
    barrier(LOCAL);
    int base = shared;
    if (FIXED) barrier(LOCAL);
    if (LID == 63) shared = -1; // FAULT
    out[GID] = base + LID;
}

CASE(writer_and_readers_in_two_branches) {
    local int shared[2];
    if (LID < 2) shared[LID] = 0;
    barrier(LOCAL);
    int zero = 0;
    if (LID == 0) shared[FIXED] = 1;
    else zero = shared[0]; // FAULT
    out[GID] = GID + zero;
}

CASE(stencil_in_place) {
    global const int *from = FIXED ? in : out;
    out[GID] = from[GID ^ 1] ^ 1; // FAULT
}

CASE(histogram_without_atomics) {
    out[GID] = GID;
    if (FIXED) atomic_inc(&zeros[in[GID] % 7]);
    else zeros[in[GID] % 7]++; // FAULT
}

CASE(counter_cleared_while_counting) {
    local int count;
    if (LID == 0) count = 0;
    if (FIXED) barrier(LOCAL);
    atomic_inc(&count); // FAULT
    barrier(LOCAL);
    out[GID] = GID + count - 64;
}

CASE(counter_read_while_counting) {
    atomic_inc(&zeros[GROUP]);
    if (FIXED) barrier(GLOBAL);
    out[GID] = GID + zeros[GROUP] - 64; // FAULT
}

CASE(bytes_of_one_word) {
    global uchar *bytes = (global uchar *)zeros;
    bytes[FIXED ? GID : GID & ~1] = GID; // FAULT
    out[GID] = FIXED ? bytes[GID] : 0;
}

CASE(vector_stores_overlap) {
    vstore4((int4)GID, 0, zeros + GID * (FIXED ? 4 : 3)); // FAULT
    out[GID] = GID;
}

CASE(copy_not_waited_for) {
    local int tile[64];
    event_t copied = async_work_group_copy(tile, in + GROUP * 64, 64, 0);
    if (FIXED) wait_group_events(1, &copied);
    out[GID ^ 1] = tile[LID ^ 1]; // FAULT
    if (!FIXED) wait_group_events(1, &copied);
}

CASE(swapped_halves) {
    local int ping[64], pong[64];
    local int *from = ping, *to = pong;
    from[LID] = GID;
    for (int round = 0; round < in[4]; round++) {
        barrier(LOCAL);
        to[LID] = from[LID ^ 8]; // FAULT
        local int *spare = from;
        from = to;
        if (FIXED) to = spare;
    }
    out[GID] = from[LID];
}

CASE(relaxed_message) {
    global atomic_int *arrived = (global atomic_int *)zeros;
    memory_order order = FIXED ? memory_order_acq_rel : memory_order_relaxed;
    out[GID] = GID;
    zeros[256 + GID] = GID;
    if (atomic_fetch_add_explicit(arrived, 1, order, memory_scope_device) == 255)
        for (int i = 0; i < 256; i++) out[GID] += zeros[256 + i] - i; // FAULT
}

CASE(written_after_release) {
    global atomic_int *arrived = (global atomic_int *)zeros;
    out[GID] = GID;
    if (LID != 0) return;
    if (FIXED) zeros[1 + GROUP] = 1;
    int place = atomic_fetch_add(arrived, 1);
    if (!FIXED) zeros[1 + GROUP] = 1;
    if (place == 3) out[GID] += zeros[1] + zeros[2] + zeros[3] + zeros[4] - 4; // FAULT
}

CASE(last_group_without_fence) {
    local bool is_last;
    zeros[256 + GID] = GID;
    barrier(GLOBAL);
    if (LID == 0) {
        if (FIXED) mem_fence(GLOBAL);
        is_last = atomic_inc(zeros) == 3;
    }
    barrier(LOCAL);
    if (is_last)
        for (int i = LID; i < 256; i += 64) out[i] = zeros[256 + i]; // FAULT
}

CASE(lock_guards_a_total) {
    out[GID] = GID;
    for (bool is_done = false; !is_done;)
        if (atomic_cmpxchg(zeros, 0, 1) == 0) {
            zeros[1] += GID;
            mem_fence(GLOBAL);
            atomic_xchg(zeros, 0);
            is_done = true;
        }
}

CASE(components_of_one_vector) {
    global int2 *pairs = (global int2 *)zeros;
    if (GID & 1) pairs[GID / 2].y += GID; else pairs[GID / 2].x += GID;
    out[GID] = GID & 1 ? pairs[GID / 2].y : pairs[GID / 2].x;
}

CASE(collectives_need_no_barrier) {
    out[GID] = work_group_broadcast(GID, 0) + work_group_scan_exclusive_add(1);
}
