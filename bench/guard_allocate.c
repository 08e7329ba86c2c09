/* A program that does little but allocate and free, on two threads. guard.py runs it with and
 * without the allocation hooks. Prints the nanoseconds that a free and a malloc take together, on
 * the slower thread: the best of many short rounds. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/macros.h"

enum { ROUNDS = 500, REPEATS = 4096, MOST_LIVE = 16384 };

/* Each step replaces a random one of `live` blocks, or `batch` of them in a row. */
static const struct pattern {
    const char *name;
    unsigned live, batch, least_bytes, size_mask;
} patterns[] = {
    {"one block of 64 bytes", 1, 1, 64, 0},
    {"256 live blocks of up to 512 bytes", 256, 1, 1, 511},
    {"16384 live blocks of up to 4 KiB", MOST_LIVE, 1, 1, 4095},
    {"1024 blocks of 48 bytes at a time", 1024, 1024, 48, 0},
    {"64 live blocks of up to 64 KiB", 64, 1, 1, 65535},
};

struct job {
    const struct pattern *pattern;
    uint64_t best_ns;
    char *volatile blocks[MOST_LIVE];
};

static uint32_t run_round(struct job *job, uint32_t random)
{
    const struct pattern *pattern = job->pattern;
    for (unsigned done = 0; done < REPEATS; done += pattern->batch) {
        random = random * 1664525 + 1013904223;
        char *volatile *blocks = job->blocks + (random >> 18 & (pattern->live - pattern->batch));
        for (unsigned i = 0; i < pattern->batch; i++)
            free(blocks[i]);
        for (unsigned i = 0; i < pattern->batch; i++) {
            char *block = malloc(pattern->least_bytes + (random >> 4 & pattern->size_mask));
            if (!block)
                abort();
            *block = 1;
            blocks[i] = block;
        }
    }
    return random;
}

static void *churn(void *data)
{
    struct job *job = data;
    uint32_t random = 1;
    job->best_ns = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = clock_now_ns();
        random = run_round(job, random);
        uint64_t taken_ns = clock_now_ns() - start_ns;
        job->best_ns = MIN(job->best_ns, taken_ns);
    }
    for (size_t i = 0; i < MOST_LIVE; i++) {
        free(job->blocks[i]);
        job->blocks[i] = NULL;
    }
    return NULL;
}

int main(void)
{
    static struct job jobs[2];
    for (const struct pattern *pattern = patterns; pattern < patterns + COUNT(patterns);
         pattern++) {
        pthread_t other;
        jobs[0].pattern = jobs[1].pattern = pattern;
        if (pthread_create(&other, NULL, churn, &jobs[1]))
            return EXIT_FAILURE;
        churn(&jobs[0]);
        pthread_join(other, NULL);
        printf("%s: %.1f\n", pattern->name,
               (double)MAX(jobs[0].best_ns, jobs[1].best_ns) / (double)REPEATS);
    }
    return EXIT_SUCCESS;
}
