/* Runs random kernels in two ways, and compares what they write.
 *
 *   random_kernels SEED COUNT [WAY]     kernels SEED to SEED + COUNT - 1
 *   random_kernels SEED COUNT source    prints them instead
 *
 * The reference is the scalar path without optimisation. Each batch of kernels is also run in one
 * other way: the one that is named, or each in turn. Any finding fails the test. Settings are read
 * once in a process, so each run of a batch has a process of its own. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generate.h"
#include "grammar.h"
#include "program/variant.h"
#include "support/opencl.h"
#include "support/scratch.h"

enum { BATCH = 8, BATCH_SECONDS = 300, OUTPUTS = 4, RECORD_BYTES = 48, WEARING_LAUNCHES = 5 };

static const struct way {
    const char *name;
    enum simd needs;
    const char *simd, *checks, *timeout, *options;
} ways[] =
    {
        {"auto", SIMD_SSE, "auto", "default", "off", ""},
        {"unchecked", SIMD_SSE, "auto", "none", "off", ""},
        {"sse", SIMD_SSE, "sse", "default", "off", ""},
        {"auto", SIMD_SSE, "auto", "default", "off", ""},
        {"polled", SIMD_SSE, "auto", "default", "1h", ""},
        {"scalar", SIMD_SSE, "off", "default", "off", ""},
        {"sse-unchecked", SIMD_SSE, "sse", "none", "off", ""},
        {"avx2", SIMD_AVX512, "avx2", "default", "off", ""},
        {"avx2-unchecked", SIMD_AVX512, "avx2", "none", "off", ""},
},
  reference = {"reference", SIMD_SSE, "off", "default", "off", "-cl-opt-disable"};

struct outcome {
    bool has_run;
    uint8_t outputs[OUTPUTS][OUTPUT_BYTES];
};

static const char *const output_names[OUTPUTS] = {"results", "scalars", "vectors", "counters"};

static void wear(cl_kernel kernel)
{
    for (size_t size = 1; size <= WEARING_LAUNCHES; size++)
        assert_cl(opencl_launch(kernel, 9 * size, 9 * size));
}

static void run_kernel(cl_kernel kernel, const struct plan *plan, const uint8_t *random_bytes,
                       struct outcome *outcome)
{
    cl_mem buffers[2 + OUTPUTS];
    for (cl_uint i = 0; i < COUNT(buffers); i++) {
        buffers[i] = opencl_buffer(random_bytes + i, i == 0   ? INPUT_BYTES
                                                     : i == 1 ? 256
                                                              : OUTPUT_BYTES);
        opencl_set_mem(kernel, i, buffers[i]);
    }
    assert_cl(clSetKernelArg(kernel, 6, MAX_GROUP_ITEMS * sizeof(cl_ulong), NULL));
    assert_cl(clSetKernelArg(kernel, 7, sizeof plan->argument, &plan->argument));
    assert_cl(clSetKernelArg(kernel, 8, RECORD_BYTES, random_bytes));
    if (plan->is_worn) {
        wear(kernel);
        for (size_t i = 2; i < COUNT(buffers); i++)
            assert_cl(clEnqueueWriteBuffer(cl.queue, buffers[i], CL_TRUE, 0, OUTPUT_BYTES,
                                           random_bytes + i, 0, NULL, NULL));
    }
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, plan->work_dim, plan->offset, plan->global,
                                     plan->local[0] ? plan->local : NULL, 0, NULL, NULL));
    for (size_t i = 0; i < COUNT(buffers); i++) {
        if (i >= 2)
            opencl_read(buffers[i], outcome->outputs[i - 2], OUTPUT_BYTES);
        assert_cl(clReleaseMemObject(buffers[i]));
    }
    outcome->has_run = true;
}

static void run_batch(const struct way *way, uint64_t seed, size_t count, struct outcome *outcomes)
{
    static uint64_t random_words[INPUT_BYTES / sizeof(uint64_t) + 1];
    for (uint64_t i = 0, state = 0; i < COUNT(random_words); i++)
        random_words[i] = next_random(&state);
    struct text source = {0};
    struct plan plans[BATCH];
    text_puts(&source, grammar_prelude);
    for (size_t i = 0; i < count; i++) {
        plans[i] = generate_kernel(seed + i, &source);
        plans[i].is_worn &= way != &reference;
    }
    char word[64];
    snprintf(word, sizeof word, "-w -cl-std=CL2.0 %s", way->options);
    opencl_set_up(NULL);
    cl_program program = opencl_program(text_string(&source), word);
    for (size_t i = 0; i < count; i++) {
        snprintf(word, sizeof word, "k%" PRIu64, seed + i);
        cl_kernel kernel = opencl_kernel_of(program, word);
        run_kernel(kernel, &plans[i], (const uint8_t *)random_words, &outcomes[i]);
        assert_cl(clReleaseKernel(kernel));
    }
    assert_cl(clReleaseProgram(program));
    opencl_tear_down(NULL);
    text_free(&source);
}

/* False if the process failed, or anything was reported. */
static bool run_apart(const struct way *way, uint64_t seed, size_t count, struct outcome *outcomes)
{
    for (size_t i = 0; i < count; i++)
        outcomes[i].has_run = false;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(BATCH_SECONDS);
        setenv("CMOCKA_TEST_ABORT", "1", 1); /* or a failed assertion would be silent */
        setenv("BELAY_SIMD", way->simd, 1);
        setenv("BELAY_CHECKS", way->checks, 1);
        setenv("BELAY_KERNEL_TIMEOUT", way->timeout, 1);
        setenv("BELAY_LOG", "findings", 1);
        run_batch(way, seed, count, outcomes);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    bool is_clean = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    FILE *findings = fopen("findings", "re");
    for (int c; findings && (c = fgetc(findings)) != EOF; is_clean = false)
        putchar(c);
    if (findings)
        fclose(findings);
    remove("findings");
    size_t done = 0;
    while (done < count && outcomes[done].has_run)
        done++;
    if (!is_clean)
        printf("%s: status %#x after %zu kernels from seed %" PRIu64 "\n", way->name,
               (unsigned)status, done, seed);
    return is_clean;
}

static bool is_same(const struct outcome *expected, const struct outcome *got, uint64_t seed,
                    const struct way *way)
{
    for (size_t i = 0; i < OUTPUTS; i++)
        for (size_t at = 0; at < OUTPUT_BYTES; at++)
            if (expected->outputs[i][at] != got->outputs[i][at]) {
                printf("%s: seed %" PRIu64 " differs at byte %zu of '%s'\n", way->name, seed, at,
                       output_names[i]);
                return false;
            }
    return true;
}

static const struct way *choose_way(const char *name, uint64_t batch)
{
    size_t count = 1;
    while (count < COUNT(ways) && ways[count].needs <= variant_resolve_simd(SIMD_AUTO))
        count++;
    for (size_t i = 0; name && i < COUNT(ways); i++)
        if (!strcmp(ways[i].name, name))
            return &ways[i];
    return name ? NULL : &ways[batch % count];
}

static int print_source(uint64_t seed, uint64_t count)
{
    struct text source = {0};
    for (uint64_t i = 0; i < count; i++)
        generate_kernel(seed + i, &source);
    printf("%s%s", grammar_prelude, text_string(&source));
    text_free(&source);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *name = argc > 3 ? argv[3] : NULL;
    uint64_t first = argc > 2 ? strtoull(argv[1], NULL, 0) : 0,
             total = argc > 2 ? strtoull(argv[2], NULL, 0) : 0, agreed = 0;
    if (name && !strcmp(name, "source"))
        return print_source(first, total);
    struct outcome *expected = mmap(NULL, sizeof *expected * 2 * BATCH, PROT_READ | PROT_WRITE,
                                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!total || !choose_way(name, 0) || expected == MAP_FAILED || scratch_enter(NULL)) {
        fputs("usage: random_kernels SEED COUNT [WAY|source]\n", stderr);
        return EXIT_FAILURE;
    }
    struct outcome *got = expected + BATCH;
    for (uint64_t seed = first; seed < first + total; seed += BATCH) {
        const struct way *way = choose_way(name, seed / BATCH);
        size_t count = MIN(BATCH, first + total - seed);
        if (run_apart(&reference, seed, count, expected) && run_apart(way, seed, count, got))
            for (size_t i = 0; i < count; i++)
                agreed += is_same(&expected[i], &got[i], seed + i, way);
    }
    printf("%" PRIu64 " of %" PRIu64 " kernels agree\n", agreed, total);
    return scratch_leave(NULL) || agreed != total;
}
