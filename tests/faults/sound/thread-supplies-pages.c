// An upload's source is filled on demand by a thread, through a userfaultfd of the kind that needs no privilege.
// expect: none
// sanitizer: no
#include "case.h"
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int faults;

static void *supply_page(void *page)
{
    static _Alignas(4096) int content[1024] = {[1023] = 7};
    struct uffd_msg message;
    EXPECT(read(faults, &message, sizeof message) == sizeof message);
    EXPECT(!ioctl(faults, UFFDIO_COPY, &(struct uffdio_copy){(uintptr_t)page, (uintptr_t)content, .len = 4096}));
    return NULL;
}

int main(void)
{
    faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    if (faults < 0) return 77;
    begin_correct();
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(!ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}));
    EXPECT(!ioctl(faults, UFFDIO_REGISTER,
                  &(struct uffdio_register){{(uintptr_t)page, 4096}, .mode = UFFDIO_REGISTER_MODE_MISSING}));
    pthread_t supplier;
    EXPECT(!pthread_create(&supplier, NULL, supply_page, page));
    cl_mem buffer = zero_buffer(1024);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4096, page, 0, NULL, NULL));
    EXPECT(read_int(buffer, 1023) == 7);
    pthread_join(supplier, NULL);
    return end();
}
