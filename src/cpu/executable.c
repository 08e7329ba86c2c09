#include "cpu/executable.h"

#include <pthread.h>
#include <string.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/fork.h"
#include "cpu/specialise.h"
#include "program/native.h"

/* Each variant costs a compilation, which a program that sweeps through sizes must not pay at every
 * launch. So after the first few, a launch gets one of its own only if it is large, or once general
 * code has run for as long as a compilation takes. */
enum { FREE_VARIANTS = 5, LARGE_VARIANTS = 24, MAX_VARIANTS = 64, LARGE_LAUNCH_ITEMS = 1 << 18 };
enum { MIN_COMPILE_NS = 50 * 1000 * 1000 }; /* the cache may have answered the last one */
/* A kernel that takes seconds to compile has only its first variant for free. Its size tells, since
 * the time would differ from run to run, and with it the variants that the cache is asked for. */
enum { COSTLY_CODE_BYTES = 256 << 10, COMPILE_NS_PER_BYTE = 4000 };

struct kernel_code {
    struct variant variant;
    struct native *native;
    const struct abi_kernel *kernel;
};

struct kernel_codes {
    struct long_lock lock; /* held while compiling */
    ARRAY(struct kernel_code) codes;
    uint64_t compile_ns, code_bytes; /* of the last one */
    _Atomic uint64_t general_ns;     /* since the last compilation */
};

struct executable {
    const struct program *program;
    pthread_mutex_t variables_lock;
    bool has_variables;
    ARRAY(uint8_t *) variables;
    struct kernel_codes kernels[];
};

struct executable *executable_create(const struct program *program)
{
    struct executable *executable =
        alloc_zeroed(sizeof *executable + program->kernel_count * sizeof *executable->kernels);
    if (!executable)
        return NULL;
    executable->program = program;
    pthread_mutex_init(&executable->variables_lock, NULL);
    return executable;
}

static void free_variables(struct executable *executable)
{
    ARRAY_FOR_EACH(variable, &executable->variables)
        free(*variable);
    ARRAY_FREE(&executable->variables);
}

void executable_destroy(struct executable *executable)
{
    if (!executable)
        return;
    for (unsigned i = 0; i < executable->program->kernel_count; i++) {
        ARRAY_FOR_EACH(code, &executable->kernels[i].codes)
            native_destroy(code->native);
        ARRAY_FREE(&executable->kernels[i].codes);
    }
    free_variables(executable);
    free(executable);
}

const struct program *executable_program(const struct executable *executable)
{
    return executable->program;
}

uint8_t *executable_variable(const struct executable *executable, size_t index)
{
    return executable->variables.items[index];
}

/* An initial value that points at a variable in the shared object must point at our copy of it. */
static void relocate(const struct executable *executable, const struct abi_kernel *kernel,
                     uint8_t *word)
{
    uintptr_t address;
    memcpy(&address, word, sizeof address);
    size_t index = 0;
    for (size_t i = 0; address && i < kernel->object_count; i++) {
        const struct abi_object *object = &kernel->objects[i];
        if (object->home != HOME_PROGRAM)
            continue;
        uintptr_t offset = address - (uintptr_t)object->address;
        if (offset <= object->size_bytes) {
            uint8_t *moved = executable->variables.items[index] + offset;
            memcpy(word, (void *)&moved, sizeof moved);
        }
        if (offset < object->size_bytes) /* the end of one may be the start of another */
            return;
        index++;
    }
}

/* Programs of one source share their shared objects, so each copies the variables out. */
static bool create_variables(struct executable *executable, const struct abi_kernel *kernel)
{
    const struct abi_object *end = kernel->objects + kernel->object_count;
    for (const struct abi_object *object = kernel->objects; object < end; object++) {
        if (object->home != HOME_PROGRAM)
            continue;
        uint8_t *copy = alloc_aligned(object->alignment, object->size_bytes + 1);
        if (!copy || !ARRAY_PUSH(&executable->variables, copy)) {
            free(copy);
            free_variables(executable);
            return false;
        }
        memcpy(copy, object->address, object->size_bytes);
    }
    size_t index = 0;
    for (const struct abi_object *object = kernel->objects; object < end; object++) {
        if (object->home != HOME_PROGRAM)
            continue;
        for (size_t at = 0; at + sizeof(void *) <= object->size_bytes; at += sizeof(void *))
            relocate(executable, kernel, executable->variables.items[index] + at);
        index++;
    }
    return true;
}

static bool ensure_variables(struct executable *executable, const struct abi_kernel *kernel)
{
    pthread_mutex_lock(&executable->variables_lock);
    bool has_variables = executable->has_variables =
        executable->has_variables || create_variables(executable, kernel);
    pthread_mutex_unlock(&executable->variables_lock);
    return has_variables;
}

static const struct abi_kernel *find_code(const struct kernel_codes *kernel,
                                          const struct variant *variant)
{
    ARRAY_FOR_EACH(code, &kernel->codes)
        if (!memcmp(&code->variant, variant, sizeof *variant))
            return code->kernel;
    return NULL;
}

static const struct abi_kernel *add_code(const struct launch_request *request,
                                         struct kernel_codes *kernel, const struct variant *variant,
                                         struct text *log)
{
    struct kernel_code code = {
        *variant, native_create(request->executable->program, request->kernel, variant, log), NULL};
    code.kernel = code.native ? native_symbol(code.native, ABI_KERNEL_SYMBOL) : NULL;
    fork_hold_off();
    bool is_added = code.kernel && ensure_variables(request->executable, code.kernel) &&
                    ARRAY_PUSH(&kernel->codes, code);
    fork_allow();
    if (is_added)
        return code.kernel;
    native_destroy(code.native);
    return NULL;
}

static uint64_t code_bytes_of(const struct kernel_code *code)
{
    uint64_t bytes = native_size_bytes(code->native);
    for (size_t i = 0; i < code->kernel->object_count; i++) {
        const struct abi_object *object = &code->kernel->objects[i];
        if (object->home == HOME_CONSTANT || object->home == HOME_PROGRAM)
            bytes -= MIN(bytes, object->size_bytes);
    }
    return bytes;
}

static bool deserves_variant(const struct launch_request *request,
                             const struct kernel_codes *kernel)
{
    size_t count = kernel->codes.count;
    bool is_costly = kernel->code_bytes > COSTLY_CODE_BYTES;
    if (!is_costly &&
        (count < FREE_VARIANTS ||
         (count < LARGE_VARIANTS && launch_item_count(request) >= (double)LARGE_LAUNCH_ITEMS)))
        return true;
    uint64_t least_ns = is_costly ? kernel->code_bytes * COMPILE_NS_PER_BYTE : MIN_COMPILE_NS;
    return count < MAX_VARIANTS && kernel->general_ns >= MAX(kernel->compile_ns, least_ns);
}

const struct abi_kernel *executable_code(const struct launch_request *request,
                                         _Atomic uint64_t **meter_ns, struct text *log)
{
    struct kernel_codes *kernel =
        &request->executable->kernels[request->kernel - request->executable->program->kernels];
    struct variant variant = specialise(request);
    long_lock_acquire(&kernel->lock);
    const struct abi_kernel *code = find_code(kernel, &variant);
    *meter_ns = NULL;
    if (!code && !deserves_variant(request, kernel)) {
        specialise_less(request, &variant);
        code = find_code(kernel, &variant);
        *meter_ns = &kernel->general_ns;
    }
    if (!code) {
        uint64_t start_ns = clock_now_ns();
        code = add_code(request, kernel, &variant, log);
        kernel->compile_ns = clock_now_ns() - start_ns;
        kernel->general_ns = 0;
        if (code)
            kernel->code_bytes = code_bytes_of(&kernel->codes.items[kernel->codes.count - 1]);
    }
    long_lock_release(&kernel->lock);
    return code;
}
