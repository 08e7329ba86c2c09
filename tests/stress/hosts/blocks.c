/* Memory of the host, got in each of the ways that programs get it. Every block is aligned to 16
 * bytes, and any thread may release it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "host.h"

enum {
    PAGE_BYTES = 4096,
    ALIGNMENT_BYTES = 16,
    READ_WRITE = PROT_READ | PROT_WRITE,
    ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS,
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* ---- The heap ---- */

static void release_heap(const struct block *block)
{
    free(block->base);
}

static struct block on_heap(void *base, size_t offset)
{
    if (!base)
        abort();
    return (struct block){(uint8_t *)base + offset, base, 0, release_heap};
}

static struct block from_malloc(size_t size)
{
    return on_heap(one_in(2) ? malloc(size) : calloc(size / 4, 4), 0);
}

static struct block from_aligned(size_t size)
{
    size_t alignment = (size_t)ALIGNMENT_BYTES << below(10);
    void *base = NULL;
    if (one_in(2))
        return on_heap(aligned_alloc(alignment, round_up(size, alignment)), 0);
    REQUIRE(!posix_memalign(&base, alignment, size));
    return on_heap(base, 0);
}

static struct block from_realloc(size_t size)
{
    return on_heap(realloc(on_heap(malloc(1 + below(2 * size)), 0).base, size), 0);
}

static struct block behind_header(size_t size)
{
    size_t header = ALIGNMENT_BYTES * (1 + below(8));
    return on_heap(malloc(header + size), header);
}

/* ---- Mappings ---- */

static void *map(void *address, size_t size, int protection, int flags)
{
    void *base = mmap(address, size, protection, flags, -1, 0);
    REQUIRE(base != MAP_FAILED);
    return base;
}

static void release_mapping(const struct block *block)
{
    REQUIRE(!munmap(block->base, block->base_bytes));
}

static void release_mapping_unseen(const struct block *block)
{
    REQUIRE(!syscall(SYS_munmap, block->base, block->base_bytes));
}

/* The block lies across the middle of the mapping. */
static struct block in_mapping(void *base, size_t base_bytes, size_t size)
{
    size_t offset = (base_bytes - size) / 2 / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    return (struct block){(uint8_t *)base + offset, base, base_bytes, release_mapping};
}

static struct block from_mmap(size_t size)
{
    size_t bytes = round_up(size, PAGE_BYTES);
    return in_mapping(map(NULL, bytes, READ_WRITE, ANONYMOUS), bytes, size);
}

static struct block from_joined_mappings(size_t size)
{
    size_t half = round_up(size, PAGE_BYTES);
    uint8_t *base = map(NULL, 2 * half, PROT_NONE, ANONYMOUS);
    map(base, half, READ_WRITE, ANONYMOUS | MAP_FIXED);
    map(base + half, half, READ_WRITE, ANONYMOUS | MAP_FIXED);
    return in_mapping(base, 2 * half, size);
}

static struct block from_reserve(size_t size)
{
    size_t bytes = (size_t)16 << 20;
    void *base = map(NULL, bytes, PROT_NONE, ANONYMOUS | MAP_NORESERVE);
    REQUIRE(!mprotect(base, round_up(size, PAGE_BYTES), READ_WRITE));
    return (struct block){base, base, bytes, release_mapping};
}

static struct block from_mremap(size_t size)
{
    size_t bytes = 2 * round_up(size, PAGE_BYTES);
    void *base =
        mremap(map(NULL, PAGE_BYTES, READ_WRITE, ANONYMOUS), PAGE_BYTES, bytes, MREMAP_MAYMOVE);
    REQUIRE(base != MAP_FAILED);
    return in_mapping(base, bytes, size);
}

static struct block from_file(size_t size)
{
    size_t bytes = round_up(size, PAGE_BYTES);
    int file = memfd_create("block", MFD_CLOEXEC);
    REQUIRE(file >= 0 && !ftruncate(file, (off_t)bytes));
    void *base = mmap(NULL, bytes, READ_WRITE, MAP_SHARED, file, 0);
    REQUIRE(base != MAP_FAILED && !close(file));
    return in_mapping(base, bytes, size);
}

/* As language runtimes do that make their own system calls. */
static struct block from_system_call(size_t size)
{
    size_t bytes = 2 * round_up(size, PAGE_BYTES);
    long address = syscall(SYS_mmap, NULL, bytes, READ_WRITE, ANONYMOUS, -1, 0);
    REQUIRE(address != -1);
    return in_mapping((void *)address, bytes, size); /* NOLINT(performance-no-int-to-ptr) */
}

static struct block until_system_call(size_t size)
{
    struct block block = from_mmap(size);
    block.release = release_mapping_unseen;
    return block;
}

bool block_is_mapping(const struct block *block)
{
    return block->release == release_mapping;
}

/* Whether memory that was just unmapped is still there, as it may be under the guard. */
static bool still_holds(void *address, uint64_t mark)
{
    uint64_t found = 0;
    struct iovec to = {&found, sizeof found}, from = {address, sizeof found};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) > 0 && found == mark;
}

bool block_remap(const struct block *block)
{
    uint64_t mark = 1 + below(UINT64_MAX);
    memcpy(block->base, &mark, sizeof mark);
    release_mapping(block);
    int placement = still_holds(block->base, mark) ? MAP_FIXED : MAP_FIXED_NOREPLACE;
    return mmap(block->base, block->base_bytes, READ_WRITE, ANONYMOUS | placement, -1, 0) !=
           MAP_FAILED;
}

/* ---- Memory of the driver ---- */

static void release_svm(const struct block *block)
{
    clSVMFree(program.context, block->base);
}

/* Other drivers may wait for their queues in clSVMFree, and so for the caller. */
static struct block from_fine_grained_svm(size_t size)
{
    if (!is_on_belay || !program.is_in_common_context)
        return on_heap(malloc(size), 0);
    void *base = clSVMAlloc(program.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    REQUIRE(base);
    return (struct block){base, base, 0, release_svm};
}

/* ---- Variables, of which there is one of each: the heap stands in while it is taken ---- */

static _Alignas(ALIGNMENT_BYTES) uint8_t variable[2048];
static atomic_flag variable_is_taken = ATOMIC_FLAG_INIT, plugin_is_taken = ATOMIC_FLAG_INIT;

static void release_variable(const struct block *block)
{
    (void)block;
    atomic_flag_clear(&variable_is_taken);
}

static struct block from_variable(size_t size)
{
    if (size > sizeof variable || atomic_flag_test_and_set(&variable_is_taken))
        return on_heap(malloc(size), 0);
    size_t offset = sizeof variable - round_up(size, ALIGNMENT_BYTES);
    return (struct block){variable + offset, NULL, 0, release_variable};
}

static void *open_plugin(size_t table_bytes, int flags)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/libhosts_plugin_%zu.so", PLUGIN_DIR, table_bytes);
    void *plugin = dlopen(path, RTLD_NOW | flags);
    REQUIRE(plugin);
    return plugin;
}

static void release_plugin(const struct block *block)
{
    REQUIRE(!dlclose(block->base));
    atomic_flag_clear(&plugin_is_taken);
}

/* One plug-in after another tends to be loaded at the same address. */
static struct block from_plugin(size_t size)
{
    if (size > 2048 || atomic_flag_test_and_set(&plugin_is_taken))
        return on_heap(malloc(size), 0);
    void *plugin = open_plugin(size <= 128 ? 128 : 2048, 0);
    return (struct block){dlsym(plugin, "plugin_table"), plugin, 0, release_plugin};
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* they refuse RTLD_DEEPBIND   \
                                                                     */
#define HAS_DEEP_BINDING
/* The plug-in calls glibc's own realloc, whatever is preloaded. */
static struct block from_deep_realloc(size_t size)
{
    if (dlsym(RTLD_DEFAULT, "mallctl")) /* the heap is jemalloc's */
        return on_heap(malloc(size), 0);
    void *plugin = open_plugin(16, RTLD_DEEPBIND | RTLD_NODELETE);
    void *(*grow)(void *, size_t) = (void *(*)(void *, size_t))dlsym(plugin, "plugin_realloc");
    struct block block = on_heap(grow(on_heap(malloc(size - 4), 0).base, size), 0);
    dlclose(plugin);
    return block;
}
#endif

struct block block_create(size_t size_bytes)
{
    static struct block (*const ways[])(size_t) = {
        from_malloc,          from_aligned,          from_realloc,  behind_header, from_mmap,
        from_joined_mappings, from_reserve,          from_mremap,   from_file,     from_system_call,
        until_system_call,    from_fine_grained_svm, from_variable, from_plugin,
#ifdef HAS_DEEP_BINDING
        from_deep_realloc,
#endif
    };
    return ways[choose_habit("allocate", COUNT(ways))](size_bytes);
}

static void *churn(void *unused)
{
    enum {
        BLOCKS = 1200,
        BLOCK_BYTES = 125000
    }; /* over two heaps, in blocks that are not mapped */
    void *volatile blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = malloc(BLOCK_BYTES);
    for (size_t i = BLOCKS; i--;)
        free(blocks[i]);
    return unused;
}

/* Makes glibc map heaps for a thread and unmap them, so that later mappings take their place. */
void blocks_churn(void)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, churn, NULL));
    pthread_join(thread, NULL);
}
