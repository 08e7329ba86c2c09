// One thread moves a mapping with mremap. Before that call has returned, another maps the pages that it has vacated,
// and reads a buffer into them. A userfaultfd holds the call up; without one, the threads simply run in turn.
// expect: none
#include "case.h"
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COUNT = 4096,
       BYTES = COUNT * sizeof(int) };

static char *pages;

static void *map_pages(void *place, size_t bytes, int flags)
{
    void *mapped = mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    EXPECT(mapped != MAP_FAILED);
    return mapped;
}

static void *move_first_half(void *unused)
{
    (void)unused;
    return mremap(pages, BYTES, BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, pages + BYTES);
}

// A descriptor that becomes readable once the pages have moved, or -1.
static int hear_of_move(void)
{
    int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY);
    struct uffdio_api api = {.api = UFFD_API, .features = UFFD_FEATURE_EVENT_REMAP};
    struct uffdio_register range = {{(uintptr_t)pages, BYTES}, .mode = UFFDIO_REGISTER_MODE_MISSING};
    return fd >= 0 && !ioctl(fd, UFFDIO_API, &api) && !ioctl(fd, UFFDIO_REGISTER, &range) ? fd : -1;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = iota_buffer(COUNT);
    cl_event gate = stall_queue();
    pages = map_pages(NULL, (size_t)2 * BYTES, 0);
    struct pollfd move = {.fd = hear_of_move(), .events = POLLIN};
    pthread_t mover;
    EXPECT(pthread_create(&mover, NULL, move_first_half, NULL) == 0);
    EXPECT(move.fd >= 0 ? poll(&move, 1, -1) == 1 : pthread_join(mover, NULL) == 0);
    int *result = map_pages(pages, BYTES, MAP_FIXED_NOREPLACE);
    CL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, result, 0, NULL, NULL));
    struct uffd_msg message;
    EXPECT(move.fd < 0 || (read(move.fd, &message, sizeof message) > 0 && pthread_join(mover, NULL) == 0));
    resume_queue(gate);
    EXPECT(result[COUNT - 1] == COUNT - 1);
    return end();
}
