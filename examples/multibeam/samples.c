/* The samples to search: from a file, or noise with signals in it. */
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "multibeam.h"

/* SplitMix64, so that a seed gives the same samples everywhere. In (0, 1]. */
static double random_fraction(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double)(((bits ^ bits >> 31) >> 11) + 1) * 0x1p-53;
}

/* How much of its full power a signal has at a sample. All but a Gaussian fill whole spectra. */
static double envelope(const struct signal *signal, size_t sample)
{
    double row_s = signal->fft_length / SAMPLE_RATE_HZ, period = signal->period_s / row_s;
    double row = floor((double)sample / signal->fft_length), own = floor(signal->time_s / row_s);
    if (signal->kind == SIGNAL_GAUSSIAN) {
        double points = ((double)sample - signal->time_s * SAMPLE_RATE_HZ) * BEAM_POINTS /
                        SAMPLE_COUNT / BEAM_HALF_WIDTH;
        return exp2(-points * points);
    }
    if (signal->kind == SIGNAL_PULSE)
        return floor(row / WINDOW_ROWS) == floor(own / WINDOW_ROWS) &&
               floor(ceil((row - own) / period) * period) == row - own;
    return row == own || (signal->kind == SIGNAL_TRIPLET && fabs(row - own) == round(period));
}

/* At the middle of the nearest bin, where its power is as asked. */
static void inject(float complex *samples, const struct signal *signal)
{
    double bin_hz = SAMPLE_RATE_HZ / signal->fft_length;
    double frequency_hz = round(signal->frequency_hz / bin_hz) * bin_hz;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        double t = (double)i / SAMPLE_RATE_HZ;
        double power = signal->power * envelope(signal, i) / signal->fft_length;
        double turns = (frequency_hz + signal->chirp_hz_per_s * t / 2) * t;
        if (power > 0)
            samples[i] += (float complex)(sqrt(power) * cexp(2 * M_PI * I * turns));
    }
}

static void generate(float complex *samples, const struct options *options)
{
    uint64_t state = (uint64_t)options->seed;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        double size = sqrt(-log(random_fraction(&state)));
        samples[i] = (float complex)(size * cexp(2 * M_PI * I * random_fraction(&state)));
    }
    for (size_t i = 0; i < options->injection_count; i++)
        inject(samples, &options->injections[i]);
    /* A receiver's gain is neither 1 nor flat, which is what the baseline is smoothed for. */
    for (size_t i = SAMPLE_COUNT; i-- > 0;)
        samples[i] = 3 * samples[i] + (i ? samples[i - 1] : 0);
}

static void load(float *samples, const char *path)
{
    FILE *file = fopen(path, "rb");
    size_t count = file ? fread(samples, sizeof(cl_float2), SAMPLE_COUNT, file) : 0;
    if (!file || ferror(file))
        fail("cannot read '%s': %s", path, strerror(errno));
    if (count < SAMPLE_COUNT || fgetc(file) != EOF)
        fail("'%s' has %s than %d pairs of floats", path, count < SAMPLE_COUNT ? "fewer" : "more",
             SAMPLE_COUNT);
    fclose(file);
    for (size_t i = 0; i < 2 * (size_t)SAMPLE_COUNT; i++)
        if (!(fabsf(samples[i]) < 1e10F))
            fail("sample %zu of '%s' is %g; is the file raw floats?", i / 2, path, samples[i]);
}

float *samples_obtain(const struct options *options)
{
    void *samples = malloc(SAMPLE_COUNT * sizeof(cl_float2));
    if (!samples)
        fail("out of memory");
    if (options->input_path)
        load(samples, options->input_path);
    else
        generate(samples, options);
    if (options->save_path) {
        FILE *file = fopen(options->save_path, "wb");
        if (!file || fwrite(samples, sizeof(cl_float2), SAMPLE_COUNT, file) != SAMPLE_COUNT ||
            fclose(file))
            fail("cannot write '%s': %s", options->save_path, strerror(errno));
    }
    return samples;
}
