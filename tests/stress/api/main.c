/* Random calls from several threads, with handles that are live, stale, mistyped or garbage, and
 * with wild sizes and offsets. Nothing may crash, hang or leak, and no call of the API table may be
 * left out.
 *
 *     random_api bare|guarded [MOVES [SEED]]
 *
 * `bare` calls the runtime that is linked in, where every refusal must have a reason. `guarded`
 * calls the driver that the loader finds, and so its guard, with wild host pointers too. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api.h"
#include "support/check.h"

enum { THREADS = 4, EXTRA_ROUNDS = 100, EXTRA_MOVES = 5000 };

static unsigned long move_count = 200000, first_seed = 1;

static const struct move {
    void (*make)(void);
    size_t weight;
    bool is_late; /* kept for the second half, since it turns some of the guard's checks off */
} moves[] = {
    {make_context, .weight = 30},
    {make_queue, .weight = 30},
    {make_buffer, .weight = 80},
    {make_image, .weight = 50},
    {make_other, .weight = 50},
    {retain_any, .weight = 30},
    {release_any, .weight = 30},
    {make_program, .weight = 2},
    {build, .weight = 1},
    {make_kernel, .weight = 60},
    {launch, .weight = 120},
    {query_object, .weight = 150},
    {query_other, .weight = 30},
    {move_bytes, .weight = 150},
    {move_rectangles, .weight = 70},
    {move_pixels, .weight = 120},
    {use_svm, .weight = 70},
    {map, .weight = 60},
    {gate, .weight = 50},
    {await, .weight = 100},
    {ask_for_absent, .weight = 3},
    {escape_the_guard, .weight = 20, .is_late = true},
};

struct player {
    pthread_t thread;
    uint64_t seed;
    unsigned long move_count;
    bool is_late;
};

static void *play(void *argument)
{
    const struct player *player = argument;
    seed = player->seed;
    size_t total = 0;
    for (size_t i = 0; i < COUNT(moves); i++)
        total += moves[i].weight;
    for (unsigned long i = 0; i < player->move_count; i++) {
        const struct move *move = moves;
        for (size_t dice = below(total); dice >= move->weight; move++)
            dice -= move->weight;
        links =
            (struct links){below(2) ? 0 : (cl_uint)below(3), {pick(EVENTS), pick(EVENTS)}, NULL};
        if (player->is_late || !move->is_late)
            move->make();
        shelve(EVENTS, links.out);
    }
    return NULL;
}

static void play_round(unsigned long count, bool is_late)
{
    struct player players[THREADS];
    for (struct player *player = players; player < players + THREADS; player++) {
        *player = (struct player){0, next_random(&seed), count / THREADS, is_late};
        assert_int_equal(pthread_create(&player->thread, NULL, play, player), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(players[i].thread, NULL);
}

static void random_calls_do_no_harm(void **state)
{
    (void)state;
    seed = first_seed;
    calls_open();
    arguments_set_up();
    play_round(move_count / 2, false);
    play_round(move_count / 2, true);
    /* Which calls succeed depends on how the threads take turns. */
    for (int i = 0; i < EXTRA_ROUNDS && calls_find_untried(); i++)
        play_round(EXTRA_MOVES, true);
    arguments_tear_down();
    calls_print_total();
    if (calls_find_untried())
        fail_msg("%s has not both succeeded and been refused", calls_find_untried());
    if (calls_find_unexplained())
        fail_msg("%s was refused without a reason", calls_find_unexplained());
    /* Anything leaked, or stuck in a queue, would hold its context. */
    for (int tries = 0; live_contexts && tries < 20000; tries++)
        usleep(1000);
    assert_int_equal(live_contexts, 0);
}

int main(int argc, char **argv)
{
    is_guarded = argc > 1 && !strcmp(argv[1], "guarded");
    move_count = argc > 2 ? strtoul(argv[2], NULL, 10) : move_count;
    first_seed = argc > 3 ? strtoul(argv[3], NULL, 10) : first_seed;
    setenv("BELAY_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
