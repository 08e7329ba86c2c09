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

// In these, the last of the four groups to count itself reads what all have written.
#define SUM_OF_FOUR (zeros[8] + zeros[9] + zeros[10] + zeros[11] - 4)

CASE(released_through_another_object) {
    out[GID] = GID;
    if (LID != 0) return;
    zeros[8 + GROUP] = 1;
    atomic_fetch_add_explicit(FLAG(FIXED ? 0 : 1), 0, memory_order_release);
    if (atomic_fetch_add_explicit(FLAG(0), 1, memory_order_acquire) == 3)
        out[GID] += SUM_OF_FOUR; // FAULT
}

CASE(released_but_not_acquired) {
    out[GID] = GID;
    if (LID != 0) return;
    zeros[8 + GROUP] = 1;
    if (atomic_fetch_add_explicit(FLAG(0), 1, memory_order_release) != 3) return;
    if (FIXED) atomic_work_item_fence(GLOBAL, memory_order_acquire, memory_scope_device);
    out[GID] += SUM_OF_FOUR; // FAULT
}

CASE(scope_too_narrow) {
    out[GID] = GID;
    if (LID != 0) return;
    zeros[8 + GROUP] = 1;
    memory_scope scope = FIXED ? memory_scope_device : memory_scope_work_group;
    if (atomic_fetch_add_explicit(FLAG(0), 1, memory_order_acq_rel, scope) == 3)
        out[GID] += SUM_OF_FOUR; // FAULT
}

CASE(fence_before_the_write) {
    out[GID] = GID;
    if (LID != 0) return;
    mem_fence(GLOBAL);
    zeros[8 + GROUP] = 1;
    if (FIXED) mem_fence(GLOBAL);
    if (atomic_inc(zeros) != 3) return;
    out[GID] += SUM_OF_FOUR; // FAULT
    if (FIXED) zeros[0] = 0;
}

CASE(fence_for_local_memory_only) {
    out[GID] = GID;
    if (LID != 0) return;
    zeros[8 + GROUP] = 1;
    mem_fence(FIXED ? GLOBAL : LOCAL);
    if (atomic_inc(zeros) == 3) out[GID] += SUM_OF_FOUR; // FAULT
}

CASE(only_the_counting_item_fences) {
    local bool is_last;
    zeros[256 + GID] = GID;
    if (FIXED || LID == 0) mem_fence(GLOBAL);
    barrier(LOCAL);
    if (LID == 0) is_last = atomic_inc(zeros) == 3;
    barrier(LOCAL);
    if (is_last)
        for (int i = LID; i < 256; i += 64) out[i] = zeros[256 + i]; // FAULT
}

CASE(counted_in_two_levels) {
    out[GID] = GID;
    zeros[256 + GID] = 1;
    if (atomic_fetch_add(FLAG(1 + GID / 8), 1) != 7) return;
    if (atomic_fetch_add_explicit(FLAG(0), 1, FIXED ? memory_order_acq_rel : memory_order_acquire) == 31)
        for (int i = 0; i < 256; i++) out[GID] += zeros[256 + i] - 1; // FAULT
}

CASE(wrong_lock_is_taken) {
    out[GID] = GID;
    global atomic_int *lock = FLAG(FIXED ? GID % 2 : GID % 3);
    for (bool is_done = false; !is_done;) {
        int open = 0;
        if (atomic_compare_exchange_strong_explicit(lock, &open, 1, memory_order_acquire,
                                                    memory_order_relaxed, memory_scope_device)) {
            zeros[8 + GID % 2] += GID; // FAULT
            atomic_store_explicit(lock, 0, memory_order_release);
            is_done = true;
        }
    }
}

CASE(message_within_a_group) {
    local atomic_int arrived;
    local int tile[64];
    if (LID == 0) atomic_init(&arrived, 0);
    barrier(LOCAL);
    tile[LID] = GID;
    memory_order order = FIXED ? memory_order_acq_rel : memory_order_release;
    if (atomic_fetch_add_explicit(&arrived, 1, order, memory_scope_work_group) == 63)
        for (int i = 0; i < 64; i++) out[GROUP * 64 + i] = tile[i]; // FAULT
}

CASE(last_value_is_the_same) {
    out[GID] = GID;
    if (!FIXED && GID == 0) zeros[in[0]] = 1;
    if (GID == 0 || GID == 200) zeros[0] = 2; // FAULT
}

CASE(source_of_a_copy_is_reused) {
    local int tile[64];
    tile[LID] = GID;
    barrier(LOCAL);
    event_t copied = async_work_group_copy(out + GROUP * 64, tile, 64, 0);
    if (FIXED) wait_group_events(1, &copied);
    tile[LID] = 0; // FAULT
    if (!FIXED) wait_group_events(1, &copied);
}

CASE(copy_read_by_the_same_index) {
    local int tile[64];
    event_t copied = async_work_group_copy(tile, in + GROUP * 64, 64, 0);
    if (FIXED) wait_group_events(1, &copied);
    out[GID] = tile[LID]; // FAULT
    if (!FIXED) wait_group_events(1, &copied);
}

CASE(copy_starts_before_the_tile_is_full) {
    local int tile[64];
    tile[LID] = GID;
    if (FIXED) barrier(LOCAL);
    event_t copied = async_work_group_strided_copy(out + GROUP * 64, tile, 64, 1, 0); // FAULT
    wait_group_events(1, &copied);
}

CASE(sub_group_fence_flag_missing) {
    int partner = GID ^ (get_sub_group_size() > 1 || !FIXED);
    zeros[partner] = partner;
    sub_group_barrier(FIXED ? GLOBAL : LOCAL);
    out[GID] = zeros[GID]; // FAULT
}

CASE(partial_sums_of_sub_groups) {
    local int sums[64];
    int sum = sub_group_reduce_add(1);
    if (get_sub_group_local_id() == 0) sums[get_sub_group_id()] = sum;
    if (FIXED) barrier(LOCAL); else sub_group_barrier(LOCAL);
    out[GID] = GID - 64;
    for (uint i = 0; i < get_num_sub_groups(); i++) out[GID] += sums[i]; // FAULT
}

typedef struct { short key; char mark; int value; } entry;

CASE(struct_copied_while_a_member_changes) {
    global entry *entries = (global entry *)zeros;
    entries[GID].mark = 1;
    if (FIXED) barrier(GLOBAL);
    entry copy = entries[GID ^ 1]; // FAULT
    out[GID] = GID * copy.mark;
}

typedef struct __attribute__((packed)) { char tag; int value; } tight;

CASE(packed_members) {
    ((global tight *)zeros)[FIXED || GID != 6 ? GID : 5].value = GID; // FAULT
    out[GID] = GID;
}

CASE(one_byte_of_a_shared_word) {
    out[GID] = GID + (zeros[GID / 4] & 0);
    if (GID == 130) ((global char *)zeros)[FIXED ? 256 : 7] = 1; // FAULT
}

CASE(scattered_bytes_meet_once) {
    global uchar *bytes = (global uchar *)zeros;
    bytes[!FIXED && GID == 255 ? 0 : in[GID] * 37 % 256] = GID; // FAULT
    out[GID] = GID;
}

CASE(halves_overlap) {
    vstore_half3((float3)GID, 0, (global half *)zeros + GID * (FIXED ? 3 : 2)); // FAULT
    out[GID] = GID;
}

CASE(vector_load_reaches_a_neighbour) {
    vstore3((int3)GID, GID, zeros);
    out[GID] = FIXED ? vload3(GID, zeros).z : vload4(0, zeros + 3 * GID).w; // FAULT
}

global int launches;

CASE(program_scope_counter) {
    if (FIXED) atomic_inc(&launches); else launches++; // FAULT
    out[GID] = GID;
}

void add_by_swap(volatile global float *sum, float x) {
    union { uint bits; float real; } seen, wanted;
    do {
        seen.real = *sum;
        wanted.real = seen.real + x;
    } while (atomic_cmpxchg((volatile global uint *)sum, seen.bits, wanted.bits) != seen.bits);
}

CASE(swap_validates_the_first_read) {
    out[GID] = GID;
    add_by_swap((global float *)zeros + GID % 3, 0.5f);
}

CASE(swap_unrolled_before_its_loop) {
    local float bins[2];
    if (LID < 2) bins[LID] = 0;
    barrier(LOCAL);
    volatile union { uint bits; float real; } now, seen, wanted;
    now.real = bins[in[GID] % 2];
#define TRY                                                                                \
    seen.real = now.real;                                                                  \
    wanted.real = seen.real + 1;                                                           \
    now.bits = atomic_cmpxchg((local uint *)&bins[in[GID] % 2], seen.bits, wanted.bits);   \
    if (now.bits == seen.bits) goto done;
    TRY TRY for (;;) { TRY }
done:
    barrier(LOCAL);
    out[GID] = GID + bins[0] - 32;
}

CASE(swap_of_a_double_returns_the_old_value) {
    global double *sum = (global double *)zeros;
    ulong now = as_ulong(*sum), seen;
    do {
        seen = now;
        now = atom_cmpxchg((global ulong *)sum, seen, as_ulong(as_double(seen) + 1));
    } while (now != seen);
    out[(int)as_double(seen)] = as_double(seen);
}

CASE(swap_of_c11_validates_too) {
    global float *sum = (global float *)zeros;
    float seen = *sum;
    while (!atomic_compare_exchange_weak((global atomic_float *)sum, &seen, seen + 1)) {}
    out[(int)seen] = seen;
}

CASE(swap_for_a_maximum_may_not_be_tried) {
    int now = zeros[0], seen;
    while (now < GID % 50) {
        seen = now;
        now = atomic_cmpxchg(zeros, seen, GID % 50);
        if (now == seen) now = GID;
    }
    out[GID] = GID;
}

CASE(guess_is_stored_before_the_swap) {
    int seen;
    out[GID] = GID;
    for (bool is_done = false; !is_done;) {
        seen = zeros[0];
        if (!FIXED) zeros[1 + GID] = seen;
        is_done = atomic_cmpxchg(zeros, seen, seen + 1) == seen; // FAULT
    }
}

CASE(guess_decides_a_store) {
    out[GID] = GID;
    int seen = zeros[0], now;
    if (!FIXED && seen == 0) zeros[1 + GID] = 1;
    while ((now = atomic_cmpxchg(zeros, seen, seen + 1)) != seen) seen = now; // FAULT
}

CASE(swap_is_not_heeded) {
    out[GID] = GID;
    int seen = FIXED ? atomic_or(zeros, 0) : zeros[0];
    atomic_cmpxchg(zeros, seen, seen + 1); // FAULT
}

CASE(swap_is_elsewhere) {
    out[GID] = GID;
    int seen = zeros[FIXED ? LID % 2 : 1 - LID % 2], now;
    while ((now = atomic_cmpxchg(zeros + LID % 2, seen, seen + 1)) != seen) seen = now; // FAULT
}

CASE(guess_meets_a_plain_write) {
    out[GID] = GID;
    if (GID == 255) zeros[FIXED] = 0; // FAULT
    if (GID == 0) add_by_swap((global float *)zeros, 1);
}

CASE(vector_wider_than_any_of_opencl) {
    typedef int __attribute__((ext_vector_type(64), aligned(4))) wide;
    if (LID == 0) *(global wide *)(zeros + GROUP * (FIXED ? 64 : 63)) = GROUP; // FAULT
    out[GID] = GID;
}

CASE(subscript_reads_one_component) {
    global int4 *quads = (global int4 *)zeros;
    quads[GID / 4][in[GID] % 4] += GID;
    out[GID] = quads[GID / 4][(in[GID] + !FIXED) & 3]; // FAULT
}

CASE(subscript_reads_one_of_three) {
    global int3 *triples = (global int3 *)zeros;
    zeros[GID / 3 * 4 + GID % 3] = GID;
    out[GID] = triples[GID / 3][(in[GID] + !FIXED) % 3]; // FAULT
}

// Each work-item has a stretch of its own, which the compiler can prove, or very nearly so.
CASE(own_stretch_is_one_too_long) {
    for (int k = 0; k <= (FIXED ? 2 : 3); k++)
        zeros[3 * GID + k] = GID; // FAULT
    out[GID] = GID;
}

CASE(own_stretch_starts_one_too_early) {
    for (int k = 2; k >= (FIXED ? 1 : 0); k--)
        zeros[2 * GID + k] = GID; // FAULT
    out[GID] = GID;
}

CASE(own_stretch_outgrows_its_stride) {
    int stride = get_global_size(0) / 128, length = get_global_size(0) / (FIXED ? 128 : 64);
    for (int k = 0; k < length; k++)
        zeros[GID * stride + k] = GID; // FAULT
    out[GID] = GID;
}

CASE(tiles_of_groups_overlap) {
    zeros[GROUP * (FIXED ? 64 : 63) + LID] = GID; // FAULT
    out[GID] = GID;
}

CASE(stride_wraps_around) {
    uint index = GID * (FIXED ? 1u : 1u << 26);
    if (index < 1024) zeros[index] = GID; // FAULT
    out[GID] = GID;
}

CASE(only_one_store_is_guarded) {
    if (LID < 32) zeros[GROUP * 32 + LID] = GID; // FAULT
    if (!FIXED || LID < 32) zeros[GROUP * 32 + LID] += 1; // FAULT
    out[GID] = GID;
}

CASE(own_place_through_a_chosen_pointer) {
    global int *places[2] = {out + GID, zeros + (FIXED ? GID : GID ^ 1)};
    zeros[GID] = 1; // FAULT
    *places[in[1]] = 2; // FAULT
    out[GID] = GID;
}

CASE(row_is_shifted_in_place) {
    local int row[80];
    row[LID] = row[LID % 16 + 64] = 0;
    for (int step = 0; step < in[3]; step++) {
        barrier(LOCAL);
        int next = row[LID + 16];
        if (FIXED) barrier(LOCAL);
        row[LID] = next + 1; // FAULT
    }
    out[GID] = GID;
}

CASE(rows_write_one_value) {
    local int row[80];
    for (int step = 0; step < in[4]; step++) {
        row[LID] = 7; // FAULT
        row[LID + 16] = FIXED ? 7 : 8; // FAULT
    }
    barrier(LOCAL);
    out[GID] = GID + row[LID] - 7;
}
