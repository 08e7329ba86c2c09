/* Kernels that are faulty if `bad` is 1 and correct if it is 0. The line at fault ends in
 *
 *     //! KIND EFFECT OBJECT FIRST COUNT
 *
 * EFFECT is `zero` for a read that gives zero, `fails` for what fails the command, `warns` for an
 * access that is carried out, or `error`. FIRST is the work-item to be named. `-` is anything. */

/* Global memory */

CASE(write_past_end) { out[I + bad] = 2; } //! out-of-bounds fails out 63 1
CASE(read_before_start) { seen[I] = in[I - 3 * bad]; } //! out-of-bounds zero in 0 3
CASE(read_unused) { int next = in[I + bad]; } //! out-of-bounds error in 63 1
CASE(write_backwards) { out[63 - I - bad] = 2; } //! out-of-bounds fails out 63 1
CASE(write_strided) { out[I * (1 + bad)] = 2; } //! out-of-bounds fails out 32 32
CASE(read_one_place) { seen[I] = in[63 + bad]; } //! out-of-bounds zero in 0 64
CASE(write_one_place) { if (I > 40) out[63 + bad] = 2; } //! out-of-bounds fails out 41 23
CASE(read_scattered) { seen[I] = in[(I * 5 & 63) + bad]; } //! out-of-bounds zero in 51 1
CASE(index_wraps_32_bits) { out[I + ((long)bad << 32)] = 2; } //! out-of-bounds fails out 0 64
CASE(unsigned_below_zero) { seen[I] = in[(uint)I - bad]; } //! out-of-bounds zero in 0 1
CASE(into_other_buffer) { out[I + bad * (seen - out)] = 2; } //! out-of-bounds fails out 0 64
CASE(half_outside) { ((global long *)out)[I / 2 + bad] = 2; } //! out-of-bounds fails out 62 2

CASE(in_loop)
{
    for (int k = 0; k < I + bad; k++)
        seen[I] += in[k + 1]; //! out-of-bounds error in 63 1
}

CASE(in_sparse_loop)
{
    for (int k = 0; k < I % 4; k++)
        out[in[k * 7] * I + bad] = 2; //! out-of-bounds fails out 63 3
}

/* Checks that are made before a loop must leave each fault to be found in it. */
CASE(walk_past_end)
{
    int sum = 0;
    for (int k = I % 8; k < 64 + bad; k++)
        sum += in[k]; //! out-of-bounds error in 0 64
    seen[I] = sum;
}

CASE(walk_before_start)
{
    int sum = 0;
    for (uint k = 0; k < 40 + I % 2; k++)
        sum += (in + 8)[40 - bad - k]; //! out-of-bounds error in 1 32
    seen[I] = sum;
}

CASE(walk_steps_over_end)
{
    int sum = 0;
    for (int k = I % 2; k <= 61 + 3 * bad; k += 3)
        sum += in[k]; //! out-of-bounds error in 1 32
    seen[I] = sum;
}

/* The index into a row is added in 32 bits, which must not hide how far away the row is. */
CASE(row_wraps_32_bits)
{
    global int *row = in + in[I] + ((long)(bad && I == 9) << 32);
    for (int k = 0; k < in[0] + 1; k++)
        seen[I] = row[k * k]; //! out-of-bounds error in 9 2
}

CASE(row_index_wraps_32_bits)
{
    global int *row = in + in[I];
    for (long k = 0; k < in[0] + 1; k++)
        seen[I] = row[k * k * bad << 32]; //! out-of-bounds zero in 0 64
}

/* A total that stays in a register during its loop is still checked, before and after it. */
CASE(total_past_end)
{
    out[I] = 1;
    for (int k = 0; k < in[0]; k++)
        out[I + bad] = k + 2; //! out-of-bounds fails out 63 1
}

CASE(total_after_branch)
{
    for (int k = 0; k < in[0]; k++) {
        if (in[k] > 1)
            seen[I] = 0;
        out[I + bad] = k + 2; //! out-of-bounds fails out 63 1
    }
}

/* Shuffles read a table whole, which must neither hide a fault nor invent one. */
CASE(past_short_table) { seen[I] = in[60 + (I * I * in[I] % 3 + (I == 9) * 5 * bad & 7)]; } //! out-of-bounds zero in 9 1
CASE(past_table_in_loop)
{
    int sum = 0;
    for (int k = 0; k < in[0] + 1; k++)
        sum += (in + bad)[I * I * k + 63 * (I == 9 && !k) & 63]; //! out-of-bounds error in 9 1
    seen[I] = sum / 2;
}

CASE(halved_past_end) { seen[I] = in[32 + (I + bad) / 2]; } //! out-of-bounds zero in 63 1

CASE(past_stored_row)
{
    global int *rows[20];
    for (int k = 0; k < 20 * in[0]; k++)
        rows[k] = (k & 1 ? out : seen) + bad;
    rows[in[0]][I] = 2; //! out-of-bounds fails out 63 1
}

CASE(past_small_array) { int own[3] = {1, 1, 1}; own[I * I * in[I] % 3 + (I == 8) * 2 * bad] = 2; seen[I] = own[I % 3]; } //! out-of-bounds fails own 8 1

CASE(guarded_row)
{
    shared[L] = 1;
    SYNC;
    if (L >= 20 - bad)
        seen[I] = shared[L - 20]; //! out-of-bounds zero shared 19 2
}

void put(int *any, int index) { any[index] = 2; } //! out-of-bounds fails out 63 1
void put_after(global int *row, int by) { put(row + I, by); }
CASE(through_helpers) { put_after(out, bad); }

CASE(through_select) { (I & 1 ? out : seen)[I + bad] = 2; } //! out-of-bounds fails out 63 1

CASE(through_phi)
{
    global int *from = in, *to = out;
    for (int k = 0; k < in[0] + 2; k++) {
        global int *other = from;
        from = to;
        to = other;
    }
    seen[I] = from[I + bad]; //! out-of-bounds zero out 63 1
}

typedef struct { global int *cells; int count; } view;
view view_of(global int *cells) { return (view){cells, 64}; }
CASE(through_struct) { view v = view_of(out); v.cells[I + bad] = 2; } //! out-of-bounds fails out 63 1

CASE(through_integer)
{
    *(global int *)((ulong)out + 4 * (I + bad)) = 2; //! out-of-bounds fails out 63 1
}

CASE(pointer_in_private)
{
    global int *rows[2] = {seen, out};
    rows[I & 1][I + bad] = 2; //! out-of-bounds fails out 63 1
}

CASE(pointer_in_local)
{
    global int *local row;
    if (L == 0)
        row = out;
    SYNC;
    row[I + bad] = 2; //! out-of-bounds fails out 63 1
}

CASE(pointer_in_global)
{
    global int *global volatile *slots = (global int *global *)seen;
    if (I & 1) {
        slots[I / 2] = out;
        slots[I / 2][I + bad] = 2; //! out-of-bounds fails out 63 1
    }
}

/* A stored pointer keeps its object, even while it points into another that is stored beside it. */
CASE(stored_pointer_into_other_buffer)
{
    global int *rows[] = {out + bad * (seen - out), seen};
    rows[in[I] - 1][I] = 2; //! out-of-bounds fails out 0 64
}

CASE(index_past_stored_pointers)
{
    global int *rows[] = {out, seen};
    global int *row = rows[in[I] + bad * (I == 9)]; //! out-of-bounds error rows 9 1
    if (row)
        row[I] = 1;
}

CASE(scattered_in_chosen_buffer) { (in[I] + I & 1 ? seen : out)[(I * 5 & 63) + bad] = 1; } //! out-of-bounds fails out 51 1
CASE(scattered_in_chosen_table) { seen[I] = (I & in[I] ? table : primes)[I * 3 % 5 + bad * (I == 8)]; } //! out-of-bounds zero primes 8 1

CASE(table_of_strings)
{
    constant char *names[] = {"a", "bb", "ccc"};
    seen[I] = names[I % 3][I % 3 + 1 + bad]; //! out-of-bounds error - - -
}

CASE(stored_null)
{
    global int *rows[] = {out, 0};
    rows[in[I] * bad][I] = 2; //! null-access fails - 0 64
}

CASE(pointer_in_svm) { svm->data[I + bad] = 2; } //! out-of-bounds fails - 63 1
CASE(freed_svm) { seen[I] = (bad ? svm->freed : svm->data)[I]; } //! out-of-bounds zero - 0 64
CASE(wild_address) { *(bad ? (global int *)0x123456789000 : out + I) = 2; } //! out-of-bounds fails - 0 64

/* Built-in functions */

CASE(vload_past_end) { seen[I] = vload4(0, in + min(I, 60 + bad)).x; } //! out-of-bounds error in 61 3
CASE(vload_partly_used) { seen[I] = vload3(0, in + min(I, 61 + bad)).x; } //! out-of-bounds error in 62 2
CASE(halves_partly_used) { seen[I] = vload_half3(0, (global half *)in + 125 + bad).x; } //! out-of-bounds error in 0 64
CASE(vstore_past_end) { if (I < 21 + bad) vstore3((int3)2, I, out); } //! out-of-bounds fails out 21 -
CASE(half_past_end) { vstore_half(1.0f, 2 * I + 1 + bad, (global half *)out); } //! out-of-bounds fails out 63 1
CASE(atomic_past_end) { seen[I] = atomic_inc(out + I + bad); } //! out-of-bounds fails out 63 1
CASE(atomic_one_place) { atomic_add(out + 63 + bad, I); } //! out-of-bounds fails out 0 64
CASE(exchange_past_end) { atomic_cmpxchg(out + I + bad, 1, 2); } //! out-of-bounds fails out 63 1
CASE(atomic_local) { atomic_max(shared + L + bad, I); } //! out-of-bounds fails shared 31 2
CASE(second_result) { fract(1.5f, (global float *)out + I + bad); } //! out-of-bounds fails out 63 1

CASE(copy_in_too_much)
{
    event_t done = async_work_group_copy(shared, in, 32 + bad, 0); //! out-of-bounds fails shared - 2
    wait_group_events(1, &done);
}

CASE(copy_out_too_far)
{
    shared[L] = 2;
    SYNC;
    event_t done = async_work_group_strided_copy(out + 1 + bad, shared, 32, 2, 0); //! out-of-bounds fails out - 2
    wait_group_events(1, &done);
}

CASE(struct_copy) { if (I < 8 + bad) ((global record *)out)[I] = given; } //! out-of-bounds fails out 8 -

CASE(string_without_end)
{
    char word[2] = {bad, bad};
    if (I == 5)
        printf("%s", (constant char *)(ulong)word); //! out-of-bounds error word 5 1
}

CASE(pixel_read) { seen[I] = read_imagei(source, (int2)(I + bad, 0)).x; } //! out-of-bounds zero source 63 1
CASE(pixel_write) { write_imagei(target, (int2)(I, bad), 2); } //! out-of-bounds fails target 0 64

/* Other address spaces */

CASE(local_argument) { shared[L + bad] = 2; } //! out-of-bounds fails shared 31 2
CASE(constant_argument) { seen[I] = table[I + bad]; } //! out-of-bounds zero table 63 1
CASE(constant_table) { seen[I] = primes[I / 13 + bad]; } //! out-of-bounds zero primes 52 12
CASE(constant_fixed) { seen[I] = bad ? primes[5] : primes[4]; } //! out-of-bounds zero primes 0 64
CASE(program_variable) { seen[I] = totals[I / 8 + bad]; } //! out-of-bounds zero totals 56 8
CASE(value_argument) { seen[I] = given.a[I / 8 + bad] != 0; } //! out-of-bounds error given 56 8
CASE(value_argument_written) { given.a[I / 8 + bad] = 2; } //! out-of-bounds fails given 56 8

CASE(local_array)
{
    local int first[32], second[32];
    first[L] = second[L] = 1;
    SYNC;
    seen[I] = first[L + bad] * second[L]; //! out-of-bounds error first 31 2
}

CASE(local_fixed)
{
    local int pair[2];
    if (bad)
        pair[2] = 2; //! out-of-bounds fails pair 0 64
}

CASE(private_array)
{
    int few[4] = {1, 1, 1, in[I]};
    seen[I] = few[I / 16 + bad]; //! out-of-bounds zero few 48 16
}

CASE(private_initialised)
{
    const int steps[4] = {1, 2, 4, 8};
    seen[I] = steps[I / 16 + bad]; //! out-of-bounds zero steps 48 16
}

CASE(private_fixed_read)
{
    int few[2] = {in[I], 1};
    seen[I] = bad ? few[2] : few[1]; //! out-of-bounds zero few 0 64
}

CASE(private_fixed_write)
{
    int few[2];
    if (bad)
        few[-1] = 2; //! out-of-bounds fails few 0 64
}

CASE(private_unrolled)
{
    int few[4];
    for (int k = 0; k <= 4; k++)
        if (bad || k < 4)
            few[k] = I + 1; //! out-of-bounds fails few 0 64
    seen[I] = few[3];
}

CASE(private_unused) { int a[4] = {I}, next = a[in[I] * 3 + bad]; } //! out-of-bounds error a 0 64

CASE(private_selected_read)
{
    int a[4] = {in[0], in[1], in[2], in[3]};
    seen[I] = bad ? a[in[I] ? 4L : 1L] : a[3]; //! out-of-bounds zero a 0 64
}

CASE(subscript_read) { int4 v = in[I]; seen[I] = v[I / 16 + bad]; } //! out-of-bounds zero v 48 16
CASE(subscript_of_three) { int3 v = in[I]; v[I / 22 + bad] = 2; } //! out-of-bounds fails v 44 20
CASE(subscript_in_buffer) { if (I < 8) ((global int4 *)out)[I][I / 2 + bad] = 2; } //! out-of-bounds fails vector 6 2

CASE(subscript_unrolled)
{
    int4 v = in[I];
    for (int k = 0; k < 4 + bad; k++)
        seen[I] += v[k]; //! out-of-bounds error v 0 64
}

CASE(highest_bit_of_zero)
{
    int a[32] = {0};
    a[__builtin_clz(I + !bad)] = 2; //! out-of-bounds fails a 0 1
    seen[I] = a[in[I]];
}

CASE(private_scalar_too_wide)
{
    int one = in[I];
    seen[I] = bad ? *(private long *)&one != one : one; //! out-of-bounds zero one 0 64
}

CASE(private_through_select)
{
    int one[2] = {1, 1}, other[3] = {1, 1, 1};
    seen[I] = (I < 60 ? other : one)[1 + bad]; //! out-of-bounds zero one 60 4
}

CASE(private_fixed_through_select)
{
    int one[2] = {1, in[I]}, other[3] = {1, 1, in[I]};
    private int *chosen = I < 60 || !bad ? other : one;
    seen[I] = chosen[2]; //! out-of-bounds zero one 60 4
}

typedef struct { private int *cells; } holder;
CASE(private_fixed_through_struct)
{
    int few[2] = {1, in[I]};
    holder held = {few};
    seen[I] = bad ? held.cells[2] : held.cells[1]; //! out-of-bounds zero few 0 64
}

CASE(private_position_in_struct)
{
    struct { int at, cells[30]; } ring = {29 + in[0] * bad};
    ring.cells[in[I]] = 1;
    seen[I] = ring.cells[ring.at]; //! out-of-bounds zero ring 0 64
}

CASE(private_swapped)
{
    int one[40] = {0}, other[40] = {0}, *from = one, *to = other;
    for (int k = 0; k < in[0] + 1; k++) {
        to[38 + in[1] * (k + bad * (I == 5))] = from[I % 40]; //! out-of-bounds fails one 5 1
        int *spent = from;
        from = to;
        to = spent;
    }
    seen[I] = from[in[I]];
}

CASE(local_swapped)
{
    local int one[32], other[32];
    local int *from = one, *to = other;
    one[L] = 1;
    for (int k = 0; k < in[0] + 1; k++) {
        SYNC;
        to[L] = from[L + k * bad]; //! out-of-bounds error other 31 2
        local int *spent = from;
        from = to;
        to = spent;
    }
    seen[I] = from[L];
}

CASE(private_across_barrier)
{
    int few[3] = {1, 1, in[I]};
    few[I % 3] = 2;
    SYNC;
    seen[I] = few[I / 22 + bad]; //! out-of-bounds zero few 44 20
}

/* Null pointers */

CASE(null_read) { seen[I] = maybe[I]; } //! null-access zero maybe 0 64
CASE(null_write) { if (I >= 10) maybe[I] = 2; } //! null-access fails maybe 10 54
CASE(null_atomic) { atomic_inc(maybe); } //! null-access fails maybe 0 64
CASE(null_literal) { *(bad && I == 7 ? (global int *)0 : out + I) = 2; } //! null-access fails - 7 1
CASE(null_in_svm) { seen[I] = (bad ? svm->null : svm->data)[I]; } //! null-access zero - 0 64
CASE(null_private) { int one = 1; seen[I] = *(bad ? (private int *)0 : &one); } //! null-access zero - 0 64
CASE(null_then_tested) { int first = maybe[0]; seen[I] = maybe ? first : 0; } //! null-access zero maybe 0 64

CASE(unset_pointer)
{
    global int *cell;
    if (!bad || I < 50)
        cell = out;
    cell[I] = 2; //! null-access fails - 50 14
}

CASE(unset_pointer_in_array)
{
    global int *cells[3];
    cells[in[I]] = out;
    cells[1 + bad][I] = 2; //! null-access fails - 0 64
}

/* Accesses that are carried out */

CASE(misaligned_read) { seen[I] = *(global int *)((global char *)in + I / 2 * 4 + bad); } //! misaligned-access warns in 0 64
CASE(misaligned_vector) { if (I < 8) *(global int4 *)(out + 4 * I + bad) = 2; } //! misaligned-access warns out 0 8
CASE(misaligned_some) { seen[I] = *(global int *)((global char *)in + (bad ? I : 0)); } //! misaligned-access warns in 1 48
CASE(misaligned_local) { *(local long *)(shared + L / 4 * 2 + bad) = 2; } //! misaligned-access warns shared 0 64
CASE(read_only_write) { if (bad && I > 3) in[I] = 2; } //! read-only-write warns in 4 60
CASE(read_only_atomic) { atomic_inc(bad ? in : out); } //! read-only-write warns in 0 64
CASE(constant_write) { if (bad) *(global int *)(ulong)primes = 2; } //! read-only-write fails primes 0 64

/* Barriers */

CASE(barrier_in_if) { if (!bad || L < 20) SYNC; } //! barrier-divergence fails - 20 2
CASE(barrier_after_return) { if (bad && I == 40) return; SYNC; } //! barrier-divergence fails - 40 1
CASE(barrier_in_loop) { for (int k = 0; k < 2 + bad * (L == 9); k++) SYNC; } //! barrier-divergence fails - 0 2

CASE(barrier_in_both_arms)
{
    if (!bad || L < 5) {
        shared[L] = 1;
        SYNC; //! barrier-divergence fails - 5 2
        seen[I] = shared[0];
    } else {
        SYNC;
    }
}

void meet(void) { SYNC; } //! barrier-divergence fails - 3 1
CASE(barrier_in_helper) { if (in[I] != bad * (I == 3)) meet(); }

CASE(collective_in_if) { if (!bad || L) seen[I] = work_group_reduce_add(1); } //! barrier-divergence fails - 0 2

/* Limits. A kernel that is too large is so whatever `bad` is. */

int pick(int index) { int large[5 << 20]; large[index] = 1; return large[I]; }
CASE(too_much_private) { seen[I] = pick(in[I]); } //! stack-overflow fails - - 1

CASE(endless_loop) { while (bad); } //! kernel-timeout fails - - -
CASE(endless_for_one) { for (uint k = I; k != 64 + (bad && I == 6); k += 1 + (I == 6)); } //! kernel-timeout fails - 6 1
CASE(endless_barriers) { while (bad) SYNC; } //! kernel-timeout fails - - -
CASE(endless_wait) { while (atomic_or(out, 0) == bad); } //! kernel-timeout fails - - -

/* Vectors that stay whole */

CASE(whole_vectors_past_end)
{
    uchar16 sum = 0;
    for (int k = 0; k < 3 * in[0]; k++)
        if (I < 16 + bad)
            sum += ((global const uchar16 *)in)[I] * (uchar)k; //! out-of-bounds error in 16 3
    seen[I] = as_int4(sum).x ^ as_int4(sum).y ^ as_int4(sum).z ^ as_int4(sum).w;
}

CASE(whole_vectors_written_past_end)
{
    if (I < 16 + bad)
        ((global short8 *)out)[I] = (short8)(I, 0, 2, 0, I, 0, 2, 0); //! out-of-bounds fails out 16 1
}
