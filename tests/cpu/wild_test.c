/* Random faulty kernels: wild indices, by any route, into an object in any address space. Each bad
 * access must be counted, give zero or fail the command, and leave the canaries alone.
 *
 *   cpu_wild_test [SEED COUNT] */
#include <inttypes.h>

#include "rig.h"

enum { BATCH = 10, LAUNCHES = 40 };

static uint64_t first_seed, kernel_count = 60;

static const struct target {
    const char *name, *space, *declaration;
    int64_t size_bytes;
    bool is_writable;
} targets[] = {
    {"out", "global", "", 256, true},
    {"in", "global", "", 256, false},
    {"svm->data", "global", "", 256, true},
    {"totals", "global", "", 32, false},
    {"table", "constant", "", 256, false},
    {"primes", "constant", "", 20, false},
    {"shared", "local", "shared[L] = 1; SYNC;", 128, true},
    {"tile", "local", "local int tile[48]; tile[L] = tile[L + 16] = 1; SYNC;", 192, true},
    {"few", "private", "int few[12]; for (int k = 0; k < 12; k++) few[k] = in[k];", 48, true},
    {"few", "private", "int few[6] = {1, 1, 1, 1, 1, in[I]}; SYNC;", 24, true},
    {"given.a", "private", "", 32, true},
};

/* Each leaves `p` at element `index` of `start`. */
static const char *const routes[] = {
    "pointer p = start + index;",
    "pointer p = in[I] ? start : 0; p += index;",
    "pointer p = start; for (int k = 0; k < in[I]; k++) p += index;",
    "pointer kept[2] = {start, start}; pointer p = kept[in[I]] + index;",
    "struct { int a; pointer b; } held = {1, start}, copy = held; pointer p = copy.b + index;",
    "pointer p = (pointer)((ulong)start + index * sizeof *start);",
    "pointer p = start + index; SYNC;",
};

static const struct {
    const char *name;
    int64_t bytes;
} elements[] = {{"char", 1}, {"short", 2}, {"int", 4}, {"int", 4}, {"int", 4}, {"float", 4}};

/* Each is `count` elements wide, and is one access. */
static const struct operation {
    const char *text;
    int64_t count;
    bool is_write, is_atomic;
} operations[] = {
    {"seen[I] = 1 + (*p != 0);", 1, false, false},
    {"if (I % 5) seen[I] = 1 + (*p != 0);", 1, false, false},
    {"seen[I] = 1 + (vload4(0, p).w != 0);", 4, false, false},
    {"*p = 3;", 1, true, false},
    {"if (I % 5) *p = 3;", 1, true, false},
    {"vstore2(3, 0, p);", 2, true, false},
    {"atomic_add(p, 3);", 1, true, true},
};

enum form { FORM_LONG, FORM_INT, FORM_UINT, FORM_ROW, FORM_INT_ROW, FORM_UNIFORM, FORM_COUNT };
static const char *const forms[FORM_COUNT] = {"wild[I]",
                                              "(int)wild[I]",
                                              "(uint)wild[I]",
                                              "wild[0] + I * STRIDE",
                                              "(int)((uint)wild[0] + I * STRIDE)",
                                              "wild[0]"};

struct recipe {
    const struct target *target;
    const struct operation *operation;
    enum form form;
    int64_t stride, element_bytes;
};

/* A vector in private memory may be judged, and counted, component by component. */
static bool is_possible(const struct recipe *recipe, const char *element)
{
    const struct operation *operation = recipe->operation;
    if (!strcmp(recipe->target->space, "private") && (operation->is_atomic || operation->count > 1))
        return false;
    return (!operation->is_write || recipe->target->is_writable) &&
           (!operation->is_atomic || !strcmp(element, "int"));
}

static struct recipe add_kernel(uint64_t seed, struct text *source)
{
    static const int64_t strides[] = {1, 1, 1, -1, 2, 3, -4, 1000};
    uint64_t random = seed;
    struct recipe recipe;
    size_t element;
    do {
        recipe.target = &targets[next_random(&random) % COUNT(targets)];
        recipe.operation = &operations[next_random(&random) % COUNT(operations)];
        element = next_random(&random) % COUNT(elements);
    } while (!is_possible(&recipe, elements[element].name));
    recipe.form = (enum form)(next_random(&random) % FORM_COUNT);
    recipe.stride = strides[next_random(&random) % COUNT(strides)];
    recipe.element_bytes = elements[element].bytes;
    const char *route = routes[next_random(&random) % COUNT(routes)];
    text_printf(source,
                "CASE(k%" PRIu64 ") { enum { STRIDE = %" PRId64 " }; typedef %s %s *pointer; %s\n"
                "pointer start = (pointer)%s; long index = %s; %s\n%s }\n",
                seed, recipe.stride, recipe.target->space, elements[element].name,
                recipe.target->declaration, recipe.target->name, forms[recipe.form], route,
                recipe.operation->text);
    return recipe;
}

/* Mostly near an edge of the object, or of a type that an index might pass through. */
static int64_t wild_index(uint64_t *random, int64_t length, uint64_t calm)
{
    int64_t near = (int64_t)(next_random(random) % 141) - 70;
    if (next_random(random) % 16 < calm)
        return (int64_t)(next_random(random) % (uint64_t)length);
    unsigned kind = (unsigned)(next_random(random) % 4), bit = (unsigned)(next_random(random) % 9);
    int64_t far = (int64_t)1 << (kind == 2 ? 28 + bit : 8 + 6 * bit);
    return near + (kind == 0 ? 0 : kind == 1 ? length : next_random(random) & 1 ? far : -far);
}

static int64_t index_of(const struct recipe *recipe, const int64_t *wild, int64_t item)
{
    const int64_t by_form[FORM_COUNT] = {wild[item],
                                         (int32_t)wild[item],
                                         (uint32_t)wild[item],
                                         wild[0] + item * recipe->stride,
                                         (int32_t)(wild[0] + item * recipe->stride),
                                         wild[0]};
    return by_form[recipe->form];
}

/* Returns how many of the launch's accesses were out of bounds. */
static int64_t launch_wildly(cl_kernel kernel, const struct recipe *recipe, uint64_t *random)
{
    int64_t wild[ITEMS], length = recipe->target->size_bytes / recipe->element_bytes, faults = 0;
    uint64_t calm = next_random(random) % 18;
    for (size_t i = 0; i < ITEMS; i++)
        wild[i] = wild_index(random, length, calm);
    bool is_complete = rig_launch(kernel, 0, wild);
    for (int64_t item = 0; item < ITEMS; item++) {
        int64_t index = index_of(recipe, wild, item);
        bool is_active = *recipe->operation->text != 'i' || item % 5;
        bool is_outside = index < 0 || index > length - recipe->operation->count;
        int64_t last = index + recipe->operation->count - 1; /* the element that is looked at */
        bool reads_one = is_active && last >= 0 && last < length && !recipe->operation->is_write &&
                         last * recipe->element_bytes % 4 == 0;
        assert_int_equal(rig.rows[ROW_SEEN][item], 1 + reads_one);
        faults += is_active && is_outside;
    }
    assert_int_equal(is_complete, !faults || !recipe->operation->is_write);
    return faults;
}

static void check_kernel(cl_program program, uint64_t seed, const struct recipe *recipe)
{
    char name[32];
    snprintf(name, sizeof name, "k%" PRIu64, seed);
    print_message("%s\n", name);
    cl_kernel kernel = opencl_kernel_of(program, name);
    int64_t faults = 0, reported = 0;
    for (uint64_t i = 0, random = seed; i < LAUNCHES; i++)
        faults += launch_wildly(kernel, recipe, &random);
    json_t *findings = rig_findings(name);
    for (size_t i = 0; i < json_array_size(findings); i++)
        reported += json_integer_value(json_object_get(json_array_get(findings, i), "count"));
    assert_int_equal(reported, faults);
    json_decref(findings);
    assert_cl(clReleaseKernel(kernel));
}

static void wild_accesses_are_caught(void **state)
{
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + kernel_count; seed += BATCH) {
        struct text source = {0};
        struct recipe recipes[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            recipes[i] = add_kernel(seed + i, &source);
        cl_program program = rig_build(text_string(&source));
        for (size_t i = 0; i < BATCH; i++)
            check_kernel(program, seed + i, &recipes[i]);
        assert_cl(clReleaseProgram(program));
        text_free(&source);
    }
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        first_seed = strtoull(argv[1], NULL, 0);
        kernel_count = strtoull(argv[2], NULL, 0);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(wild_accesses_are_caught)};
    return cmocka_run_group_tests(tests, rig_set_up, rig_tear_down);
}
