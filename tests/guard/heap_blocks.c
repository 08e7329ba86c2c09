/* The allocation hooks, against a list of what was allocated. Runs under `belay run`. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "guard/hooks.h"
#include "support/check.h"

enum { SLOTS = 128, STEPS = 20000 };

static const struct host_hooks *hooks;

struct slot {
    unsigned char *block;
    size_t size_bytes;
};

static bool is_found_from(const struct slot *slot, size_t offset, bool is_thorough)
{
    struct host_block found;
    return hooks->find_block((uintptr_t)slot->block + offset, is_thorough, &found) &&
           !found.is_freed && found.start == (uintptr_t)slot->block &&
           found.size_bytes == slot->size_bytes;
}

static void refill(struct slot *slot, uint64_t *seed)
{
    uint64_t way = next_random(seed) % 4,
             bits = next_random(seed) % (next_random(seed) % 64 ? 14 : 23);
    slot->size_bytes = 16 + next_random(seed) % ((size_t)2 << bits);
    if (way == 0) {
        slot->block =
            realloc(slot->block, slot->size_bytes); // NOLINT(bugprone-suspicious-realloc-usage)
        return;
    }
    free(slot->block);
    slot->block = way == 1   ? malloc(slot->size_bytes)
                  : way == 2 ? calloc(slot->size_bytes, 1)
                             : memalign(256, slot->size_bytes);
}

/* Returns NULL if all went well. */
static void *churn(void *first_seed)
{
    struct slot slots[SLOTS] = {0};
    uint64_t seed = (uintptr_t)first_seed;
    bool is_right = true;
    for (int step = 0; step < STEPS && is_right; step++) {
        struct slot *slot = &slots[next_random(&seed) % SLOTS];
        is_right =
            !slot->block || (is_found_from(slot, 0, false) &&
                             is_found_from(slot, next_random(&seed) % slot->size_bytes, false) &&
                             is_found_from(slot, slot->size_bytes - 1, true) &&
                             malloc_usable_size(slot->block) == slot->size_bytes);
        refill(slot, &seed);
    }
    for (size_t i = 0; i < SLOTS; i++)
        free(slots[i].block);
    return is_right ? NULL : first_seed;
}

static void any_byte_of_a_block_finds_it_on_two_threads(void **state)
{
    (void)state;
    pthread_t thread;
    void *failure;
    assert_int_equal(pthread_create(&thread, NULL, churn, (void *)1), 0);
    assert_null(churn((void *)2));
    pthread_join(thread, &failure);
    assert_null(failure);
}

static void a_huge_block_is_found_from_its_far_end(void **state)
{
    (void)state;
    struct slot slot = {malloc(300 << 20), 300 << 20};
    assert_true(is_found_from(&slot, slot.size_bytes - 1, false));
    free(slot.block);
}

static void a_reused_block_is_zeroed_by_calloc(void **state)
{
    (void)state;
    static const char zeros[100];
    char *volatile dirty = malloc(sizeof zeros);
    ((volatile char *)dirty)[50] = 1;
    free(dirty);
    char *volatile clean = calloc(1, sizeof zeros);
    assert_memory_equal(clean, zeros, sizeof zeros);
    free(clean);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_byte_of_a_block_finds_it_on_two_threads),
        cmocka_unit_test(a_huge_block_is_found_from_its_far_end),
        cmocka_unit_test(a_reused_block_is_zeroed_by_calloc),
    };
    hooks = dlsym(RTLD_DEFAULT, HOST_HOOKS_SYMBOL);
    return hooks ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
