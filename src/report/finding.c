/* A finding is written at its first occurrence, so that it survives a crash. Repeats rewrite its
 * count in the JSON file, and are totalled in the text at exit. */
#include "report/finding.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/alloc.h"
#include "base/cancel.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/list.h"
#include "base/map.h"
#include "base/settings.h"
#include "report/debugger.h"
#include "report/output.h"
#include "report/render.h"
#include "report/session.h"
#include "report/suppress.h"

enum {
    MOST_FINDINGS = 10000,
    /* After this many repeats of one finding, its count is saved only now and then. */
    EAGER_REPEATS = 1000,
    SAVE_INTERVAL_NS = 10000000,
};

struct fold {
    struct link link; /* in the ledger */
    enum kind kind;
    pid_t pid;
    bool is_suppressed;
    uint64_t reports, count, saved_count, saved_at_ns;
    off_t count_offset; /* in the JSON file; not positive if it cannot be rewritten */
    char title[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ledger {
    struct map by_key;
    struct link folds; /* oldest first */
    size_t count, suppressed;
    bool has_error;
} ledger = {.folds = LIST_EMPTY(ledger.folds)};
static void (*last_check)(void);
static _Thread_local struct finding_listener *current_listener;

static uint64_t add_to_hash(uint64_t hash, const char *string)
{
    return string ? XXH3_64bits_withSeed(string, strlen(string), hash) : hash;
}

/* A hash of all that tells two findings apart. A line's number is not enough: a kernel may include
 * files, and generated programs give their kernels one name and launch them from one place. */
static const void *key_of(const struct finding *finding)
{
    struct kernel_place place = finding->kernel ? *finding->kernel : (struct kernel_place){0};
    const uint64_t numbers[] = {(uintptr_t)finding->site, finding->kind, finding->severity,
                                (uint64_t)finding->pid, place.line};
    uint64_t hash = add_to_hash(XXH3_64bits(numbers, sizeof numbers), finding->title);
    return (const void *)(add_to_hash(add_to_hash(hash, place.file), place.line_text) | 1);
}

static struct fold *find_fold(const struct finding *finding)
{
    return map_get(&ledger.by_key, key_of(finding));
}

static pid_t process_of(const struct finding *finding)
{
    return finding->pid ? finding->pid : getpid();
}

static struct fold *add_fold(const struct finding *finding)
{
    size_t title_bytes = strlen(finding->title) + 1;
    struct fold *fold = alloc_zeroed(sizeof *fold + title_bytes);
    if (!fold || !map_put(&ledger.by_key, key_of(finding), fold)) {
        free(fold);
        return NULL;
    }
    *fold = (struct fold){.kind = finding->kind, .pid = process_of(finding), .reports = 1};
    memcpy(fold->title, finding->title, title_bytes);
    fold->count = fold->saved_count = MAX(finding->count, 1);
    list_insert(&ledger.folds, &fold->link);
    return fold;
}

static void save_count(struct fold *fold)
{
    if (fold->count_offset <= 0 || fold->count == fold->saved_count)
        return;
    char before[RENDER_COUNT_WIDTH + 1], after[RENDER_COUNT_WIDTH + 1];
    snprintf(before, sizeof before, "%-*" PRIu64, RENDER_COUNT_WIDTH, fold->saved_count);
    snprintf(after, sizeof after, "%-*" PRIu64, RENDER_COUNT_WIDTH, fold->count);
    output_replace(settings_get()->json_path, fold->pid, fold->count_offset, before, after);
    fold->saved_count = fold->count;
    fold->saved_at_ns = clock_now_ns();
}

/* Whether the finding needs no writing, because it is a repeat or one too many. */
static bool absorb(const struct finding *finding)
{
    struct fold *fold = find_fold(finding);
    if (!fold)
        return ledger.count >= MOST_FINDINGS;
    fold->count += MAX(finding->count, 1);
    if (++fold->reports < EAGER_REPEATS || clock_now_ns() - fold->saved_at_ns > SAVE_INTERVAL_NS)
        save_count(fold);
    return true;
}

static void write_text(const struct text *text, pid_t pid)
{
    const char *path = settings_get()->log_path;
    off_t end;
    if (text->length && (!path || !output_append(path, pid, text, &end)))
        file_write_fd(STDERR_FILENO, text->bytes, text->length);
}

void finding_print(const char *format, ...)
{
    CANCEL_DEFER_IN_SCOPE();
    OWNED struct text text = {0};
    TEXT_PRINT_ARGUMENTS(&text, format);
    write_text(&text, getpid());
}

static void write_new(const struct finding *finding, struct text *text, const struct text *json)
{
    pid_t pid = process_of(finding);
    struct fold *fold = add_fold(finding);
    if (++ledger.count == MOST_FINDINGS)
        text_printf(text, "belay: note: that makes %d findings; no new ones will be written\n",
                    MOST_FINDINGS);
    write_text(text, pid);
    off_t end;
    if (json->length && output_append(settings_get()->json_path, pid, json, &end) && fold)
        fold->count_offset = end - (off_t)strlen("}\n") - RENDER_COUNT_WIDTH;
    if (session_get())
        session_get()->findings[finding->severity][finding->kind]++;
}

/* The rules are asked once for each distinct finding, since they may need its symbols. */
static bool suppress(const struct finding *finding)
{
    if (!settings_get()->suppress_path)
        return false;
    pthread_mutex_lock(&lock);
    struct fold *fold = find_fold(finding);
    bool is_suppressed = fold && fold->is_suppressed;
    pthread_mutex_unlock(&lock);
    if (fold || !finding_is_suppressed(finding))
        return is_suppressed;
    pthread_mutex_lock(&lock);
    if (!find_fold(finding)) {
        if (session_get())
            session_get()->suppressed[finding->kind]++;
        if (++ledger.suppressed <= MOST_FINDINGS && (fold = add_fold(finding)))
            fold->is_suppressed = true;
    }
    pthread_mutex_unlock(&lock);
    return true;
}

void finding_report(const struct finding *finding)
{
    CANCEL_DEFER_IN_SCOPE(); /* free() reports too, and is no cancellation point */
    const struct settings *settings = settings_get();
    ERRNO_KEEP_IN_SCOPE();
    bool is_gap = finding->kind == KIND_UNCHECKED;
    if (is_gap && !settings_is_checking(KIND_UNCHECKED) && session_get())
        session_get()->has_unreported_gaps = true;
    if (!settings_is_checking(finding->kind) || suppress(finding))
        return;
    pthread_mutex_lock(&lock);
    ledger.has_error |= finding->severity == SEVERITY_ERROR;
    bool is_absorbed = absorb(finding);
    pthread_mutex_unlock(&lock);
    if (!is_absorbed) {
        /* Unlocked: looking up symbols is slow, and takes the dynamic linker's lock. */
        OWNED struct text text = {0}, json = {0};
        render_text(&text, finding, !settings->log_path && render_wants_colour(STDERR_FILENO));
        if (settings->json_path)
            render_json(&json, finding);
        pthread_mutex_lock(&lock);
        if (!absorb(finding))
            write_new(finding, &text, &json);
        pthread_mutex_unlock(&lock);
        if (settings->gdb && finding->severity != SEVERITY_NOTE && !finding->has_stopped && !is_gap)
            debugger_stop_in_caller();
    }
    if (current_listener)
        current_listener->hear(current_listener, finding, is_absorbed);
    if (finding->severity == SEVERITY_ERROR && settings->on_fault == ON_FAULT_ABORT &&
        !finding->pid) {
        session_note_abort();
        abort();
    }
}

struct finding_listener *finding_swap_listener(struct finding_listener *listener)
{
    struct finding_listener *before = current_listener;
    current_listener = listener;
    return before;
}

void finding_set_last_check(void (*check)(void))
{
    last_check = check;
}

static void total_repeats(void)
{
    OWNED struct text text = {0};
    pthread_mutex_lock(&lock);
    LIST_FOR_EACH(fold, &ledger.folds, struct fold, link) {
        save_count(fold);
        if (fold->reports > 1)
            text_printf(&text, "belay: note: %" PRIu64 " times in all: %s [%s]\n", fold->count,
                        fold->title, kind_name(fold->kind));
    }
    if (ledger.suppressed && !session_get())
        text_printf(&text, "belay: note: %zu finding%s suppressed\n", ledger.suppressed,
                    text_plural(ledger.suppressed));
    pthread_mutex_unlock(&lock);
    finding_print("%s", text_string(&text));
}

static void close_ledger(int status, void *unused)
{
    (void)status, (void)unused;
    CANCEL_DEFER_IN_SCOPE();
    if (last_check)
        last_check();
    total_repeats();
    /* With no `belay run` to set the status, BELAY_ERROR_EXITCODE can be honoured only here. */
    if (ledger.has_error && !session_get() && settings_get()->error_exitcode >= 0) {
        fflush(NULL);
        _exit(settings_get()->error_exitcode);
    }
}

/* A handler registered now runs once the destructors of all libraries have, whatever the order in
 * which they were loaded. The library must therefore be linked with -z nodelete. */
__attribute__((destructor)) static void schedule_closing(void)
{
    if (last_check || ledger.count || ledger.suppressed)
        on_exit(close_ledger, NULL);
}

static void lock_ledger(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_ledger(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child neither totals nor rewrites what its parent found. */
static void start_childs_ledger(void)
{
    map_free_with_values(&ledger.by_key);
    ledger = (struct ledger){.folds = LIST_EMPTY(ledger.folds)};
    unlock_ledger();
}

__attribute__((constructor(102))) static void prepare_for_fork(void)
{
    pthread_atfork(lock_ledger, unlock_ledger, start_childs_ledger);
}
