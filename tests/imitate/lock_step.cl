/* Kernels that are right only if WIDTH work-items keep step. Each answers 1 where it has got what a
 * GPU's warp would. Groups have up to 256 work-items, and are whole warps. */

static int item(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

static int place(void)
{
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}

static int datum(int t) { return t * t % 13 + 1; }

static int sum_between(int first, int last)
{
    int sum = 0;
    for (int t = first; t <= last; t++) sum += datum(t);
    return sum;
}

#define CASE(name) kernel void name(global int *out, global int *scratch, int width)
#define BEGIN int t = item(), lane = t % WIDTH, first = t - lane
#define ANSWER(condition) out[place()] = (condition)

CASE(last_warp_reduction)
{
    BEGIN;
    local int s[256];
    int items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    for (int i = t; i < 256; i += items) s[i] = datum(i);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = 128; reach > WIDTH; reach /= 2) {
        for (int i = t; i < reach; i += items) s[i] += s[i + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t < WIDTH) {
        volatile local int *v = s;
        if (WIDTH >= 64) v[t] += v[t + 64];
        if (WIDTH >= 32) v[t] += v[t + 32];
        if (WIDTH >= 16) v[t] += v[t + 16];
        if (WIDTH >= 8) v[t] += v[t + 8];
        v[t] += v[t + 4];
        v[t] += v[t + 2];
        v[t] += v[t + 1];
    }
    ANSWER(t || s[0] == sum_between(0, 255));
}

/* Its loop has a length that the compiler does not know, and nothing is volatile. */
CASE(scan_in_a_loop)
{
    BEGIN;
    local int s[256];
    s[t] = datum(t);
    for (int reach = 1; reach < width; reach *= 2)
        if (lane >= reach) s[t] += s[t - reach];
    ANSWER(s[t] == sum_between(first, t));
}

/* A place that every iteration writes must not be kept in a register. */
CASE(butterfly)
{
    BEGIN;
    local int s[256];
    s[t] = datum(t);
    for (int reach = 1; reach < width; reach *= 2) s[t] += s[t ^ reach];
    ANSWER(s[t] == sum_between(first, first + WIDTH - 1));
}

/* Each lane walks along a row that its neighbour has just written. */
CASE(wavefront)
{
    BEGIN;
    global int *row = scratch + (get_group_id(0) * 256 + t) * 64, *above = lane ? row - 64 : row;
    row[0] = lane;
    for (int i = 1; i < width; i++) row[i] = above[i - 1] + 1;
    ANSWER(row[WIDTH - 1] == WIDTH - 1);
}

CASE(same_place_read_twice)
{
    BEGIN;
    local int s[256];
    s[t] = 1;
    int before = s[t];
    if (lane == 1) s[first] = 5;
    ANSWER(before + s[t] == (lane ? 2 : 6));
}

CASE(votes)
{
    BEGIN;
    volatile local int any[64];
    int seen = 0;
    any[t / WIDTH] = 0;
    for (int round = 0; round < 2 * width; round++) {
        if (lane == round) any[t / WIDTH] = 1;
        seen += any[t / WIDTH];
        any[t / WIDTH] = 0;
    }
    ANSWER(seen == WIDTH);
}

/* A compiler may copy the short stretch between two tests of one condition into both ways. */
CASE(lanes_meet_between_branches)
{
    BEGIN;
    local int s[256], r[256];
    bool is_odd = lane & 1;
    int mine = 0;
    if (is_odd) s[t] = 3;
    else { s[t] = 4; scratch[place()] = 0; }
    r[t] = s[t ^ 1];
    if (is_odd) mine = r[t - 1];
    else scratch[place()] = mine = r[t + 1];
    ANSWER(mine == (is_odd ? 3 : 4));
}

CASE(lanes_meet_after_a_ragged_loop)
{
    BEGIN;
    local int s[256];
    s[t] = 0;
    for (int i = 0; i <= lane * 3; i++) s[t] += 2;
    ANSWER(s[first + WIDTH - 1 - lane] == 2 * ((WIDTH - 1 - lane) * 3 + 1));
}

/* The search ends by what it reads from volatile memory, yet waits for nobody. */
CASE(search_then_overwrite)
{
    BEGIN;
    volatile local int s[256];
    s[t] = lane;
    int found = 0;
    while (s[first + found] != WIDTH - 1 - lane && found < WIDTH - 1) found++;
    s[t] = -found;
    ANSWER(found == WIDTH - 1 - lane && s[first + found] == -lane);
}

/* Lanes that collide find another's tag, and try again. */
CASE(histogram_with_tags)
{
    BEGIN;
    volatile local uint bins[256];
    bins[t] = 0;
    uint tagged;
    do {
        tagged = lane << 16 | ((bins[first + lane % 2] & 0xffff) + 1);
        bins[first + lane % 2] = tagged;
    } while (bins[first + lane % 2] != tagged);
    uint total = (bins[first] & 0xffff) + (bins[first + 1] & 0xffff);
    bins[t] = 0;
    ANSWER(total == WIDTH);
}

CASE(neighbouring_members)
{
    BEGIN;
    local int s[514];
    s[2 * t] = 1;
    s[2 * t + 1] = 2;
    int early = s[2 * (t ^ 1)];
    s[2 * (t ^ 1) + 1] = 7;
    ANSWER(early + s[2 * t + 1] == 8);
}

/* Only a warp keeps step: the others of the group need a barrier. */
CASE(rotation)
{
    BEGIN;
    local float4 s[256];
    s[t] = t;
    s[t] = s[first + (lane + 1) % WIDTH];
    barrier(CLK_LOCAL_MEM_FENCE);
    ANSWER(s[t].w == first + (lane + 1) % WIDTH);
}

/* Correct on any device that lets each work-item make progress, as recent GPUs do. */
CASE(lock)
{
    local int is_held, count;
    if (!item()) is_held = count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(&is_held, 0, 1)) {}
    count++;
    atomic_xchg(&is_held, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    ANSWER(count == get_local_size(0) * get_local_size(1) * get_local_size(2));
}

#ifdef WIDE
/* It has no vector form, and needs no lock-step. */
CASE(wide_integers)
{
    unsigned _BitInt(128) left = (unsigned _BitInt(128))item() << 100, sum;
    _BitInt(128) right = (_BitInt(128))width << 101;
    ANSWER(!__builtin_add_overflow(left, right, &sum) && sum >> 100 == item() + 2 * width);
}
#endif

/* It asks nothing about its group, and is launched in one dimension only. */
kernel void through_a_buffer(global int *out, global int *scratch, int width)
{
    int i = get_global_id(0);
    scratch[i] = i;
    out[i] = scratch[i ^ (WIDTH - 1)] == (i ^ (WIDTH - 1));
}
