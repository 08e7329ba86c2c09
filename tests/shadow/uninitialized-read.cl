typedef struct { char tag; int value; short spare; } padded;

CASE(accumulate_into_fresh) {
    if (FIXED) fresh[GID] = 0;
    fresh[GID] += in[GID]; // FAULT
    out[GID] = fresh[GID];
}

CASE(branch_on_fresh) {
    if (FIXED) fresh[GID] = 1;
    if (fresh[GID] > 0) // FAULT
        out[GID] = GID;
}

CASE(index_from_fresh) {
    if (FIXED) fresh[GID] = GID;
    out[GID] = in[fresh[GID]]; // FAULT
}

CASE(masked_fresh) {
    if (FIXED) fresh[GID] = GID << 8;
    out[GID] = fresh[GID] >> 8; // FAULT
}

CASE(atomic_on_fresh) {
    if (FIXED) fresh[GID] = 0;
    atomic_add(&fresh[GID], 1); // FAULT
    out[GID] = GID;
}

// The last vector fails the quick test of its row, and goes lane by lane.
CASE(atomics_in_steps_up_to_the_end) {
    if (GID % 4) atomic_add(&zeros[513 + 2 * GID], 1);
    out[GID] = GID;
}

CASE(atomic_on_the_last_element) {
    if (FIXED || GID < 255) fresh[513 + 2 * GID] = 0;
    atomic_add(&fresh[513 + 2 * GID], 1); // FAULT
    out[GID] = GID;
}

CASE(half_written_word) {
    global short *halves = (global short *)fresh;
    halves[2 * GID] = GID;
    if (FIXED) halves[2 * GID + 1] = 0;
    out[GID] = fresh[GID] * in[1]; // FAULT
}

CASE(unwritten_tail_is_summed) {
    local int sums[64];
    if (LID < 50) sums[LID] = 1; else if (FIXED) sums[LID] = 0;
    for (int step = 32; step; step /= 2) {
        barrier(LOCAL);
        if (LID < step) sums[LID] += sums[LID + step]; // FAULT
    }
    barrier(LOCAL);
    out[GID] = GID + sums[0] - 50;
}

CASE(halo_never_loaded) {
    local float row[66];
    row[LID + 1] = GID;
    if (FIXED && LID < 2) row[LID * 65] = GROUP * 64 - 1 + LID * 65;
    barrier(LOCAL);
    float mean = (row[LID] + row[LID + 2]) / 2; // FAULT
    out[GID] = mean;
}

CASE(bins_not_cleared) {
    local int bins[64];
    if (FIXED) bins[LID] = 0;
    barrier(LOCAL);
    atomic_add(&bins[63 - LID], GROUP * 64 + 63 - LID); // FAULT
    barrier(LOCAL);
    out[GID] = bins[LID];
}

CASE(left_by_an_earlier_group) {
    local int tile[64];
    if (FIXED || GROUP == 0) tile[LID] = LID;
    out[GID] = GROUP * 64 + tile[LID]; // FAULT
}

CASE(sum_not_cleared) {
    int sum;
    if (FIXED) sum = 0;
    for (int i = 0; i < GID; i++) sum += in[1]; // FAULT
    out[GID] = sum;
}

CASE(unset_on_one_path) {
    double scale;
    if (FIXED || GID != 77) scale = 0.5;
    out[GID] = scale * 2 * GID; // FAULT
}

CASE(private_array_tail) {
    int table[100];
    for (int i = 0; i < (FIXED ? 100 : in[99]); i++) table[i] = i;
    out[GID] = GID / 100 * 100 + table[GID % 100]; // FAULT
}

CASE(member_never_set) {
    padded item;
    item.value = GID;
    if (FIXED) item.spare = 0;
    padded copy = item;
    out[GID] = copy.value + copy.spare; // FAULT
}

CASE(fourth_component_never_set) {
    float4 point;
    point.xyz = (float3)(GID, 0, 0);
    if (FIXED) point.w = 0;
    out[GID] = dot(point, (float4)1); // FAULT
}

CASE(copied_through_a_tile) {
    local int tile[64];
    if (FIXED) fresh[GID] = GID ^ 1;
    tile[LID] = fresh[GID];
    barrier(LOCAL);
    out[GID] = tile[LID ^ 1] * in[1]; // FAULT
}

CASE(shuffled_between_lanes) {
    int own;
    if (FIXED || GID % 64) own = 0;
    out[GID] = GID + sub_group_broadcast(own, 0); // FAULT
}

CASE(padding_is_copied) {
    local padded tile[64];
    padded item;
    item.tag = 1;
    item.value = GID;
    tile[LID] = item;
    ((global padded *)fresh)[GID] = tile[LID];
    out[GID] = ((global padded *)fresh)[GID].value * ((global padded *)fresh)[GID].tag;
}

CASE(vectors_of_three_are_copied) {
    global int3 *points = (global int3 *)fresh;
    vstore3((int3)GID, 0, fresh + 4 * GID);
    int3 point = points[GID];
    points[GID] = point + 1;
    out[GID] = points[GID].z - 1;
}

CASE(partial_tile_is_copied) {
    local int tile[64];
    if (LID < 40) tile[LID] = GID;
    barrier(LOCAL);
    zeros[GID] = tile[LID];
    out[GID] = LID < 40 ? zeros[GID] : GID;
}

CASE(result_is_discarded) {
    local float tile[64];
    if (LID < 40) tile[LID] = 0;
    barrier(LOCAL);
    float results[2] = {sin(tile[LID]), exp(tile[63 - LID])};
    out[GID] = GID + (LID < 40 ? (int)results[in[0]] : 0);
}

CASE(unwanted_bits_are_masked) {
    ((global uchar *)fresh)[4 * GID] = GID;
    int keep = -(GID > 1000);
    out[GID] = (fresh[GID] & 0xff) + (fresh[GID + 256] & keep) + select(0, fresh[GID + 512], keep);
}

static void give(int *place, int value) { *place = value; }

CASE(set_through_pointers) {
    local int tile[64];
    int own, table[4];
    int *places[] = {&own, &tile[LID], &fresh[GID], &table[GID % 4]};
    for (int i = 0; i < in[4]; i++) give(places[i], GID);
    float whole;
    modf((float)GID, &whole);
    out[GID] = (own + tile[LID] + fresh[GID] + table[GID % 4] + (int)whole) / 5;
}

CASE(copied_asynchronously) {
    local int tile[64];
    event_t copied = async_work_group_copy(tile, in + GROUP * 64, FIXED ? 64 : 60, 0);
    wait_group_events(1, &copied);
    out[GID] = tile[LID] * in[1]; // FAULT
}

CASE(reduced_by_the_group) {
    int own;
    if (FIXED || LID < 60) own = 1;
    out[GID] = GID + work_group_reduce_add(own) - 64; // FAULT
}

CASE(reduced_by_the_sub_group) {
    int own;
    if (FIXED || LID != 3) own = 0;
    out[GID] = GID + sub_group_reduce_max(own); // FAULT
}

CASE(voted_on) {
    int own;
    if (FIXED || LID != 3) own = 0;
    if (!sub_group_any(own)) // FAULT
        out[GID] = GID;
}

CASE(only_the_broadcast_value_is_set) {
    int own;
    if (LID == (FIXED ? 5 : 6)) own = GROUP * 64;
    out[GID] = work_group_broadcast(own, 5) + LID; // FAULT
}

CASE(selected_by_an_unset_condition) {
    if (FIXED) fresh[GID] = 1;
    out[GID] = select(0, GID, fresh[GID]); // FAULT
}

CASE(shuffle_picks_an_unset_component) {
    int4 parts;
    parts.xy = (int2)GID;
    out[GID] = shuffle(parts, (uint2)(in[FIXED ? 1 : 2], 0)).x * in[1]; // FAULT
}

CASE(vector_load_past_what_was_written) {
    vstore3((int3)GID, 0, fresh + 4 * GID);
    int4 parts = vload4(GID, fresh) * in[1]; // FAULT
    out[GID] = FIXED ? parts.z : parts.w;
}

CASE(halves_never_written) {
    if (FIXED) vstore_half((float)GID, GID, (global half *)fresh);
    out[GID] = vload_half(GID, (global half *)fresh); // FAULT
}

CASE(loop_bound_never_set) {
    local int count;
    if (FIXED && LID == 0) count = 1;
    barrier(LOCAL);
    for (int i = 0; i < (count & 1); i++) // FAULT
        out[GID] = GID;
}

CASE(compared_and_exchanged) {
    if (FIXED) fresh[GID] = 0;
    if (atomic_cmpxchg(&fresh[GID], 0, 1) == 0) // FAULT
        out[GID] = GID;
}

CASE(result_of_a_function_without_one) {
    float cosine;
    if (FIXED || GID > 300) sincos(0.0f, &cosine);
    out[GID] = GID * fmax(cosine, 0.5f); // FAULT
}

CASE(bits_are_set_one_by_one) {
    uint flags;
    flags &= ~0xfu;
    flags |= 5;
    out[GID] = GID + (flags & 0xf) - 5;
}

CASE(unwanted_components_are_selected_away) {
    vstore2((int2)GID, 0, fresh + 4 * GID);
    int4 parts = vload4(GID, fresh), is_wanted = (int4)(0, 1, 2, 3) < in[2];
    int4 picked = select(0, parts, is_wanted) + bitselect(0, parts, is_wanted) + (is_wanted ? parts : 0);
    out[GID] = (picked.x + picked.y + picked.z + picked.w) / 6;
}

CASE(vector_of_three_in_functions) {
    float3 point;
    point.x = GID;
    point.y = point.z = 0;
    ((global float3 *)fresh)[GID] = fabs(point) + cross(point, point);
    out[GID] = length(((global float3 *)fresh)[GID]) + 0.5f;
}

CASE(short_circuit_skips_the_unset) {
    int value, is_set = in[GID] & 1;
    if (is_set) value = 1;
    out[GID] = is_set && value > 1 ? 0 : GID;
    if (is_set & (value > 1)) out[GID] = 0;
}

CASE(tail_of_a_tile_goes_out_and_back) {
    local int tile[64];
    if (LID < 40) tile[LID] = GID;
    barrier(LOCAL);
    event_t copied = async_work_group_copy(fresh + GROUP * 64, tile, 64, 0);
    wait_group_events(1, &copied);
    out[GID] = LID < 40 ? fresh[GID] * in[1] : GID;
}

CASE(unset_lanes_are_scanned_last) {
    int own;
    if (LID < 61) own = 0;
    int below = sub_group_scan_inclusive_add(own) + work_group_scan_exclusive_add(own);
    out[GID] = LID < 61 ? GID + below : GID;
}

CASE(pointer_set_on_one_path) {
    global const int *from;
    if (FIXED || GID % 2) from = in;
    global const int *copy = from;
    out[GID] = copy[GID]; // FAULT
}

void choose(global const int **place, global const int *from, bool is_given) {
    if (is_given) *place = from;
}

CASE(pointer_set_through_its_address) {
    global const int *from;
    choose(&from, in, FIXED || GID % 2);
    out[GID] = from ? from[GID] : GID; // FAULT
}

CASE(pointer_member_is_left_out) {
    struct { global const int *from; int steps[4]; } walk;
    walk.steps[in[GID] % 4] = GID;
    if (FIXED || GID % 2) walk.from = in;
    out[GID] = walk.from ? walk.from[walk.steps[GID % 4]] : GID; // FAULT
}

CASE(unset_pointer_is_only_passed_on) {
    global const int *spare, *from;
    int own[2] = {0, GID}, *mine;
    if (GID % 2) from = in, mine = own + 1;
    choose(&from, spare, false);
    out[GID] = GID % 2 ? (from[GID] + *mine) / 2 : GID;
}

CASE(variable_of_a_loop_is_set_only_at_first) {
    out[GID] = 0;
    for (int i = 0; i < in[2]; i++) {
        int part;
        if (FIXED || i == 0) part = GID;
        out[GID] += i * part; // FAULT
    }
}

CASE(array_of_a_loop_is_set_only_at_first) {
    int i = 0;
    do {
        int parts[4];
        parts[in[i]] = GID;
        out[GID] = parts[FIXED ? i : 0] + in[0]; // FAULT
    } while (++i < in[3]);
}

CASE(pointer_of_a_loop_is_set_only_at_first) {
    for (int i = 0; i < in[2]; i++) {
        global const int *from;
        if (FIXED || i == 0) from = in;
        out[GID] = from[GID]; // FAULT
    }
}

CASE(variable_before_a_loop_keeps_its_value) {
    int i = 0, last;
    while (i < in[3]) {
        if (i++) out[GID] = last + in[0];
        last = GID;
    }
}
