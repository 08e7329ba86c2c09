#include "cpu/codes.h"

#include <string.h>

#include "base/alloc.h"
#include "cpu/specialise.h"
#include "program/client.h"

/* A guess that has run for less than this is no nearer its end than a new compilation. */
enum { HEAD_START_NS = 100 * 1000 * 1000 };

// NOLINTBEGIN(bugprone-macro-parentheses): `code` is declared
#define FOR_EACH_CODE(code, codes)                                                                 \
    for (struct kernel_code *code = (codes)->newest; code; (code) = (code)->next)
// NOLINTEND(bugprone-macro-parentheses)

static bool is_of(const struct kernel_code *code, const struct variant *variant)
{
    return !memcmp(&code->variant, variant, sizeof *variant);
}

struct kernel_code *codes_find(const struct kernel_codes *codes, const struct variant *variant)
{
    struct kernel_code *unready = NULL;
    FOR_EACH_CODE(code, codes) {
        if (!is_of(code, variant))
            continue;
        if (code->ready)
            return code;
        unready = code->is_guess ? unready : code;
    }
    return unready;
}

struct kernel_code *codes_find_stand_in(const struct kernel_codes *codes,
                                        const struct variant *variant)
{
    struct kernel_code *best = NULL;
    FOR_EACH_CODE(code, codes)
        if (code->ready && specialise_implies(codes->kernel, variant, &code->variant) &&
            (!best || specialise_implies(codes->kernel, &code->variant, &best->variant)))
            best = code;
    return best;
}

/* ---- Code arrives ---- */

static uint64_t code_bytes_of(const struct native *native, const struct abi_kernel *kernel)
{
    uint64_t bytes = native->size_bytes;
    for (size_t i = 0; i < kernel->object_count; i++) {
        const struct abi_object *object = &kernel->objects[i];
        if (object->home == HOME_CONSTANT || object->home == HOME_PROGRAM)
            bytes -= MIN(bytes, object->size_bytes);
    }
    return bytes;
}

static void stop(struct kernel_code *code)
{
    if (code->compilation)
        compilation_abandon(code->compilation);
    code->compilation = NULL;
}

/* A guess races the compilation that a launch has started, and serves that launch if it wins. */
static void open_gates(struct kernel_code *code)
{
    LIST_FOR_EACH(wait, &code->codes->waits, struct code_wait, link)
        if (!wait->choice.coming->compilation ||
            (code->is_guess && code->ready &&
             specialise_implies(code->codes->kernel, &wait->choice.variant, &code->variant))) {
            list_remove(&wait->link);
            gate_open(&wait->gate);
        }
}

static bool adopt(struct kernel_code *code, struct native *native)
{
    struct kernel_codes *codes = code->codes;
    const struct abi_kernel *kernel = native ? native->descriptor : NULL;
    if (code->ready || !kernel || !variables_ensure(codes->variables, kernel))
        return false;
    code->native = native;
    codes->most_bytes = MAX(codes->most_bytes, code_bytes_of(native, kernel));
    code->ready = kernel;
    FOR_EACH_CODE(other, codes)
        if (other->is_guess || is_of(other, &code->variant))
            stop(other);
    return true;
}

static bool on_compiled(void *data, struct native *native, const struct text *log)
{
    struct kernel_code *code = data;
    code->compilation = NULL;
    bool is_adopted = adopt(code, native);
    code->has_failed = !code->ready;
    text_free(&code->failure);
    if (code->has_failed)
        text_puts(&code->failure, text_string(log));
    open_gates(code);
    return is_adopted;
}

/* ---- Asking for code ---- */

static struct kernel_code *insert(struct kernel_codes *codes, const struct variant *variant,
                                  bool is_guess)
{
    struct kernel_code *code = alloc_zeroed(sizeof *code);
    if (!code)
        return NULL;
    *code = (struct kernel_code){
        .next = codes->newest, .codes = codes, .variant = *variant, .is_guess = is_guess};
    codes->count += !is_guess;
    codes->newest = code;
    return code;
}

struct kernel_code *codes_add(struct kernel_codes *codes, const struct variant *variant)
{
    struct kernel_code *code = codes_find(codes, variant);
    if (code)
        return code;
    OWNED_BY(native_order_close)
    struct native_order order = native_order_open(codes->program, codes->kernel, variant);
    struct native *native = native_load_cached(&order);
    pool_lock();
    code = codes_find(codes, variant);
    if (!code)
        code = insert(codes, variant, false);
    if (code && adopt(code, native)) {
        native = NULL;
        open_gates(code);
    }
    pool_unlock();
    native_destroy(native);
    return code;
}

/* Whether there is nothing more to do for it. */
static bool hasten(struct kernel_code *code, enum urgency urgency)
{
    if (code->compilation && urgency == URGENCY_AWAITED)
        compilation_await(code->compilation);
    return code->compilation || code->ready;
}

bool codes_order(struct kernel_code *code, enum urgency urgency)
{
    pool_lock();
    bool is_ordered = hasten(code, urgency);
    pool_unlock();
    if (is_ordered)
        return true;
    const struct kernel_codes *codes = code->codes;
    OWNED_BY(native_order_close)
    struct native_order order = native_order_open(codes->program, codes->kernel, &code->variant);
    client_keep_running(true);
    pool_lock();
    if (!hasten(code, urgency))
        code->compilation = compilation_start(&order, urgency, on_compiled, code);
    code->was_ordered = true;
    is_ordered = code->compilation || code->ready;
    pool_unlock();
    return is_ordered;
}

/* Whether any is left that can run such a launch. */
static bool review_guesses(struct kernel_codes *codes, const struct variant *variant)
{
    bool has_one = false;
    FOR_EACH_CODE(code, codes) {
        bool is_useful =
            code->is_guess && specialise_implies(codes->kernel, variant, &code->variant) &&
            (code->ready ||
             (code->compilation && compilation_age_ns(code->compilation) >= HEAD_START_NS));
        if (code->is_guess && !is_useful)
            stop(code);
        has_one |= is_useful;
    }
    return has_one;
}

void codes_review_guess(struct kernel_codes *codes, const struct variant *variant)
{
    pool_lock();
    review_guesses(codes, variant);
    pool_unlock();
}

void codes_guess(struct kernel_codes *codes, const struct variant *variant)
{
    OWNED_BY(native_order_close)
    struct native_order order = native_order_open(codes->program, codes->kernel, variant);
    pool_lock();
    bool is_needless = codes->count || review_guesses(codes, variant);
    struct kernel_code *code = is_needless ? NULL : insert(codes, variant, true);
    if (code)
        code->compilation = compilation_start(&order, URGENCY_GUESS, on_compiled, code);
    pool_unlock();
}

void codes_free(struct kernel_codes *codes)
{
    if (!codes->newest)
        return;
    pool_lock();
    FOR_EACH_CODE(code, codes)
        stop(code);
    pool_unlock();
    for (struct kernel_code *code = codes->newest, *next; code; code = next) {
        next = code->next;
        native_destroy(code->native);
        text_free(&code->failure);
        free(code);
    }
}
