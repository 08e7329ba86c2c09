/* The lines of --trace. A call, or a short cycle of calls, that repeats is written once and then
 * counted. */
#include "guard/trace/outputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "guard/trace/words.h"
#include "report/finding.h"

enum { LONGEST_CYCLE = 8 };
/* A loop that never ends is what one most wants to see. */
static const uint64_t longest_silence_ns = 10000000000;

static struct folder {
    struct line {
        char *words;
        uint64_t duration_ns; /* at its latest repeat */
    } written[LONGEST_CYCLE]; /* the latest first */
    size_t period;            /* how many of them are being repeated; 0 if none */
    uint64_t matched, matched_ns, since_ns;
} folder;

static void write_line(const char *words, uint64_t duration_ns)
{
    finding_print("belay: trace: %s [%s]\n", words, words_of_duration(duration_ns).text);
}

static void write_call(struct line line)
{
    write_line(line.words, line.duration_ns);
    free(folder.written[LONGEST_CYCLE - 1].words);
    memmove(folder.written + 1, folder.written, sizeof folder.written - sizeof line);
    folder.written[0] = line;
}

static void write_count(uint64_t rounds)
{
    OWNED struct text words = {0};
    if (folder.period == 1)
        text_puts(&words, "... the last call");
    else
        text_printf(&words, "... the last %zu calls", folder.period);
    text_printf(&words, ", %" PRIu64 " more times", rounds);
    write_line(text_string(&words), folder.matched_ns);
}

void lines_flush(void)
{
    size_t period = folder.period;
    if (!period)
        return;
    uint64_t rounds = folder.matched / period, rest = folder.matched % period;
    for (size_t i = 0; i < rest; i++)
        folder.matched_ns -= folder.written[period - 1 - i].duration_ns;
    if (rounds > 1)
        write_count(rounds);
    else
        rest = folder.matched;
    /* Each line that is written moves the next of the cycle into the same place. */
    for (; rest; rest--) {
        struct line line = folder.written[period - 1];
        if ((line.words = strdup(line.words)))
            write_call(line);
    }
    folder.period = folder.matched = folder.matched_ns = 0;
}

static bool is_same(const struct line *line, const char *words)
{
    return line->words && !strcmp(line->words, words);
}

static struct line *expected_line(void)
{
    return &folder.written[folder.period - 1 - folder.matched % folder.period];
}

/* A cycle such as flush, poll, poll would be taken for a poll that repeats once. */
static void lengthen_cycle(const char *words)
{
    for (size_t period = folder.period + 1; period <= LONGEST_CYCLE; period++) {
        bool fits =
            folder.matched < period && is_same(&folder.written[period - 1 - folder.matched], words);
        for (size_t i = 0; fits && folder.period && i < folder.matched; i++)
            fits = is_same(&folder.written[period - 1 - i],
                           folder.written[folder.period - 1 - i % folder.period].words);
        if (fits) {
            folder.period = period;
            return;
        }
    }
}

void lines_add(char *words, uint64_t began_ns, uint64_t ended_ns)
{
    if (folder.period && !is_same(expected_line(), words))
        lengthen_cycle(words);
    if (folder.period &&
        (!is_same(expected_line(), words) ||
         (ended_ns - folder.since_ns > longest_silence_ns && folder.matched % folder.period == 0)))
        lines_flush();
    if (!folder.period) {
        lengthen_cycle(words);
        folder.since_ns = ended_ns;
    }
    if (!folder.period) {
        write_call((struct line){words, ended_ns - began_ns});
        return;
    }
    folder.matched_ns += expected_line()->duration_ns = ended_ns - began_ns;
    folder.matched++;
    free(words);
}

void lines_forget(void)
{
    for (size_t i = 0; i < LONGEST_CYCLE; i++)
        free(folder.written[i].words);
    folder = (struct folder){0};
}
