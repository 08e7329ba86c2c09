/* Smooths the baseline, and then searches the spectra of each length at each drift rate. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "multibeam.h"

#define MEM(buffer) ARGUMENT(cl_mem, buffer)

enum { MOST_PERIODS = 512, MOST_FOLDS = WINDOW_ROWS * PERIOD_UNIT / SHORTEST_PERIOD };

struct searcher {
    struct device *device;
    const struct options *options;
    struct signals *signals;
    cl_mem samples, dechirped, spectra, power, scratch, hits, periods, fold_thresholds;
    struct fft *ffts[32]; /* by the length's logarithm */
    size_t period_count;
    double phase_count; /* of all periods */
    double chirp_hz_per_s;
    unsigned length;
};

/* Where a weighted sum of points, each the mean of `rows` powers of noise, lies with a chance of at
 * most e^-threshold. This is Chernoff's bound. No weight may be above 1. */
static float sum_threshold(const double *weights, size_t count, double rows, double threshold)
{
    const int steps = 1000;
    double lowest = INFINITY;
    for (int step = 1; step < steps; step++) {
        double slope = (double)step / steps, sum = threshold / rows;
        for (size_t i = 0; i < count; i++)
            sum -= log1p(-slope * weights[i]);
        lowest = fmin(lowest, sum / slope);
    }
    return (float)lowest;
}

/* From one period to the next, the last fold moves by about a row. */
static void prepare_folds(struct searcher *searcher)
{
    cl_int periods[MOST_PERIODS];
    for (int period = SHORTEST_PERIOD; period <= LONGEST_PERIOD; period += period / WINDOW_ROWS) {
        periods[searcher->period_count++] = period;
        searcher->phase_count += ceil((double)period / PERIOD_UNIT);
    }
    float thresholds[MOST_FOLDS + 1] = {0};
    for (int folds = 1; folds <= MOST_FOLDS; folds++)
        thresholds[folds] =
            (float)folds * sum_threshold(&(double){1}, 1, folds, searcher->options->threshold);
    searcher->periods =
        device_allocate(searcher->device, searcher->period_count * sizeof *periods, periods);
    searcher->fold_thresholds = device_allocate(searcher->device, sizeof thresholds, thresholds);
}

static void copy_samples(const struct searcher *searcher, cl_mem from, cl_mem to)
{
    device_check(clEnqueueCopyBuffer(searcher->device->queue, from, to, 0, 0,
                                     SAMPLE_COUNT * sizeof(cl_float2), 0, NULL, NULL),
                 "clEnqueueCopyBuffer");
}

static struct fft *transform(struct searcher *searcher, cl_mem samples, unsigned length)
{
    struct fft **fft = &searcher->ffts[__builtin_ctz(length)];
    if (!*fft)
        *fft = fft_create(searcher->device, searcher->spectra, length);
    copy_samples(searcher, samples, searcher->spectra);
    fft_run(*fft, false);
    return *fft;
}

static void smooth_baseline(struct searcher *searcher)
{
    struct fft *fft = transform(searcher, searcher->samples, BASELINE_FFT);
    LAUNCH(searcher->device, "measure_baseline", BASELINE_FFT / BASELINE_BLOCK, 1,
           MEM(searcher->spectra), MEM(searcher->scratch));
    LAUNCH(searcher->device, "flatten_baseline", SAMPLE_COUNT, 1, MEM(searcher->spectra),
           MEM(searcher->scratch));
    fft_run(fft, true);
    copy_samples(searcher, searcher->spectra, searcher->samples);
}

static void measure_power(struct searcher *searcher, cl_mem samples, unsigned length)
{
    searcher->length = length;
    transform(searcher, samples, length);
    LAUNCH(searcher->device, "measure_power", SAMPLE_COUNT, 1, MEM(searcher->spectra),
           MEM(searcher->power), ARGUMENT(cl_float, 1.0F / (float)length));
}

static void draw(struct searcher *searcher)
{
    static float power[SAMPLE_COUNT];
    measure_power(searcher, searcher->samples, WATERFALL_BINS);
    device_read(searcher->device, searcher->power, sizeof power, power);
    waterfall_draw(power, searcher->options->waterfall_path);
}

static void find_gaussians(const struct searcher *searcher)
{
    double weights[2 * BEAM_REACH + 1];
    for (int i = -BEAM_REACH; i <= BEAM_REACH; i++)
        weights[i + BEAM_REACH] = exp2(-pow((double)i / BEAM_HALF_WIDTH, 2));
    unsigned length = searcher->length, centres = BEAM_POINTS - 2 * BEAM_REACH;
    float threshold =
        sum_threshold(weights, COUNT(weights), (double)SAMPLE_COUNT / length / BEAM_POINTS,
                      searcher->options->threshold);
    LAUNCH(searcher->device, "average_rows", length, BEAM_POINTS, MEM(searcher->power),
           MEM(searcher->scratch));
    LAUNCH(searcher->device, "find_gaussians", length, centres, MEM(searcher->scratch),
           MEM(searcher->hits), ARGUMENT(cl_float, threshold));
    searcher->signals->trials[SIGNAL_GAUSSIAN] += length * centres;
}

static void find_repeats(const struct searcher *searcher)
{
    size_t length = searcher->length, windows = SAMPLE_COUNT / length / WINDOW_ROWS;
    size_t periods = searcher->period_count;
    size_t launches = (size_t)fmin(searcher->options->period_iterations, (double)periods);
    for (size_t i = 0; i < launches; i++) {
        LAUNCH(searcher->device, "find_pulses", length, windows, MEM(searcher->power),
               MEM(searcher->hits), MEM(searcher->periods), MEM(searcher->fold_thresholds),
               ARGUMENT(cl_int, (cl_int)(periods * i / launches)),
               ARGUMENT(cl_int, (cl_int)(periods * (i + 1) / launches)));
        if (launches > 1) /* which gives the screen its turn */
            device_wait(searcher->device);
    }
    LAUNCH(searcher->device, "find_triplets", length, windows, MEM(searcher->power),
           MEM(searcher->hits), ARGUMENT(cl_float, (float)searcher->options->threshold / 3));
    double *trials = searcher->signals->trials;
    trials[SIGNAL_PULSE] += (double)(length * windows) * searcher->phase_count;
    trials[SIGNAL_TRIPLET] += (double)(length * windows) * WINDOW_ROWS * WINDOW_ROWS / 4;
}

static void collect_hits(const struct searcher *searcher)
{
    static struct hits hits;
    device_read(searcher->device, searcher->hits, sizeof hits, &hits);
    int length = (int)searcher->length;
    if (hits.count > MOST_HITS)
        fail("%d hits at length %d are more than the limit of %d; raise -threshold", hits.count,
             length, MOST_HITS);
    double row_s = length / SAMPLE_RATE_HZ;
    for (const struct hit *hit = hits.items; hit < hits.items + hits.count; hit++)
        signals_add(searcher->signals,
                    &(struct signal){.kind = (enum signal_kind)hit->kind,
                                     .frequency_hz =
                                         (hit->bin - (hit->bin < length / 2 ? 0 : length)) / row_s,
                                     .chirp_hz_per_s = searcher->chirp_hz_per_s,
                                     .time_s = hit->row * row_s,
                                     .span_s = hit->row_span * row_s,
                                     .period_s = hit->period * row_s,
                                     .power = hit->power,
                                     .score = hit->score,
                                     .fft_length = searcher->length});
}

static void search_length(struct searcher *searcher, unsigned length)
{
    size_t rows = SAMPLE_COUNT / length;
    device_check(clEnqueueFillBuffer(searcher->device->queue, searcher->hits, &(cl_int){0},
                                     sizeof(cl_int), 0, sizeof(cl_int), 0, NULL, NULL),
                 "clEnqueueFillBuffer");
    measure_power(searcher, searcher->dechirped, length);
    LAUNCH(searcher->device, "find_spikes", length, rows, MEM(searcher->power), MEM(searcher->hits),
           ARGUMENT(cl_float, (float)searcher->options->threshold));
    searcher->signals->trials[SIGNAL_SPIKE] += SAMPLE_COUNT;
    if (rows >= BEAM_POINTS)
        find_gaussians(searcher);
    if (rows >= WINDOW_ROWS)
        find_repeats(searcher);
    collect_hits(searcher);
}

/* Wide bins need fewer drift rates: one for each bin that a signal could cross in the beam. */
static void search_chirp(struct searcher *searcher, long step)
{
    const struct options *options = searcher->options;
    const double beam_s = 2.0 * BEAM_REACH / BEAM_POINTS * SAMPLE_COUNT / SAMPLE_RATE_HZ;
    searcher->chirp_hz_per_s = (double)step * options->chirp_step;
    double turns = searcher->chirp_hz_per_s / 2 / (SAMPLE_RATE_HZ * SAMPLE_RATE_HZ);
    LAUNCH(searcher->device, "dechirp", SAMPLE_COUNT, 1, MEM(searcher->samples),
           MEM(searcher->dechirped), ARGUMENT(cl_ulong, (cl_ulong)llround(ldexp(turns, 64))));
    for (unsigned length = SHORTEST_FFT; length <= LONGEST_FFT; length *= 2) {
        long stride = (long)fmax(SAMPLE_RATE_HZ / length / beam_s / options->chirp_step, 1);
        if (options->fft_lengths & length && step % stride == 0)
            search_length(searcher, length);
    }
}

static void show_progress(long done, long all)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\rProgress: %ld%%%s", 100 * done / all, done == all ? "\n" : "");
    else if (4 * done / all > 4 * (done - 1) / all)
        fprintf(stderr, "Progress: %ld%%\n", 100 * done / all);
}

void search(struct device *device, const struct options *options, const float *samples,
            struct signals *signals)
{
    const size_t complex_bytes = SAMPLE_COUNT * sizeof(cl_float2), real_bytes = complex_bytes / 2;
    struct searcher searcher = {.device = device,
                                .options = options,
                                .signals = signals,
                                .samples = device_allocate(device, complex_bytes, samples),
                                .dechirped = device_allocate(device, complex_bytes, NULL),
                                .spectra = device_allocate(device, complex_bytes, NULL),
                                .power = device_allocate(device, real_bytes, NULL),
                                .scratch = device_allocate(device, real_bytes, NULL),
                                .hits = device_allocate(device, sizeof(struct hits), NULL)};
    prepare_folds(&searcher);
    smooth_baseline(&searcher);
    if (options->waterfall_path)
        draw(&searcher);
    long last = (long)(options->chirp_limit / options->chirp_step + 1e-6);
    for (long step = -last; step <= last; step++) {
        search_chirp(&searcher, step);
        show_progress(step + last + 1, 2 * last + 1);
    }
    device_wait(device);
    for (size_t i = 0; i < COUNT(searcher.ffts); i++)
        fft_destroy(searcher.ffts[i]);
    const cl_mem buffers[] = {searcher.samples, searcher.dechirped,      searcher.spectra,
                              searcher.power,   searcher.scratch,        searcher.hits,
                              searcher.periods, searcher.fold_thresholds};
    for (size_t i = 0; i < COUNT(buffers); i++)
        clReleaseMemObject(buffers[i]);
}
