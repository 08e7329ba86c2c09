/* The allocation hooks, against a list of what was allocated. Runs under `belay run`. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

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

static bool is_confirmed(const struct slot *slot)
{
    size_t usable_bytes;
    struct host_block block = {(uintptr_t)slot->block, slot->size_bytes, NULL, false};
    return hooks->confirm_size(&block, &usable_bytes) != BLOCK_STALE &&
           usable_bytes >= slot->size_bytes;
}

static void refill(struct slot *slot, uint64_t *seed)
{
    uint64_t way = next_random(seed) % 4,
             bits = next_random(seed) % (next_random(seed) % 64 ? 14 : 23);
    slot->size_bytes = 17 + next_random(seed) % ((size_t)2 << bits);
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
                             is_found_from(slot, slot->size_bytes - 1, true) && is_confirmed(slot));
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

static void a_block_whose_slack_is_asked_for_has_it(void **state)
{
    (void)state;
    static const size_t sizes[] = {17, 57, 100, 4090, 5000, (1 << 20) - 1};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct slot slot = {malloc(sizes[i]), 0};
        slot.size_bytes = malloc_usable_size(slot.block);
        assert_true(slot.size_bytes >= sizes[i] && is_found_from(&slot, slot.size_bytes - 1, true));
        free(slot.block);
    }
}

/* Frees enough blocks of each size to fill the thread's cache, and reach the bins and the top.
 * Returns NULL if the allocator confirms each when it is free, and none while it is in use. */
static void *free_and_ask(void *failure)
{
    static const size_t sizes[] = {24, 100, 600, 1200, 20000};
    bool is_right = true;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct host_block blocks[20];
        for (size_t k = 0; k < 20; k++)
            blocks[k] = (struct host_block){(uintptr_t)malloc(sizes[i]), sizes[i], NULL, true};
        for (size_t k = 0; k < 20; k++) {
            const struct host_block *block = &blocks[k * 7 % 20];
            is_right &= !hooks->confirm_freed(block, block->start);
            free((void *)block->start);
            is_right &= hooks->confirm_freed(block, block->start + sizes[i] / 2) ||
                        msync((void *)((block->start + sizes[i] / 2) & ~4095UL), 1, MS_ASYNC);
        }
    }
    return is_right ? NULL : failure;
}

static void glibc_confirms_what_is_free_in_any_arena(void **state)
{
    if (dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size"))
        skip();
    pthread_t thread;
    void *failure;
    assert_null(free_and_ask((void *)state));
    assert_int_equal(pthread_create(&thread, NULL, free_and_ask, (void *)state), 0);
    pthread_join(thread, &failure);
    assert_null(failure);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_byte_of_a_block_finds_it_on_two_threads),
        cmocka_unit_test(a_huge_block_is_found_from_its_far_end),
        cmocka_unit_test(a_block_whose_slack_is_asked_for_has_it),
        cmocka_unit_test(glibc_confirms_what_is_free_in_any_arena),
    };
    hooks = dlsym(RTLD_DEFAULT, HOST_HOOKS_SYMBOL);
    return hooks ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
