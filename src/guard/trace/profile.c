/* --profile: a table of time by kernel and by kind of transfer. */
#include "guard/trace/outputs.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "guard/trace/words.h"
#include "report/finding.h"

struct row {
    char *name;
    uint64_t count, total_ns, longest_ns, size_bytes;
};

static struct profile {
    ARRAY(struct row) rows;
    uint64_t total_ns, untimed_count, build_count, build_ns;
} profile;

void profile_add_call(const struct call *call, uint64_t ended_ns)
{
    if (call_is(call, API_clBuildProgram) || call_is(call, API_clCompileProgram) ||
        call_is(call, API_clLinkProgram)) {
        profile.build_count++;
        profile.build_ns += ended_ns - call->began_ns;
    }
}

static struct row *row_of(const struct guarded_command *command)
{
    OWNED struct text name = {0};
    text_puts(&name, command->kernel ? "kernel " : "");
    timing_put_name(&name, command);
    if (name.is_broken || !ARRAY_RESERVE(&profile.rows, profile.rows.count + 1))
        return NULL;
    ARRAY_FOR_EACH(row, &profile.rows)
        if (!strcmp(row->name, text_string(&name)))
            return row;
    struct row *added = &profile.rows.items[profile.rows.count++];
    *added = (struct row){.name = text_take(&name)};
    return added;
}

void profile_add_command(const struct timed_command *timed)
{
    const char *call = timed->command->api->name;
    if (strstr(call, "Marker") || strstr(call, "Barrier"))
        return;
    struct row *row = timed->has_times ? row_of(timed->command) : NULL;
    if (!row) {
        profile.untimed_count++;
        return;
    }
    uint64_t duration_ns = timed->end_ns - timed->start_ns;
    row->count++;
    row->total_ns += duration_ns;
    row->longest_ns = MAX(row->longest_ns, duration_ns);
    row->size_bytes += timed->size_bytes;
    profile.total_ns += duration_ns;
}

static int compare_totals(const void *one, const void *other)
{
    uint64_t a = ((const struct row *)one)->total_ns, b = ((const struct row *)other)->total_ns;
    return (a < b) - (a > b);
}

static void put_row(struct text *out, const struct row *row)
{
    const uint64_t durations_ns[] = {row->total_ns, row->total_ns / row->count, row->longest_ns};
    uint64_t permille = (uint64_t)(1e3 * (double)row->total_ns / (double)MAX(profile.total_ns, 1));
    text_printf(out, "  %3" PRIu64 ".%" PRIu64 "%% %8" PRIu64, permille / 10, permille % 10,
                row->count);
    for (size_t i = 0; i < COUNT(durations_ns); i++)
        text_printf(out, " %10s", words_of_duration(durations_ns[i]).text);
    if (row->size_bytes)
        text_printf(out, " %13" PRIu64 "  %s\n", row->size_bytes, row->name);
    else
        text_printf(out, " %13s  %s\n", "-", row->name);
}

void profile_write(void)
{
    if (!profile.rows.count && !profile.untimed_count && !profile.build_count)
        return;
    OWNED struct text out = {0};
    text_puts(&out, "belay: profile of ");
    text_escape(&out, ESCAPE_QUOTED, program_invocation_short_name,
                strlen(program_invocation_short_name));
    text_printf(&out, " (process %d): %s in commands, ", getpid(),
                words_of_duration(profile.total_ns).text);
    text_printf(&out, "%s in %" PRIu64 " build%s\n", words_of_duration(profile.build_ns).text,
                profile.build_count, text_plural(profile.build_count));
    if (profile.rows.count) {
        qsort(profile.rows.items, profile.rows.count, sizeof *profile.rows.items, compare_totals);
        text_printf(&out, "  %6s %8s %10s %10s %10s %13s  command\n", "share", "count", "total",
                    "mean", "longest", "bytes");
    }
    ARRAY_FOR_EACH(row, &profile.rows)
        put_row(&out, row);
    if (profile.untimed_count)
        text_printf(&out, "  and %" PRIu64 " that failed, did not finish or had no times\n",
                    profile.untimed_count);
    finding_print("%s", text_string(&out));
}

void profile_forget(void)
{
    ARRAY_FOR_EACH(row, &profile.rows)
        free(row->name);
    ARRAY_FREE(&profile.rows);
    profile = (struct profile){0};
}
