/* Runs belay-mirror. */
#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/install.h"
#include "base/spawn.h"
#include "guard/mirror/copy.h"
#include "launch/encoding.h"
#include "program/limits.h"
#include "program/protocol.h"

/* Of the plan's time: when the work-groups that have begun are stopped. */
enum { CUT_FACTOR = 2 };

/* Belay's hooks and the application's settings stay out. */
static bool is_passed_on(const char *entry)
{
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++)
        if (text_has_prefix(entry, row->variable) && entry[strlen(row->variable)] == '=')
            return !strcmp(row->name, "threads") || !strcmp(row->name, "simd") ||
                   !strcmp(row->name, "same-value-races");
    return !text_has_prefix(entry, "LD_PRELOAD=") &&
           !text_has_prefix(entry, SETTINGS_RUN_VARIABLE "=");
}

static bool spawn_mirror(int socket, const struct mirror_plan *plan, kind_set checks)
{
    OWNED struct text kinds = {0};
    text_puts(&kinds, "BELAY_CHECKS=default");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (checks & KINDS_OF_KERNELS & KIND_BIT(kind))
            text_printf(&kinds, ",%s", kind_name(kind));
    OWNED char *timeout =
        text_format("BELAY_KERNEL_TIMEOUT=%" PRIu64 "us", CUT_FACTOR * (plan->time_ns / 1000) + 1);
    OWNED char *path = install_path(MIRROR_PROGRAM);
    OWNED ARRAY(const char *) entries = { 0 };
    bool is_ready = path && timeout && !kinds.is_broken && ARRAY_PUSH(&entries, kinds.bytes) &&
                    ARRAY_PUSH(&entries, timeout);
    for (char **entry = environ; is_ready && entry && *entry; entry++)
        is_ready = !is_passed_on(*entry) || ARRAY_PUSH(&entries, *entry);
    if (!is_ready || !ARRAY_PUSH(&entries, NULL))
        return false;
    const char *words[] = {path, MIRROR_ARGUMENT, NULL};
    const int fds[] = {socket, -1, -1};
    pid_t child = spawn_start(&(struct spawn_request){words, entries.items, fds, COUNT(fds), true});
    if (child >= 0)
        spawn_wait(child);
    return child >= 0;
}

/* Our end of its socket, or -1. A child of the application's must not inherit the other end. */
static int start_mirror(const struct mirror_plan *plan, kind_set checks)
{
    int ends[2] = {-1, -1};
    fork_hold_off();
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    int ours = fd_above_streams(ends[0]), theirs = fd_above_streams(ends[1]);
    bool is_started = ours >= 0 && theirs >= 0 && spawn_mirror(theirs, plan, checks);
    file_close_owned(&theirs);
    fork_allow();
    if (!is_started)
        file_close_owned(&ours);
    return is_started ? ours : -1;
}

static const char *exchange(const struct launch_copy *copy, const struct mirror_plan *plan,
                            kind_set checks, struct text *reply)
{
    OWNED_FD int socket = start_mirror(plan, checks);
    if (socket < 0)
        return "the program " MIRROR_PROGRAM " cannot be started";
    OWNED struct text request = {0};
    record_put(&request, MIRROR_PLAN, (struct bytes){(const char *)plan, sizeof *plan});
    value_encode(copy->value, &request);
    if (request.is_broken)
        return "memory ran out";
    uint64_t deadline_ns = clock_now_ns() + LIMIT_COMPILE_SECONDS * UINT64_C(1000000000) +
                           plan->time_ns * 2 * CUT_FACTOR;
    bool is_sent = protocol_send(socket, bytes_of_text(&request), deadline_ns);
    text_free(&request);
    bool is_answered = is_sent && protocol_receive(socket, reply, deadline_ns);
    shutdown(socket, SHUT_RDWR);
    return is_answered ? NULL : "the program " MIRROR_PROGRAM " gave no answer";
}

struct reflection reflect(const struct launch_copy *copy, struct mirror_plan plan, kind_set checks)
{
    struct reflection reflection = {0};
    plan.sub_group_width = copy->sub_group_width;
    reflection.obstacle = exchange(copy, &plan, checks, &reflection.record);
    struct bytes reply = bytes_of_text(&reflection.record), found,
                 facts = record_get(reply, MIRROR_FACTS);
    if (!reflection.obstacle && facts.size != sizeof reflection.facts)
        reflection.obstacle = record_get(reply, MIRROR_OBSTACLE).data;
    if (reflection.obstacle)
        return reflection;
    memcpy(&reflection.facts, facts.data, sizeof reflection.facts);
    while (record_next(&reply, MIRROR_FINDING, &found)) {
        kind_set kind = KIND_BIT(record_get_number(found, FOUND_KIND) % KIND_COUNT);
        reflection.kinds |= kind;
        reflection.error_kinds |=
            record_get_number(found, FOUND_SEVERITY) == SEVERITY_ERROR ? kind : 0;
    }
    return reflection;
}

static struct bytes find_of_block(const struct reflection *reflection, unsigned tag, uint64_t block)
{
    struct bytes rest = bytes_of_text(&reflection->record), field = {0};
    for (uint64_t i = 0; i < block; i++)
        if (!record_next(&rest, tag, &field))
            return (struct bytes){0};
    return field;
}

const char *reflection_bytes(const struct reflection *reflection, uint64_t block)
{
    struct bytes field = find_of_block(reflection, MIRROR_BLOCK, block);
    return field.size ? field.data : NULL;
}

struct stretches reflection_unset(const struct reflection *reflection, uint64_t block)
{
    struct bytes field = find_of_block(reflection, MIRROR_UNSET, block);
    return (struct stretches){(struct stretch *)field.data, field.size / sizeof(struct stretch), 0};
}

struct bytes reflection_writers(const struct reflection *reflection, uint64_t block)
{
    return find_of_block(reflection, MIRROR_WRITERS, block);
}
