/* One signal is seen at many lengths and drift rates. Only its best sighting is printed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "multibeam.h"

const char *const signal_names[SIGNAL_KINDS] = {"Spike", "Gaussian", "Pulse", "Triplet"};

void signals_add(struct signals *signals, const struct signal *signal)
{
    bool is_full = !(signals->count & (signals->count - 1));
    if (is_full) {
        struct signal *items = realloc(signals->items, (2 * signals->count + 1) * sizeof *signal);
        if (!items)
            fail("out of memory");
        signals->items = items;
    }
    signals->items[signals->count++] = *signal;
}

static double frequency_at(const struct signal *signal, double time_s)
{
    return signal->frequency_hz + signal->chirp_hz_per_s * time_s;
}

static bool is_same(const struct signal *one, const struct signal *other)
{
    double bins_hz = SAMPLE_RATE_HZ / one->fft_length + SAMPLE_RATE_HZ / other->fft_length;
    double drift_hz = fabs(one->chirp_hz_per_s - other->chirp_hz_per_s) * other->span_s;
    return one->kind == other->kind &&
           fabs(one->time_s - other->time_s) < (one->span_s + other->span_s) / 2 &&
           fabs(frequency_at(one, other->time_s) - frequency_at(other, other->time_s)) <=
               bins_hz + drift_hz;
}

static int compare(const void *first, const void *second)
{
    const struct signal *one = first, *other = second;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    return (one->score < other->score) - (one->score > other->score);
}

static void print(const struct signal *signal)
{
    bool is_long = signal->fft_length >= 1024;
    printf("%s: peak=%.2f, time=%.2f, ", signal_names[signal->kind], signal->power, signal->time_s);
    if (signal->period_s > 0)
        printf("period=%.4f, ", signal->period_s);
    printf("d_freq=%.2f, chirp=%.3f, fft_len=%u%s\n",
           CENTRE_HZ + frequency_at(signal, signal->time_s), signal->chirp_hz_per_s,
           signal->fft_length / (is_long ? 1024 : 1), is_long ? "k" : "");
}

void signals_print(struct signals *signals, double threshold)
{
    size_t kept = 0, counts[SIGNAL_KINDS] = {0};
    if (signals->count)
        qsort(signals->items, signals->count, sizeof *signals->items, compare);
    for (size_t i = 0; i < signals->count; i++) {
        size_t better = 0;
        while (better < kept && !is_same(&signals->items[better], &signals->items[i]))
            better++;
        if (better < kept)
            continue;
        print(&signals->items[i]);
        counts[signals->items[i].kind]++;
        signals->items[kept++] = signals->items[i];
    }
    for (size_t kind = 0; kind < SIGNAL_KINDS; kind++)
        printf("%s count: %zu (noise alone is expected to give at most %.3g)\n", signal_names[kind],
               counts[kind], signals->trials[kind] * exp(-threshold));
}
