/* `belay replay --source`. Each source is measured in a process of its own that reports nothing, so
 * that the findings and the output of the command are those of one run of the edited kernel. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/spawn.h"
#include "launch/elements.h"
#include "launch/encoding.h"
#include "replay/player/player.h"

enum outcome_tag { OUTCOME_HAS_FAILED = 1, OUTCOME_TIME_NS, OUTCOME_BLOCK };

void outcome_send(const struct launch_value *value, const struct outcome *outcome)
{
    OWNED struct text record = {0};
    record_put_number(&record, OUTCOME_HAS_FAILED, outcome->has_failed);
    record_put_number(&record, OUTCOME_TIME_NS, outcome->time_ns);
    for (size_t i = 0; i < value->blocks.count; i++)
        value_encode_block(&outcome->blocks[i], OUTCOME_BLOCK, &record);
    file_write_fd(PLAYER_OUTCOME_FD, record.bytes, record.length);
}

void outcome_free(const struct launch_value *value, struct outcome *outcome)
{
    for (size_t i = 0; outcome->blocks && i < value->blocks.count; i++)
        free(outcome->blocks[i].bytes);
    free(outcome->blocks);
}

static void silence_children(void)
{
    static const char *const variables[] = {
        SETTINGS_RUN_VARIABLE, "BELAY_JSON",     "BELAY_LOG", "BELAY_TRACE",   "BELAY_TIMELINE",
        "BELAY_PROFILE",       "BELAY_ON_FAULT", "BELAY_GDB", "BELAY_CAPTURE", "BELAY_COMPARE"};
    for (size_t i = 0; i < COUNT(variables); i++)
        unsetenv(variables[i]);
}

/* Its blocks are NULL if the process gave none. `source` may be NULL. */
static struct outcome measure_apart(const struct launch_value *value, const char *path,
                                    const char *source)
{
    OWNED_FD int answer = fd_from_bytes("belay-outcome", "", 0);
    OWNED char *self = realpath("/proc/self/exe", NULL);
    const char *words[] = {self, PLAYER_QUIET_ARGUMENT, path, source, NULL};
    const int fds[] = {-1, -1, -1, [PLAYER_OUTCOME_FD] = answer};
    struct spawn_request request = {words, (const char *const *)environ, fds, COUNT(fds), false};
    pid_t child = self ? spawn_start(&request) : -1;
    OWNED struct text record = {0};
    if (child < 0 || spawn_wait(child) || lseek(answer, 0, SEEK_SET) ||
        !file_read_fd(answer, SIZE_MAX / 2, &record))
        return (struct outcome){0};
    struct bytes rest = bytes_of_text(&record), block;
    if (record_count(rest, OUTCOME_BLOCK) != value->blocks.count)
        return (struct outcome){0};
    struct outcome outcome = {record_get_number(rest, OUTCOME_HAS_FAILED),
                              record_get_number(rest, OUTCOME_TIME_NS),
                              alloc_array(value->blocks.count, sizeof *outcome.blocks)};
    for (size_t i = 0; record_next(&rest, OUTCOME_BLOCK, &block); i++)
        value_decode_block(block, &outcome.blocks[i]);
    return outcome;
}

static void describe_change(const struct elements *elements, const char *before, const char *after,
                            struct text *out)
{
    uint64_t first = elements_find_difference(elements, before, after, 0), count = 0;
    for (uint64_t i = first; i < elements->count;
         i = elements_find_difference(elements, before, after, i + 1))
        count++;
    if (!count)
        return;
    text_printf(out, "  %" PRIu64 " of the %" PRIu64 " elements of '%s'; first ", count,
                elements->count, elements_name(elements));
    element_put_name(elements, first, out);
    text_puts(out, ", from ");
    element_put_value(elements, before, first, out);
    text_puts(out, " to ");
    element_put_value(elements, after, first, out);
    text_puts(out, "\n");
}

static void report_results(const struct launch_value *value, const struct outcome *before,
                           const struct outcome *after)
{
    OWNED struct text changes = {0};
    for (size_t i = 0; i < value->arg_count; i++) {
        uint64_t block = value->args[i].block;
        if (!block)
            continue;
        struct elements elements = elements_of(value, i);
        describe_change(&elements, before->blocks[block - 1].bytes, after->blocks[block - 1].bytes,
                        &changes);
    }
    if (changes.length)
        fprintf(stderr, "belay: the results have changed:\n%s", changes.bytes);
    else
        fputs("belay: the results are the same as with the captured source\n", stderr);
}

static void report_time(const struct outcome *before, const struct outcome *after)
{
    if (before->has_failed && !after->has_failed)
        fputs("belay: the launch failed with the captured source, and no longer does\n", stderr);
    if (before->has_failed || after->has_failed || !before->time_ns)
        return;
    fprintf(stderr, "belay: the time went from %.3f ms to %.3f ms (%.2fx)\n",
            (double)before->time_ns / 1e6, (double)after->time_ns / 1e6,
            (double)after->time_ns / (double)before->time_ns);
}

void player_report_changes(const struct launch_value *value, const char *path, const char *source)
{
    silence_children();
    struct outcome before = measure_apart(value, path, NULL),
                   after = measure_apart(value, path, source);
    if (before.blocks && after.blocks) {
        report_results(value, &before, &after);
        report_time(&before, &after);
    } else {
        fprintf(stderr, "belay: warning: nothing is compared, since the %s source does not run\n",
                before.blocks ? "edited" : "captured");
    }
    outcome_free(value, &before);
    outcome_free(value, &after);
}
