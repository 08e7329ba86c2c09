/* Correct kernels that are easy to miscompile or to accuse. Each returns whether it got the right
 * values, in one group of 64 work-items.
 *
 * `front` and `back` are sub-buffers that lie end to end, and hold 0 to 63 and 64 to 127. `spare`
 * holds 256 zeros. */
#define ARGUMENTS global int *front, global int *back, global int *spare, local int *shared
#define CASE(name)                                                                                 \
    static bool name##_holds(ARGUMENTS);                                                           \
    kernel void name(global int *verdicts, ARGUMENTS)                                              \
    {                                                                                              \
        verdicts[I] = name##_holds(front, back, spare, shared);                                    \
    }                                                                                              \
    static bool name##_holds(ARGUMENTS)
#define I ((int)get_global_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* Constants */

CASE(constants_of_other_shapes)
{
    return (front[I] ^ as_uint((uchar4)(0x80))) == (I ^ 0x80808080) &&
           as_ulong((ushort4)(1, 2, 3, 4)) + front[I] == 0x0004000300020001 + I &&
           as_uchar4(0x04030201)[front[I] & 3] == 1 + I % 4 &&
           as_short2((char4)(-1, -1, 2, 0)).y + front[I] == 2 + I &&
           as_float((ushort2)(0, 0x3f80)) * front[I] == I;
}

constant int even[] = {2, 4, 6, 8}, odd[] = {1, 3, 5, 7};

CASE(constants_made_of_addresses)
{
    ulong2 ends = (ulong2)((ulong)even, (ulong)(even + 4));
    return ends[I & 1] - (ulong)(even + front[I] % 2 * 4) == 0 &&
           as_uint2((ulong)odd).x == (uint)(ulong)(odd + spare[I]);
}

CASE(padding_of_three)
{
    uchar3 colour = (uchar3)(front[I], 2, 3);
    union {
        uchar3 colour;
        uchar bytes[4];
        ushort pairs[2];
    } kept[2] = {0};
    for (int k = 0; k < 2; k++)
        kept[k].colour = colour;
    return (as_uint(colour) & 0xffffff) == 0x030200 + I && kept[1].pairs[0] == 0x200 + I &&
           kept[0].bytes[2] == 3;
}

/* Pointers in memory */

constant int *constant rows[] = {even + 4, odd + 4, 0};
constant struct named {
    char letter;
    constant char *name;
    int numbers[3];
} days[] = {{'a', "one", {1}},    {'b', "two", {2}},   {'c', "three", {3}}, {'d', "four", {4}},
            {'e', "five", {5}},   {'f', "six", {6}},   {'g', "seven", {7}}, {'h', "eight", {8}},
            {'i', "nine", {9}},   {'j', "ten", {10}},  {'k', 0, {11}}};
constant struct ring {
    constant struct ring *next;
    int value;
} ring[] = {{ring + 1, 10}, {ring + 2, 20}, {ring, 30}};

CASE(table_of_ends)
{
    constant int *end = rows[I % 3];
    return end ? end[-1] == 8 - I % 3 : I % 3 == 2;
}

CASE(table_of_many_strings)
{
    constant struct named *day = days + front[I] % 11;
    return day->letter == 'a' + I % 11 && day->numbers[spare[I]] == I % 11 + 1 &&
           (day->name ? day->name[1] == "nwhoiieiie"[I % 11] : I % 11 == 10);
}

CASE(table_that_names_itself)
{
    constant struct ring *at = ring;
    for (int k = 0; k < front[I]; k++)
        at = at->next;
    return at->value == 10 * (1 + I % 3);
}

typedef struct {
    global int *begin, *end;
} span;

CASE(ends_in_private)
{
    span spans[] = {{front, front + 64}, {back, back + 64}}, own = spans[front[I] & 1];
    return own.end[-1] == 63 + I % 2 * 64 && own.end - own.begin == 64;
}

CASE(ends_in_local)
{
    local span *spans = (local span *)shared;
    if (I < 2)
        spans[I] = I ? (span){back, back + 64} : (span){front, front + 64};
    SYNC;
    return spans[I & 1].end[-1 - I] == 63 + I % 2 * 64 - I;
}

CASE(ends_in_global)
{
    global span *spans = (global span *)spare;
    if (I < 2)
        spans[I] = I ? (span){back, back + 64} : (span){front, front + 64};
    SYNC;
    return spans[I & 1].end[-1 - I] == 63 + I % 2 * 64 - I;
}

CASE(ends_as_integers)
{
    union {
        global int *pointer;
        ulong address;
    } ends[2] = {{front + 64}, {back + 64}};
    ends[front[I] & 1].address -= 4 * spare[I];
    return ends[I & 1].pointer[-1] == 63 + I % 2 * 64 && ends[0].address == (ulong)back;
}

CASE(counting_from_one)
{
    global int *arrays[] = {front - 1, back - 1};
    return arrays[front[I] & 1][1 + I] == I + I % 2 * 64;
}

CASE(counting_from_one_in_global)
{
    global int *global *arrays = (global int *global *)spare;
    arrays[I] = (I & 1 ? back : front) - 1;
    SYNC;
    return arrays[I ^ 1][1 + I] == I + !(I % 2) * 64;
}

CASE(pointer_beside_an_array)
{
    struct {
        int window[8];
        global int *at;
    } state = {.at = back - 1};
    for (int k = 0; k < 8; k++)
        state.window[(k + front[I]) & 7] = *++state.at;
    return state.window[I & 7] == 64 && state.at[-7] == 64;
}

CASE(pointers_to_private_arrays)
{
    int low[3] = {I, 1, 2}, high[5] = {10, 11, 12, 13, I}, *ends[] = {low + 3, high + 5, 0};
    int **chosen[] = {ends, ends + 1, ends + 2}, *end = *chosen[front[I] % 3];
    if (end)
        end[-1] += 100;
    return low[2] + high[4] == 2 + I + (I % 3 < 2) * 100;
}

typedef struct {
    global int *source;
    int *top, items[4];
    global int *sinks[2];
} machine;

static void push(machine *m) { *m->top++ = *m->source++; }

CASE(pointers_in_an_array_that_goes_on_past_its_struct)
{
    union {
        struct {
            long count;
            global int *items[1];
        } list;
        long room[8];
    } by_subscript, by_pointer;
    global int **items = by_pointer.list.items;
    for (int k = 0; k < 5 + spare[0]; k++)
        by_subscript.list.items[k] = items[k] = k & 1 ? back + k : front + k;
    int k = I % 5, expected = k & 1 ? 64 + k : k;
    return *by_subscript.list.items[k] == expected && *items[k] == expected;
}

CASE(pointer_copied_through_an_array_that_goes_on_past_its_struct)
{
    union {
        struct {
            long size;
            uchar bytes[1];
        } packet;
        global int *pointers[3];
    } message;
    global int *sent[2] = {front + I, back + I};
    for (int k = 0; k < sizeof sent + spare[0]; k++)
        message.packet.bytes[k] = ((uchar *)sent)[k];
    return *message.pointers[2] == 64 + I;
}

CASE(struct_reached_by_a_step_back_from_its_array)
{
    struct {
        global int *pointer;
        long numbers[2];
    } given = {back + I, {1, 2}}, copy = {0};
    long *numbers = given.numbers;
    uchar *from = (uchar *)(numbers - 1), *to = (uchar *)&copy;
    for (int k = 0; k < sizeof given + spare[0]; k++)
        to[k] = from[k];
    return *copy.pointer == 64 + I;
}

CASE(pointers_in_a_copied_context)
{
    machine first = {front + I / 2}, second;
    first.top = first.items;
    first.sinks[front[I] & 1] = spare + I;
    for (int k = 0; k <= front[I] % 4; k++)
        push(&first);
    second = first;
    second.source = back;
    second.sinks[I & 1][64] = second.top[-1];
    return spare[64 + I] == I / 2 + I % 4 && !second.sinks[~I & 1] &&
           first.source == front + I / 2 + I % 4 + 1 && second.items[0] == I / 2;
}

CASE(context_copied_by_words)
{
    struct {
        uint words[2];
        global int *at;
    } from = {{1, 2}, back + I}, to = {0};
    for (int k = 0; k < 4 + spare[I]; k++)
        ((uint *)&to)[k] = ((uint *)&from)[k];
    return *to.at == 64 + I && to.words[1] == 2;
}

CASE(context_found_from_its_array)
{
    struct {
        global int *at;
        char bytes[8];
    } from = {back + I}, to = {0};
    char *start = from.bytes - sizeof from.at;
    for (int k = 0; k < sizeof from + spare[I]; k++)
        ((char *)&to)[k] = start[k];
    return *to.at == 64 + I;
}

CASE(each_chooses_its_buffer)
{
    global int *row = front[I] % 3 ? front : back, *to = I & 2 ? spare : spare + 128;
    constant int *table = front[I] & 1 ? odd : even;
    to[I * 5 & 63] = row[I] + row[I * 7 & 63] + table[front[I] / 2 & 3];
    return spare[(I & 2 ? 0 : 128) + (I * 5 & 63)] ==
           I + (I * 7 & 63) + (I % 3 ? 0 : 128) + 2 + (I & 6) - I % 2;
}

CASE(list_across_buffers)
{
    typedef struct link {
        global struct link *next;
        global int *value;
    } link;
    global link *links = (global link *)spare;
    links[I] = (link){I % 8 ? links + I - 1 : 0, (I & 1 ? back : front) + I};
    SYNC;
    int sum = 0, expected = 0;
    for (global link *at = links + I; at; at = at->next)
        sum += *at->value;
    for (int k = I & ~7; k <= I; k++)
        expected += k + k % 2 * 64;
    return sum == expected;
}

CASE(totals_after_branches)
{
    for (int k = 0; k < front[8]; k++) {
        if (k & front[I] & 1)
            spare[I] += 100;
        if (k == front[I] + 1)
            break;
        spare[I] = k + spare[I] * (k > 0);
    }
    int last = min(I + 1, 8);
    return spare[I] == last * (last - 1) / 2 + I % 2 * 100 * (last / 2);
}

CASE(pointer_with_any_bits)
{
    global int *marks[] = {(global int *)0xfeedfacecafebeef, front};
    return (ulong)marks[front[I] & 1] == (I & 1 ? (ulong)front : 0xfeedfacecafebeef);
}

/* Lanes that are not active */

constant int sparse[3][2048] = {{1}, {2}, {3}};

CASE(guarded_look_up)
{
    long row = (I % 2 ? -65000 + front[I] % 3 : front[I]) + 65000L;
    spare[I] = row;
    return (ulong)row < 3 ? sparse[row][0] == 1 + I % 3 : I % 2 == 0;
}

/* Values that are unspecified, but are still values */

static int quotient(int dividend, int divisor)
{
    return dividend / divisor;
}

CASE(quotient_by_zero_as_index)
{
    return front[quotient(I, 0) & 63] < 64 && front[(int)1e30f & 63] < 64;
}

CASE(bits_of_zero)
{
    return front[__builtin_ctz(spare[I]) & 63] < 64 && front[__builtin_clz(0) & 63] < 64;
}

/* Waiting and racing, which the specification does not promise to work */
#ifndef WITHOUT_LOCKS

CASE(count_kept_across_a_barrier)
{
    atomic_inc(spare);
    int seen = spare[0];
    spare[64 + I] = seen;
    SYNC;
    return spare[64 + I] == seen;
}

/* Such a case also runs amid enough other work to make its kernel take the vector path. */
static bool works(global int *front)
{
    int sum = 0;
    for (int i = 0; i < front[63]; i++)
        sum += (front[i] ^ I) - (i ^ I) + 1;
    return sum == 63;
}

#define SECTION_CASE(name)                                                                         \
    static bool name##_holds(ARGUMENTS);                                                           \
    CASE(name##_amid_work)                                                                         \
    {                                                                                              \
        return works(front) & name##_holds(front, back, spare, shared) & works(front);             \
    }                                                                                              \
    CASE(name)

SECTION_CASE(ticket_read_as_volatile)
{
    volatile global int *serving = spare + 1;
    int ticket = atomic_inc(spare);
    while (*serving != ticket)
        ;
    atomic_inc(serving);
    return true;
}

SECTION_CASE(lock_by_or)
{
    while (atomic_or(spare, 1))
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    int turn = spare[1]++;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_and(spare, 0);
    SYNC;
    return atomic_inc(spare + 2 + turn) == 0;
}

SECTION_CASE(semaphore)
{
    while (atomic_inc(spare) > 0)
        atomic_dec(spare);
    bool is_alone = atomic_inc(spare + 1) == 0;
    atomic_dec(spare + 1);
    atomic_dec(spare);
    return is_alone;
}

#ifdef __opencl_c_subgroups
/* Sub-groups keep a kernel on the vector path. */
CASE(locks_among_lanes)
{
    int sum = 0;
    for (int round = 0; round < 2 + spare[200]; round++) {
        int ticket = atomic_inc(spare);
        while (atomic_max(spare + 1, 0) != ticket)
            ;
        if (I % 3)
            atomic_add(spare + 2, I);
        atomic_inc(spare + 1);
        while (atomic_cmpxchg(spare + 3, 0, 1))
            ;
        if (I & 1)
            atomic_xchg(spare + 3, 0);
        else
            atomic_dec(spare + 3);
        sum += sub_group_reduce_add(1);
    }
    return sum == 2 * get_sub_group_size();
}
#endif

/* Each work-item adds 1 in every way that tries again, to sums that its neighbours want too. */
CASE(retried_updates)
{
    volatile global int *sums = (volatile global int *)spare + I % 3 * 2;
    for (int i = 0; i <= I % 4; i++) {
        int seen;
        do
            seen = sums[0];
        while (atomic_cmpxchg(sums, seen, seen + 1) != seen);
        for (int term = 1; (term = atomic_xchg(sums + 1, atomic_xchg(sums + 1, 0) + term));)
            ;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    return spare[0] + spare[2] + spare[4] == 160 && spare[1] + spare[3] + spare[5] == 160;
}

SECTION_CASE(lock_held_between_iterations)
{
    int turn = 0;
    for (int i = 0; i < 2 + spare[200] && I % 5; i++) {
        while (atomic_cmpxchg(spare, i, !i) != i)
            ;
        turn += i ? 0 : atomic_inc(spare + 1);
    }
    SYNC;
    return spare[1] == 51 && turn < 51;
}

SECTION_CASE(lock_tried_before_the_loop)
{
    if (I % 7 == 3)
        return true;
    volatile global int *flag = spare + I % 2;
    if (atomic_xchg(flag, 1))
        while (atomic_xchg(flag, 1))
            ;
    bool is_alone = atomic_inc(flag + 2) == 0;
    atomic_dec(flag + 2);
    atomic_xchg(flag, 0);
    return is_alone;
}

SECTION_CASE(large_array_of_some_work_items)
{
    int count = 0;
    if (front[I] % 3) {
        uchar marks[9000] = {0};
        for (int pass = 1; pass <= front[2]; pass++)
            for (int at = 0; at < 9000; at += 100 + I)
                count += marks[at]++;
    }
    return count == (I % 3 ? 1 + 8999 / (100 + I) : 0);
}

SECTION_CASE(turn_noted_in_a_flag)
{
    int ticket = atomic_inc(spare), tries[2] = {0};
    while (!tries[ticket & 1])
        tries[ticket & 1] = atomic_max(spare + 1, 0) == ticket;
    atomic_inc(spare + 1);
    return true;
}
#endif

CASE(longs_written_in_smaller_pieces)
{
    union {
        ulong longs[2];
        uint words[4];
        uchar bytes[16];
    } kept[1] = {0};
    for (int k = 0; k < 2; k++) {
        kept[0].words[2 * k + 1] = front[I] + k;
        kept[0].bytes[9 * k] = 0x80 + k;
    }
    return kept[0].longs[0] == ((ulong)I << 32 | 0x80) && kept[0].longs[1] == ((I + 1UL) << 32 | 0x8100);
}

CASE(components_one_by_one)
{
    float4 given = convert_float4(vload4(I / 4, front)), sums = 1;
    for (int k = 0; k < 3 + spare[0]; k++) {
        sums.x = -sums.y * 2 + given.w * k;
        sums = (float4)(sums.x * 1 - given.y, sums.y * 2 - given.x, sums.z * 3 - given.w, sums.w * 4 - given.z);
    }
    int first = I / 4 * 4;
    return all(convert_int4(sums) == (int4)(7 * first - 3, 8 - 7 * first, 27 - 13 * (first + 3), 64 - 21 * (first + 2)));
}

/* Bit logic */

/* With these inputs, each byte of a function of three is its truth table. */
CASE(functions_of_three_words)
{
    uint a = 0xf0f0f0f0 + spare[I], b = 0xcccccccc + spare[I + 1], c = 0xaaaaaaaa + spare[I + 2];
    ulong2 x = upsample(a, a), y = upsample(b, b), z = upsample(c, c);
    return I + bitselect(a, b, a ^ c) == I + 0xe8e8e8e8 && (a ^ (~b & (c | a))) == 0xc2c2c2c2 &&
           ~((a & b) | (b ^ c)) == 0x19191919 && all(((x | ~y) & (z ^ x ^ y)) == 0x9292929292929292);
}

/* Every lane leaves both loops at a time of its own, and a few stay long. */
CASE(stragglers_in_a_nest)
{
    int rounds = front[I] % 13 ? front[I] % 3 : 40, sum = 0;
    for (int round = 0; round < rounds; round++) {
        long low = 0, high = 64;
        while (high - low > 1) {
            long middle = (low + high) / 2;
            if (front[middle] > (I + round) % 64)
                high = middle;
            else
                low = middle;
        }
        sum += low - (I + round) % 64 + 1;
    }
    return sum == (I % 13 ? I % 3 : 40);
}

/* Loops over a work-item's own stretch */

CASE(stretch_with_chosen_operations)
{
    bool holds = true;
    for (int operation = spare[255]; operation < 4; operation++) {
        for (int i = 3 * get_global_id(0); i < 3 * (get_global_id(0) + 1); i++)
            spare[i] = operation == 0   ? i
                       : operation == 1 ? spare[i] * 3
                       : operation == 2 ? (spare[i] & 1 ? -spare[i] : spare[i] / front[2])
                                        : spare[i] / front[3];
        for (int i = 3 * I; i < 3 * I + 3; i++) {
            int third = i % 2 ? -3 * i : 3 * i / 2;
            holds &= spare[i] == (operation == 0   ? i
                                  : operation == 1 ? 3 * i
                                  : operation == 2 ? third
                                                   : third / 3);
        }
    }
    return holds;
}

/* Longs are divided as ints while all of a vector's are small. Only the last work-items' are not. */
CASE(longs_by_divisors_of_their_own)
{
    long divisor = front[I] + 1, quotient = I < 60 ? 0x1ffffff - I : (I & 1 ? 1L : -1L) << 40;
    long rest = quotient < 0 ? -I : I, dividend = (quotient + spare[I]) * divisor + rest;
    return dividend / divisor == quotient && dividend % divisor == rest &&
           (ulong)INT_MAX / (ulong)divisor == INT_MAX / (I + 1);
}

/* A pointer to either link of a node, beside keys that are read as data. */
CASE(tree_in_a_private_pool)
{
    struct node {
        struct node *less, *more;
        int key;
    } pool[16], *root = 0;
    for (int i = 0; i < 16; i++) {
        pool[i] = (struct node){0, 0, (front[i] * 7 + I) % 16};
        struct node **link = &root;
        while (*link)
            link = pool[i].key < (*link)->key ? &(*link)->less : &(*link)->more;
        *link = pool + i;
    }
    struct node *first = root, *last = root;
    while (first->less)
        first = first->less;
    while (last->more)
        last = last->more;
    return root->key == I % 16 && first->key == 0 && last->key == 15;
}
