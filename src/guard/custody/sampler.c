#include "guard/custody/sampler.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/fd.h"
#include "base/macros.h"
#include "guard/probe.h"

/* A program takes many page faults that are of no interest, and a full ring loses the newest. */
enum { MOST_THREADS = 8, POINT_RING_PAGES = 4, FAULT_RING_PAGES = 128 };

struct perf_source {
    int fd;
    uint64_t id;                       /* 0 while it is not open */
    struct perf_event_mmap_page *ring; /* NULL if it writes to another's */
};

struct sampled_thread {
    pid_t id; /* 0 while the place is vacant */
    bool is_in_call;
    struct sampler_aim aim; /* as the kernel has it */
    struct perf_source points[PROCESSOR_WATCHPOINTS], faults;
    bool is_loaded[PROCESSOR_WATCHPOINTS]; /* it has a shot left */
    bool has_been_refused;
};

/* What follows a sample's header, up to the bytes of the stack and the count of the valid ones. */
struct sample_head {
    uint64_t address, abi;
    struct sampled_registers registers;
    uint64_t stack_bytes;
};

static struct sampled_thread threads[MOST_THREADS];
static _Thread_local struct sampled_thread *own;
static struct sampler_aim wanted;
static int refusal;

static struct perf_event_attr describe_event(const struct watchpoint *point)
{
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = point ? PERF_TYPE_BREAKPOINT : PERF_TYPE_SOFTWARE,
                                    .config = point ? 0 : PERF_COUNT_SW_PAGE_FAULTS,
                                    .sample_period = 1,
                                    .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER |
                                                   PERF_SAMPLE_STACK_USER,
                                    .sample_regs_user = PROCESSOR_SAMPLED_REGISTERS,
                                    .sample_stack_user = STACK_COPY_BYTES,
                                    .disabled = true,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    if (point) {
        event.bp_type = point->is_for_writes_only ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW;
        event.bp_addr = point->address;
        event.bp_len = point->size_bytes;
    }
    return event;
}

/* The program may have closed the descriptor, and have a file of its own under that number. */
static bool is_lost(const struct perf_source *source)
{
    uint64_t id = 0;
    return source->id && (ioctl(source->fd, PERF_EVENT_IOC_ID, &id) || id != source->id);
}

static void close_source(struct perf_source *source)
{
    CANCEL_DEFER_IN_SCOPE();
    if (source->ring)
        syscall(SYS_munmap, source->ring, PAGE_BYTES + source->ring->data_size);
    if (source->id && !is_lost(source))
        close(source->fd);
    *source = (struct perf_source){0};
}

static bool map_ring(struct perf_source *source, size_t pages)
{
    void *ring = (void *)syscall(SYS_mmap, NULL, (1 + pages) * PAGE_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_SHARED, source->fd, 0);
    source->ring = ring == MAP_FAILED ? NULL : ring;
    return source->ring;
}

/* For a watchpoint or, with NULL, for page faults. Watchpoints share the ring of the first. */
static bool open_source(struct sampled_thread *thread, struct perf_source *source,
                        const struct watchpoint *point)
{
    if (thread->has_been_refused)
        return false;
    CANCEL_DEFER_IN_SCOPE();
    struct perf_event_attr event = describe_event(point);
    source->fd = fd_above_streams(
        (int)syscall(SYS_perf_event_open, &event, thread->id, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (source->fd >= 0 && !ioctl(source->fd, PERF_EVENT_IOC_ID, &source->id) &&
        (point && source != thread->points
             ? !ioctl(source->fd, PERF_EVENT_IOC_SET_OUTPUT, thread->points[0].fd)
             : map_ring(source, point ? POINT_RING_PAGES : FAULT_RING_PAGES)))
        return true;
    if (errno != ESRCH)
        refusal = errno;
    thread->has_been_refused = true;
    close_source(source);
    return false;
}

/* It switches itself off after one hit, so that a loop or a kernel pays for only one. Some versions
 * of Linux then also leave it stopped, until its period is set while its thread is running. */
static bool load_point(const struct perf_source *source)
{
    return !ioctl(source->fd, PERF_EVENT_IOC_REFRESH, 1) &&
           !ioctl(source->fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){1});
}

/* False if the event did not take an order. */
static bool aim_point(struct sampled_thread *thread, size_t index)
{
    const struct watchpoint *point = &wanted.points[index];
    struct watchpoint *present = &thread->aim.points[index];
    struct perf_source *source = &thread->points[index];
    if (!point->size_bytes) {
        bool is_off = !present->size_bytes || !ioctl(source->fd, PERF_EVENT_IOC_DISABLE, 0);
        *present = *point;
        return is_off;
    }
    bool is_same = present->address == point->address && present->size_bytes == point->size_bytes &&
                   present->is_for_writes_only == point->is_for_writes_only;
    bool is_new = !source->id, is_loaded = thread->is_loaded[index];
    if (is_new && !open_source(thread, source, point))
        return false;
    if (!is_same && !is_new) {
        struct perf_event_attr event = describe_event(point);
        event.disabled = !is_loaded;
        if (ioctl(source->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &event))
            return false;
    }
    *present = *point;
    if (is_loaded || !(is_new || thread == own))
        return true;
    return thread->is_loaded[index] = load_point(source);
}

static bool aim_sources(struct sampled_thread *thread)
{
    bool is_aimed = true;
    if (wanted.wants_page_faults != thread->aim.wants_page_faults &&
        (thread->faults.id || open_source(thread, &thread->faults, NULL))) {
        thread->aim.wants_page_faults = wanted.wants_page_faults;
        is_aimed =
            !ioctl(thread->faults.fd,
                   wanted.wants_page_faults ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
    for (size_t i = 0; i < PROCESSOR_WATCHPOINTS; i++)
        is_aimed &= aim_point(thread, i);
    return is_aimed;
}

static bool has_lost_source(const struct sampled_thread *thread)
{
    bool has_lost = is_lost(&thread->faults);
    for (size_t i = 0; i < PROCESSOR_WATCHPOINTS; i++)
        has_lost = has_lost || is_lost(&thread->points[i]);
    return has_lost;
}

static void vacate(struct sampled_thread *thread)
{
    close_source(&thread->faults);
    for (size_t i = 0; i < PROCESSOR_WATCHPOINTS; i++)
        close_source(&thread->points[i]);
    *thread = (struct sampled_thread){0};
}

static void aim_thread(struct sampled_thread *thread)
{
    int earlier_refusal = refusal;
    if (aim_sources(thread) || !has_lost_source(thread))
        return;
    struct sampled_thread fresh = {.id = thread->id, .is_in_call = thread->is_in_call};
    vacate(thread);
    *thread = fresh;
    refusal = earlier_refusal;
    aim_sources(thread);
}

void sampler_aim(const struct sampler_aim *aim)
{
    wanted = *aim;
    for (struct sampled_thread *thread = threads; thread < threads + MOST_THREADS; thread++)
        if (thread->id && !thread->is_in_call)
            aim_thread(thread);
}

static void read_ring(const struct perf_event_mmap_page *ring, uint64_t place, void *out,
                      size_t size_bytes)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t offset = place % ring->data_size, first = MIN(size_bytes, ring->data_size - offset);
    memcpy(out, data + offset, first);
    memcpy((char *)out + first, data, size_bytes - first);
}

static void read_sample(struct sampled_thread *thread, const struct perf_source *source,
                        uint64_t place, void (*hear)(const struct sample *sample))
{
    static struct sample sample; /* too large for a small stack */
    struct sample_head head;
    read_ring(source->ring, place, &head, sizeof head);
    bool is_fault = source == &thread->faults;
    sample.is_write = false;
    for (size_t i = 0; !is_fault && i < PROCESSOR_WATCHPOINTS; i++)
        if (thread->aim.points[i].address == head.address) {
            thread->is_loaded[i] = false;
            sample.is_write = thread->aim.points[i].is_for_writes_only;
        }
    if (thread->is_in_call || head.abi != PERF_SAMPLE_REGS_ABI_64 ||
        head.stack_bytes != STACK_COPY_BYTES)
        return;
    uint64_t valid_bytes;
    sample.address = head.address;
    sample.stack.registers = head.registers;
    sample.stack.registers.program_counter += is_fault || !PROCESSOR_WATCHPOINTS_TRAP_AFTER;
    read_ring(source->ring, place + sizeof head, sample.stack.bytes, STACK_COPY_BYTES);
    read_ring(source->ring, place + sizeof head + STACK_COPY_BYTES, &valid_bytes,
              sizeof valid_bytes);
    sample.stack.size_bytes = MIN(valid_bytes, STACK_COPY_BYTES);
    hear(&sample);
}

static void drain(struct sampled_thread *thread, void (*hear)(const struct sample *sample))
{
    const struct perf_source *sources[] = {&thread->faults, thread->points};
    for (size_t i = 0; i < COUNT(sources); i++) {
        struct perf_event_mmap_page *ring = sources[i]->ring;
        if (!ring)
            continue;
        uint64_t end = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
        struct perf_event_header header;
        for (uint64_t place = ring->data_tail; place < end; place += header.size) {
            read_ring(ring, place, &header, sizeof header);
            if (header.type == PERF_RECORD_SAMPLE)
                read_sample(thread, sources[i], place + sizeof header, hear);
        }
        __atomic_store_n(&ring->data_tail, end, __ATOMIC_RELEASE);
    }
}

void sampler_take(void (*hear)(const struct sample *sample))
{
    for (struct sampled_thread *thread = threads; thread < threads + MOST_THREADS; thread++)
        if (thread->id)
            drain(thread, hear);
}

static struct sampled_thread *take_place(void)
{
    for (struct sampled_thread *thread = threads; thread < threads + MOST_THREADS; thread++)
        if (!thread->id || tgkill(getpid(), thread->id, 0)) {
            vacate(thread);
            *thread = (struct sampled_thread){.id = gettid(), .is_in_call = true};
            return thread;
        }
    return NULL;
}

void sampler_enter_call(void)
{
    if (own)
        own->is_in_call = true;
}

void sampler_leave_call(void)
{
    if (!own && (wanted.points[0].size_bytes || wanted.wants_page_faults))
        own = take_place();
    if (!own)
        return;
    own->is_in_call = true;
    drain(own, NULL);
    aim_thread(own);
    own->is_in_call = false;
}

int sampler_find_refusal(void)
{
    return refusal;
}

/* The rings are not inherited, and the events still belong to the parent's threads. */
void sampler_forget(void)
{
    for (struct sampled_thread *thread = threads; thread < threads + MOST_THREADS; thread++) {
        thread->faults.ring = thread->points[0].ring = NULL;
        vacate(thread);
    }
    own = NULL;
    wanted = (struct sampler_aim){0};
}
