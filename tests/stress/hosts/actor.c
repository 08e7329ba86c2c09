/* One thread of a program: its random numbers, and the moves that it chooses from. */
#include "host.h"
#include "support/check.h"

_Thread_local struct actor *actor;

size_t below(size_t bound)
{
    return next_random(&actor->random) % bound;
}

bool one_in(size_t odds)
{
    return below(odds) == 0;
}

bool has_habit(const char *topic, size_t way)
{
    uint64_t state = program.habits + way;
    while (*topic)
        state = next_random(&state) + (uint8_t)*topic++;
    return next_random(&state) % 4 == 0;
}

size_t choose_habit(const char *topic, size_t count)
{
    size_t way = below(count);
    while (way && !has_habit(topic, way))
        way = below(count);
    return way;
}

void randomise(uint8_t *bytes, size_t size_bytes)
{
    uint64_t word = 0;
    for (size_t i = 0; i < size_bytes; i++, word >>= 8) {
        word = i % sizeof word ? word : next_random(&actor->random);
        bytes[i] = (uint8_t)word;
    }
}

static void discard_any(void)
{
    struct view *view = view_pick(HOST | BUFFER | IMAGE | SVM | MAPPING);
    if (view)
        view_discard(view);
}

static void close_any_map(void)
{
    struct view *mapping = view_pick(MAPPING);
    if (mapping)
        map_close(mapping);
}

static const struct move {
    void (*make)(void);
    size_t weight;
} moves[] = {
    {view_create, 1200},  {view_create_part, 300},
    {discard_any, 800},   {view_visit, 500},
    {view_query, 200},    {transfer, 3500},
    {fill, 400},          {migrate, 100},
    {map_open, 800},      {close_any_map, 400},
    {launch, 1200},       {commands_await_any, 300},
    {gates_let_go, 150},  {commands_add_marker, 300},
    {queue_replace, 80},  {play_with_locals, 100},
    {blocks_churn, 1},    {commands_add_thousands, 2},
    {launch_native, 200},
};

void actor_make_moves(size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < COUNT(moves); i++)
        total += moves[i].weight;
    while (count--) {
        const struct move *move = moves;
        for (size_t dice = below(total); dice >= move->weight; move++)
            dice -= move->weight;
        if (!has_habit("avoid", (size_t)(move - moves)))
            move->make();
    }
}

void *actor_run(void *seed)
{
    actor = calloc(1, sizeof *actor);
    if (!actor)
        abort();
    actor->random = *(const uint64_t *)seed;
    for (size_t i = 0; i < QUEUES; i++)
        actor->queues[i] = i < SHARED_QUEUES ? program.queues[i] : queue_create();
    for (size_t i = 0; i < VIEWS / 3; i++)
        view_create();
    actor_make_moves(20 + below(180));

    for (struct view *view; (view = view_pick(HOST | BUFFER | IMAGE | SVM | MAPPING));)
        view_discard(view);
    while (actor->pending)
        commands_await_any();
    for (size_t i = SHARED_QUEUES; i < QUEUES; i++) {
        CL(clFinish(actor->queues[i].handle));
        CL(clReleaseCommandQueue(actor->queues[i].handle));
    }
    for (size_t i = 0; i < actor->model_count; i++)
        free(actor->models[i]);
    free((void *)actor->models);
    free(actor);
    return NULL;
}
