/* Local variables as host memory: of the actor's own frames, of a suspended coroutine, and of
 * another thread. The actor plays on while the variable is alive. */
#include <pthread.h>
#include <ucontext.h>

#include "host.h"

enum { LOCAL_BYTES = 512, STACK_BYTES = 256 << 10, MAX_DEPTH = 2 };

static __attribute__((noinline)) void play_with(uint8_t *bytes, size_t size_bytes)
{
    struct view *view = view_adopt((struct block){.bytes = bytes}, size_bytes);
    if (!view)
        return;
    unsigned object = view->object;
    actor_make_moves(5 + below(20));
    if (view->kind && view->object == object)
        view_discard(view);
}

static __attribute__((noinline)) void with_array(void)
{
    uint8_t array[LOCAL_BYTES];
    play_with(array, sizeof array);
}

static __attribute__((noinline)) void with_arrays_in_turn(void)
{
    {
        uint8_t small[32];
        play_with(small, sizeof small);
    }
    {
        uint8_t large[LOCAL_BYTES];
        play_with(large, sizeof large);
    }
}

static __attribute__((noinline)) void with_variable_length(void)
{
    uint8_t array[16 + 4 * below(LOCAL_BYTES)];
    play_with(array, sizeof array);
}

static void with_thread_local(void)
{
    static _Thread_local uint8_t arrays[MAX_DEPTH][LOCAL_BYTES];
    play_with(arrays[actor->depth - 1], LOCAL_BYTES);
}

struct loan {
    uint8_t *bytes;
    sem_t lent, returned;
};

static void *lend(void *argument)
{
    struct loan *loan = argument;
    uint8_t array[LOCAL_BYTES];
    loan->bytes = array;
    sem_post(&loan->lent);
    await_post(&loan->returned);
    loan->bytes = NULL;
    return NULL;
}

static void with_other_thread(void)
{
    struct loan loan;
    sem_init(&loan.lent, 0, 0);
    sem_init(&loan.returned, 0, 0);
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, lend, &loan));
    await_post(&loan.lent);
    play_with(loan.bytes, LOCAL_BYTES);
    sem_post(&loan.returned);
    pthread_join(thread, NULL);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* they lose track of stacks   \
                                                                     */
#define HAS_COROUTINES
static _Thread_local struct coroutines {
    ucontext_t home, lender, player;
    uint8_t *bytes;
} *current;

static void lend_and_yield(void)
{
    struct coroutines *own = current;
    uint8_t array[LOCAL_BYTES];
    own->bytes = array;
    swapcontext(&own->lender, &own->player);
    own->bytes = NULL;
}

static void play_with_loan(void)
{
    play_with(current->bytes, LOCAL_BYTES);
}

static void prepare(ucontext_t *coroutine, void (*run)(void), void *stack, ucontext_t *next)
{
    getcontext(coroutine);
    coroutine->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    coroutine->uc_link = next;
    makecontext(coroutine, run, 0);
}

static __attribute__((noinline)) void with_coroutines(void)
{
    uint8_t local[2 * STACK_BYTES];
    uint8_t *heap = malloc(sizeof local), *stacks = heap && one_in(2) ? heap : local;
    size_t lender = below(2);
    struct coroutines own;
    current = &own;
    prepare(&own.lender, lend_and_yield, stacks + lender * STACK_BYTES, &own.home);
    prepare(&own.player, play_with_loan, stacks + (1 - lender) * STACK_BYTES, &own.lender);
    swapcontext(&own.home, &own.lender);
    current = NULL;
    free(heap);
}
#endif

void play_with_locals(void)
{
    static void (*const ways[])(void) = {
        with_array,        with_arrays_in_turn, with_variable_length,
        with_thread_local, with_other_thread,
#ifdef HAS_COROUTINES
        with_coroutines, /* last: its stacks would not fit on those of another */
#endif
    };
    if (actor->depth == MAX_DEPTH)
        return;
    size_t way = choose_habit("stack", COUNT(ways) - actor->depth);
    actor->depth++;
    ways[way]();
    actor->depth--;
}
