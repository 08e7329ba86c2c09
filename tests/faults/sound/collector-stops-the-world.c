// A collector stops another thread with a signal, wherever it is, and maps and unmaps memory before it lets it go on.
// expect: none
// sanitizer: no
#include "case.h"
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

static sem_t stopped, resumed;
static atomic_bool is_over;

static void stop(int number)
{
    (void)number;
    sem_post(&stopped);
    while (sem_wait(&resumed)) continue;
}

static void *map_page(void)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *work(void *unused)
{
    while (!is_over) munmap(map_page(), 4096);
    return unused;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = iota_buffer(64);
    for (int i = 0; i < 2000; i++) map_page();
    sem_init(&stopped, 0, 0);
    sem_init(&resumed, 0, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop}, NULL);
    pthread_t worker;
    EXPECT(!pthread_create(&worker, NULL, work, NULL));
    for (int i = 0; i < 200; i++) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        pthread_kill(worker, SIGUSR1);
        sem_wait(&stopped);
        EXPECT(munmap(map_page(), 4096) == 0);
        sem_post(&resumed);
    }
    is_over = true;
    pthread_join(worker, NULL);
    EXPECT(read_int(buffer, 63) == 63);
    return end();
}
