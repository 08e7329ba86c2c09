#include "program/native.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fd.h"
#include "base/fork.h"
#include "base/processor.h"
#include "base/ulimit.h"
#include "program/client.h"
#include "program/container.h"
#include "program/sources.h"

/* A debugger can read a file in memory only while it is open, but a program may have thousands of
 * kernels and needs its descriptors for itself. */
enum { LAST_KEPT_DESCRIPTOR = 127 };

/* gdb and perf read source only from files, so a program built with -g gets a folder of them. Those
 * with a slash in their names are on the disk already. */
static struct cache_entry publish_sources(const struct program *program)
{
    struct bytes body = container_body(program);
    if (!record_get_number(body, CONTAINER_IS_FOR_DEBUGGING))
        return (struct cache_entry){0};
    struct cache_entry folder = cache_entry_create(container_digest(program), "source");
    for (struct bytes rest = sources_of(program), file;
         record_next(&rest, CONTAINER_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data;
        if (!strchr(name, '/'))
            cache_store_inside(&folder, name, record_get(file, FILE_BYTES));
    }
    return folder;
}

static struct text request_for(enum command command, const struct kernel_info *kernel,
                               const struct variant *variant)
{
    struct text request = client_kernel_request(command, kernel, variant, sizeof *variant);
    record_put_number(&request, REQUEST_CPU_FEATURES, processor_features());
    record_put_number(&request, REQUEST_CPU_MODEL, processor_model());
    return request;
}

static bool call_compiler(struct text *request, const struct program *program,
                          const atomic_bool *is_abandoned, struct text *output, struct text *log)
{
    record_put(request, REQUEST_BINARY, (struct bytes){program->binary, program->binary_bytes});
    OWNED struct text reply = {0};
    if (client_call(request, is_abandoned, &reply, log) != BUILD_OK)
        return false;
    struct bytes made = record_get(bytes_of_text(&reply), REPLY_OUTPUT);
    text_append(output, made.data, made.size);
    return !output->is_broken;
}

bool native_explain(const struct program *program, const struct kernel_info *kernel,
                    const struct variant *variant, struct text *remarks, struct text *log)
{
    OWNED struct text request = request_for(COMMAND_EXPLAIN, kernel, variant);
    return call_compiler(&request, program, NULL, remarks, log);
}

/* The dynamic linker takes two objects with one name for the same, and descriptor numbers come
 * round again, so a serial number is spelt into the path with "./" and "/". The path has the
 * process's number because "self" would mean the debugger to a debugger. */
static char *unique_path_of(int fd)
{
    static atomic_ullong serial;
    char process[32] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        *process = '\0';
    struct text path = {0};
    text_printf(&path, "/proc/%s/fd/", *process ? process : "self");
    for (unsigned long long bits = ++serial; bits; bits >>= 1)
        text_puts(&path, bits & 1 ? "./" : "/");
    text_printf(&path, "%d", fd);
    return text_take(&path);
}

/* A child that is forked in the middle of dlopen() or dlclose() dies at its own next one. */
static void *open_library(const char *path)
{
    fork_hold_off();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    fork_allow();
    return library;
}

static void load_from_memory(struct native *native, struct bytes object, struct text *log)
{
    int fd = fd_from_bytes("belay-kernel", object.data, object.size);
    if (fd < 0) {
        text_printf(log, "error: cannot make a file in memory for the kernel: %m\n");
        return;
    }
    OWNED char *path = unique_path_of(fd);
    if (path && !(native->library = open_library(path)))
        text_printf(log, "error: cannot load the kernel: %s%s\n", dlerror(), ulimit_clause().text);
    if (fd <= LAST_KEPT_DESCRIPTOR)
        native->memory_file = fd;
    else
        close(fd);
}

struct native_order native_order_open(const struct program *program,
                                      const struct kernel_info *kernel,
                                      const struct variant *variant)
{
    struct native_order order = {.program = program_hold(program),
                                 .request = request_for(COMMAND_NATIVE, kernel, variant),
                                 .sources = publish_sources(program)};
    order.entry = client_cache_entry(&order.request, program, "so");
    return order;
}

void native_order_close(struct native_order *order)
{
    text_free(&order->request);
    free(order->sources.path);
    free(order->entry.path);
    program_destroy(order->program);
}

bool native_compile(const struct native_order *order, bool is_idle, const atomic_bool *is_abandoned,
                    struct native_file *file, struct text *log)
{
    OWNED struct text request = {.is_broken = order->request.is_broken};
    text_append(&request, order->request.bytes, order->request.length);
    record_put_number(&request, REQUEST_IS_IDLE, is_idle);
    if (order->sources.path) {
        record_put_string(&request, REQUEST_SOURCE_FOLDER, order->sources.path);
        record_put(&request, REQUEST_SOURCES, sources_of(order->program));
    }
    bool is_made = call_compiler(&request, order->program, is_abandoned, &file->bytes, log);
    file->is_cached = is_made && cache_store(&order->entry, bytes_of_text(&file->bytes));
    return is_made;
}

struct native *native_load(const struct native_order *order, const struct native_file *file,
                           struct text *log)
{
    struct native *native = alloc_zeroed(sizeof *native);
    if (!native)
        return NULL;
    *native = (struct native){.library = file->is_cached ? open_library(order->entry.path) : NULL,
                              .memory_file = -1,
                              .size_bytes = file->bytes.length};
    if (!native->library)
        load_from_memory(native, bytes_of_text(&file->bytes), log);
    native->descriptor = native->library ? dlsym(native->library, ABI_KERNEL_SYMBOL) : NULL;
    if (native->descriptor)
        return native;
    native_destroy(native);
    return NULL;
}

struct native *native_load_cached(const struct native_order *order)
{
    OWNED struct text bytes = {0}, log = {0};
    if (!cache_load(&order->entry, &bytes))
        return NULL;
    return native_load(order, &(struct native_file){bytes, .is_cached = true}, &log);
}

void native_destroy(struct native *native)
{
    if (!native)
        return;
    fork_hold_off();
    if (native->library)
        dlclose(native->library);
    fork_allow();
    if (native->memory_file >= 0)
        close(native->memory_file);
    free(native);
}
