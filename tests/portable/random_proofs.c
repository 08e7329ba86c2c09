/* The host proves no access safe that is not: random_proofs [SEED COUNT].
 *
 * Each random kernel reads a few buffers at indices that come from its ids, its arguments and its
 * loops. A second build records, on Belay's device, the least and the greatest index of each. The
 * proof must then fail for a buffer that is one element too short. */
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "program/portable.h"
#include "program/proof/prove.h"
#include "support/opencl.h"

enum { BUFFERS = 8, SCALARS = 3, LAUNCHES = 60 };

static uint64_t first_seed, kernel_count = 16, seed;
static struct text body;
static unsigned variable_count, buffer_count;
static struct {
    uint64_t tried, exact;
} proofs;

static unsigned below(unsigned bound)
{
    return (unsigned)(next_random(&seed) % MAX(bound, 1U));
}

#define PICK(...)                                                                                  \
    ((const char *const[]){__VA_ARGS__}[below(COUNT(((const char *const[]){__VA_ARGS__})))])

static void expand(const char *pattern, unsigned depth);

static void write_leaf(void)
{
    if (variable_count && below(5) < 3)
        text_printf(&body, "v%u", variable_count - 1 - below(1 + below(variable_count)));
    else
        expand(PICK("(int)get_global_id(0)", "(int)get_global_id(0)", "(int)get_global_id(1)",
                    "(int)get_local_id(0)", "(int)get_group_id(0)", "(uint)get_local_size(0)",
                    "get_global_size(0)", "(int)get_num_groups(0)", "get_global_id(0)", "$k", "$k",
                    "$k", "$k", "noise[get_global_id(0) & 63]", "(uchar)noise[p0 & 63]"),
               0);
}

static void write_expression(unsigned depth)
{
    if (!depth || !below(4)) {
        write_leaf();
        return;
    }
    expand(PICK("($e + $e)", "($e + $e)", "($e - $e)", "($e - $e)", "($e * $k)", "($e * $e)",
                "($e + $k)", "($e / $d)", "($e % $d)", "((uint)$e / $d)", "((uint)$e % $d)",
                "($e >> $s)", "((uint)$e >> $s)", "($e << $s)", "($e & $m)", "($e & $m)",
                "($e & $e)", "($e | $e)", "($e ^ $e)", "(~$e)", "min((int)$e, (int)$e)",
                "max((int)$e, (int)$e)", "min((uint)$e, (uint)$e)", "(int)abs((int)$e)",
                "($c ? $e : $e)", "(uchar)$e", "(short)$e", "(long)$e", "(uint)$e",
                "mad24((short)$e, 5, (int)$e)", "convert_char_sat((int)$e)",
                "convert_uchar_sat((int)$e)", "(int)($c)",
                "((int2)((int)$e, (int)$e).yx * 3 + 1).x"),
           depth - 1);
}

static void write_statements(unsigned depth);

static const char *choose_pattern(char letter)
{
    switch (letter) {
    case 'k':
        return PICK("p0", "p1", "p2", "p0", "p1", "0", "1", "2", "3", "4", "7", "16", "(-2)",
                    "100");
    case 'd':
        return PICK("2", "3", "4", "16", "((p1 & 31) + 1)", "(((int)$e & 7) + 1)", "(-3)");
    case 's':
        return PICK("1", "2", "3", "28", "(p2 & 3)", "($e & 3)");
    case 'm':
        return PICK("1", "3", "15", "255", "(-4)", "(-16)", "28", "(p0 - 1)", "0x7ffffff8");
    case 'r':
        return PICK("<", "<", "<", "<=", ">", ">=", "==", "!=");
    case 't':
        return PICK("int", "int", "int", "int", "uint", "uint", "long", "ulong", "uchar", "short");
    default:
        return PICK("$e $r $e", "$e $r $e", "(int)$e $r $k", "(uint)$e $r $k",
                    "($e $r $e && $e $r $e)", "($e $r $e || $e $r $e)");
    }
}

/* $e is an expression, $c a condition, $B a block, $v the latest variable and $N a new one. */
static void expand(const char *pattern, unsigned depth)
{
    for (const char *c = pattern; *c; c++) {
        if (*c != '$')
            text_append(&body, c, 1);
        else if (*++c == 'e')
            write_expression(MIN(depth, 2U));
        else if (*c == 'l')
            write_leaf();
        else if (*c == 'B')
            write_statements(depth - 1);
        else if (*c == 'N')
            text_printf(&body, "v%u", variable_count);
        else if (*c == '+')
            variable_count++;
        else if (*c == 'v')
            text_printf(&body, "v%u", variable_count - 1);
        else if (*c == 'a')
            text_printf(&body, "v%u", below(variable_count));
        else
            expand(choose_pattern(*c), MIN(depth, 1U));
    }
}

static void write_compound(unsigned depth)
{
    unsigned outer_count = variable_count;
    expand(PICK("if ($c) { $B }", "if ($c) { $B } else { $B }",
                "for ($t $N = $l;$+ $v < $l; $v++) { STEP $B }",
                "for ($t $N = $l;$+ $v $r $k; $v += $k) { STEP $B }",
                "for ($t $N = $l;$+ $v + $k < $l; $v += $l) { STEP $B }",
                "for (int $N = $l, k = 0;$+ k < $k; k++, $v += $k) { STEP $B }",
                "for ($t $N = $l;$+ $v >= $k; $v -= $k) { STEP $B }",
                "for ($t $N = $l;$+ $v != $l; $v += 2) { STEP $B }",
                "for ($t $N = $k;$+ $v > 0; $v >>= 1) { STEP $B }",
                "for ($t $N = 1;$+ $v < $l && $c; $v *= 2) { STEP $B }",
                "for ($t $N = $l;$+ ; $v++) { STEP $B if ($c) break; $B }",
                "do { STEP $B if ($c) continue; $B } while ($a++ < $l);",
                "switch ((int)$e) { case 0: { $B } case 3: { $B } break; default: { $B } }"),
           depth);
    variable_count = outer_count;
}

static void write_statements(unsigned depth)
{
    unsigned outer_count = variable_count;
    text_puts(&body, "{\n");
    for (unsigned left = 1 + below(3) + depth; left; left--) {
        unsigned choice = below(10);
        if (choice < 3 && depth) {
            write_compound(depth);
        } else if (choice < 7 && buffer_count < BUFFERS) {
            text_printf(&body, "READ(%u, ", buffer_count++);
            expand("$e);", 1 + below(2));
        } else {
            expand(
                PICK("$t $N = $e;$+", "$t $N = $e;$+", "$a = $e;", "$a += $k;", "if ($c) return;"),
                2);
        }
        text_puts(&body, "\n");
    }
    text_puts(&body, "}");
    variable_count = outer_count;
}

/* The recording build gives up on a long loop, and so may see only some of the indices. */
static char *generate(void)
{
    text_free(&body);
    variable_count = buffer_count = 0;
    text_puts(&body, "#ifdef RECORD\n"
                     "#define STEP if (++steps > 600) return;\n"
                     "#define READ(n, index) { long at = (long)((ulong)(index) << 2) >> 2; \\\n"
                     "    b##n[0] = min(b##n[0], at); b##n[1] = max(b##n[1], at); }\n"
                     "typedef long element;\n"
                     "#else\n"
                     "#define STEP\n"
                     "#define READ(n, index) b##n[index];\n"
                     "typedef volatile int element;\n"
                     "#endif\n"
                     "kernel void k(");
    for (unsigned i = 0; i < BUFFERS; i++)
        text_printf(&body, "global element *b%u, ", i);
    text_puts(&body, "int p0, int p1, int p2, global int *noise) {\nint steps = 0;\n");
    expand("int $N = $e;$+ $t $N = $e;$+ $B\n}\n", 3);
    return alloc_string(text_string(&body));
}

struct trial {
    struct proof_range range;
    cl_int scalars[SCALARS];
    cl_long reached[BUFFERS][2];
};

static void choose_launch(struct trial *trial)
{
    static const cl_int extremes[] = {INT32_MAX, INT32_MIN, INT32_MAX - 5, 1 << 30, 255, 65536, -1};
    for (unsigned i = 0; i < SCALARS; i++)
        trial->scalars[i] = below(8) ? (cl_int)below(1U << (1 + below(6))) - !below(8) * 9
                                     : extremes[below(COUNT(extremes))];
    uint64_t local = 1 + below(8);
    trial->range = (struct proof_range){.offset = {below(4) ? 0 : below(9)},
                                        .size = {local * (1 + below(5)), 1 + below(3), 1},
                                        .local_size = {local, 1, 1}};
}

/* One work-item runs at a time, so the records need no atomics. */
static void record(cl_kernel kernel, const cl_mem *buffers, struct trial *trial)
{
    const struct proof_range *range = &trial->range;
    for (cl_uint i = 0; i < BUFFERS; i++)
        assert_cl(clEnqueueWriteBuffer(cl.queue, buffers[i], CL_TRUE, 0, sizeof trial->reached[i],
                                       (cl_long[]){INT64_MAX, INT64_MIN}, 0, NULL, NULL));
    for (cl_uint i = 0; i < SCALARS; i++)
        assert_cl(clSetKernelArg(kernel, BUFFERS + i, sizeof(cl_int), &trial->scalars[i]));
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 2, range->offset, range->size,
                                     range->local_size, 0, NULL, NULL));
    for (cl_uint i = 0; i < BUFFERS; i++)
        opencl_read(buffers[i], trial->reached[i], sizeof trial->reached[i]);
}

/* Whether all claims about one buffer hold, if it has this size. */
static bool is_proved(const struct sketch *sketch, const struct trial *trial, unsigned buffer,
                      uint64_t size_bytes)
{
    OWNED uint64_t *inputs = alloc_array(sketch->inputs.count + 1, sizeof *inputs);
    OWNED bool *holds = alloc_array(sketch->counts.claims + 1, sizeof *holds);
    uint32_t size_slot = 0;
    for (size_t i = 0; i < sketch->inputs.count; i++) {
        const struct sketch_input *input = &sketch->inputs.items[i];
        inputs[i] = input->source == SOURCE_VALUE ? (uint32_t)trial->scalars[input->arg - BUFFERS]
                                                  : size_bytes;
    }
    proof_run(sketch, &trial->range, inputs, holds);
    ARRAY_FOR_EACH(step, &sketch->steps) {
        if (step->op == SKETCH_INPUT && sketch->inputs.items[step->number].arg == buffer)
            size_slot = step->result;
        if (step->op == SKETCH_INSIDE && step->b == size_slot && !holds[step->result])
            return false;
    }
    return sketch->blocks.count;
}

static void judge(const struct sketch *sketch, const struct trial *trial, const char *source)
{
    const cl_long huge = INT64_C(1) << 56;
    for (unsigned i = 0; i < BUFFERS; i++) {
        cl_long least = trial->reached[i][0], greatest = trial->reached[i][1];
        if (least > greatest)
            continue;
        uint64_t too_few_bytes = 4 * (uint64_t)(least < 0 ? huge : MIN(greatest, huge)) + 3;
        if (is_proved(sketch, trial, i, too_few_bytes))
            fail_msg("%sb%u is read from %" PRId64 " to %" PRId64 " with %d, %d, %d over %" PRIu64
                     " x %" PRIu64 " from %" PRIu64 " in groups of %" PRIu64,
                     source, i, least, greatest, trial->scalars[0], trial->scalars[1],
                     trial->scalars[2], trial->range.size[0], trial->range.size[1],
                     trial->range.offset[0], trial->range.local_size[0]);
        proofs.tried += least >= 0;
        proofs.exact += least >= 0 && is_proved(sketch, trial, i, too_few_bytes + 1);
    }
}

static struct portable *create_portable(const char *source)
{
    OWNED struct text log = {0};
    struct program *program = NULL;
    struct build_request request = {
        PROGRAM_EXECUTABLE, {NULL, source, strlen(source)}, .options = "-w"};
    struct portable_variant variant = {
        .common = {.flags = VARIANT_CHECKS | (below(4) ? VARIANT_NARROW_IDS : 0),
                   .simd = SIMD_OFF,
                   .local_size = {64, 64, 64}}};
    struct portable *portable = program_build(&request, &program, &log) == BUILD_OK
                                    ? portable_create(program, &program->kernels[0], &variant, &log)
                                    : NULL;
    program_destroy(program);
    if (!portable)
        fail_msg("%s%s", source, text_string(&log));
    return portable;
}

static void try_kernel(const cl_mem *buffers)
{
    OWNED char *source = generate();
    struct portable *portable = create_portable(source);
    cl_kernel kernel = opencl_kernel(source, "-w -cl-opt-disable -DRECORD", "k");
    for (cl_uint i = 0; i <= BUFFERS; i++)
        opencl_set_mem(kernel, i < BUFFERS ? i : BUFFERS + SCALARS, buffers[i]);
    for (unsigned i = 0; portable && i < LAUNCHES; i++) {
        struct trial trial;
        choose_launch(&trial);
        record(kernel, buffers, &trial);
        judge(&portable->sketch, &trial, source);
    }
    assert_cl(clReleaseKernel(kernel));
    portable_destroy(portable);
}

static void no_false_claim_is_proved(void **state)
{
    (void)state;
    cl_int noise[64];
    cl_mem buffers[BUFFERS + 1];
    for (size_t i = 0; i < COUNT(noise); i++)
        noise[i] = (cl_int)next_random(&seed) >> below(32);
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffers[i] = opencl_buffer(noise, sizeof noise);
    for (uint64_t i = 0; i < kernel_count; i++) {
        seed = first_seed + i;
        try_kernel(buffers);
    }
    for (size_t i = 0; i < COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    text_free(&body);
    printf("%" PRIu64 " of %" PRIu64 " bounds are exact\n", proofs.exact, proofs.tried);
    assert_true(proofs.exact > proofs.tried / 2);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        kernel_count = strtoull(argv[2], NULL, 10);
    }
    setenv("BELAY_THREADS", "1", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_false_claim_is_proved)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
