/* The build puts shared.h before this. Power is in rows of one spectrum each, and is scaled so that
 * noise has a mean of 1. */

kernel void measure_baseline(global const float2 *spectra, global float *baseline)
{
    int block = get_global_id(0);
    float sum = 0;
    for (int start = block * BASELINE_BLOCK; start < SAMPLE_COUNT; start += BASELINE_FFT)
        for (int i = start; i < start + BASELINE_BLOCK; i++)
            sum += dot(spectra[i], spectra[i]);
    baseline[block] = sum / (BASELINE_BLOCK * (SAMPLE_COUNT / BASELINE_FFT));
}

/* Scales for the inverse transform too, so that the samples come back with a variance of 1. */
kernel void flatten_baseline(global float2 *spectra, global const float *baseline)
{
    const int blocks = BASELINE_FFT / BASELINE_BLOCK, reach = 2;
    int i = get_global_id(0);
    float level = 0;
    for (int step = -reach; step <= reach; step++)
        level += baseline[(i / BASELINE_BLOCK + step + blocks) % blocks] / (2 * reach + 1);
    spectra[i] *= level > 0 ? rsqrt(level * BASELINE_FFT) : 0;
}

/* The phase reaches thousands of turns, which a float cannot hold, so `rate` is in fixed point and
 * whole turns overflow away. */
kernel void dechirp(global const float2 *samples, global float2 *out, ulong rate)
{
    ulong i = get_global_id(0);
    float half_turns = as_int((uint)(rate * i * i >> 32)) * 0x1p-31f;
    float c = cospi(half_turns), s = sinpi(half_turns);
    float2 sample = samples[i];
    out[i] = (float2)(sample.x * c + sample.y * s, sample.y * c - sample.x * s);
}

kernel void measure_power(global const float2 *spectra, global float *power, float scale)
{
    int i = get_global_id(0);
    power[i] = dot(spectra[i], spectra[i]) * scale;
}

void record(global struct hits *hits, struct hit hit)
{
    int slot = atomic_inc(&hits->count);
    if (slot < MOST_HITS)
        hits->items[slot] = hit;
}

kernel void find_spikes(global const float *power, global struct hits *hits, float threshold)
{
    int bin = get_global_id(0), row = get_global_id(1), length = get_global_size(0);
    float peak = power[row * length + bin];
    if (peak > threshold)
        record(hits, (struct hit){SIGNAL_SPIKE, bin, row + 0.5f, 1, 0, peak, peak / threshold});
}

kernel void average_rows(global const float *power, global float *points)
{
    int bin = get_global_id(0), point = get_global_id(1), length = get_global_size(0);
    int rows = SAMPLE_COUNT / length / BEAM_POINTS;
    float sum = 0;
    for (int row = point * rows; row < (point + 1) * rows; row++)
        sum += power[row * length + bin];
    points[point * length + bin] = sum / rows;
}

float beam(int distance)
{
    return exp2(-distance * distance / (BEAM_HALF_WIDTH * BEAM_HALF_WIDTH));
}

/* A source that drifts through the beam: enough power under the beam's shape, and a good fit. */
kernel void find_gaussians(global const float *points, global struct hits *hits, float threshold)
{
    const float worst_misfit = 2.5f;
    int bin = get_global_id(0), centre = get_global_id(1) + BEAM_REACH, length = get_global_size(0);
    int rows = SAMPLE_COUNT / length / BEAM_POINTS;
    float sum = 0, weights = 0, squares = 0, misfit = 0;
    for (int step = -BEAM_REACH; step <= BEAM_REACH; step++) {
        sum += beam(step) * points[(centre + step) * length + bin];
        weights += beam(step);
        squares += beam(step) * beam(step);
    }
    if (sum <= threshold)
        return;
    float peak = (sum - weights) / squares;
    for (int point = 0; point < BEAM_POINTS; point++) {
        float signal = peak * beam(point - centre);
        float error = points[point * length + bin] - 1 - signal;
        misfit += error * error * rows / (1 + 2 * signal) / BEAM_POINTS;
    }
    if (misfit < worst_misfit)
        record(hits, (struct hit){SIGNAL_GAUSSIAN, bin, (centre + 0.5f) * rows,
                                  2 * BEAM_REACH * rows, 0, peak,
                                  (sum - weights) / (threshold - weights)});
}

void load_window(float window[WINDOW_ROWS], global const float *power)
{
    int bin = get_global_id(0), first = get_global_id(1) * WINDOW_ROWS, length = get_global_size(0);
    for (int row = 0; row < WINDOW_ROWS; row++)
        window[row] = power[(first + row) * length + bin];
}

/* Folds a window at each of periods[first..past). `thresholds` is by the number of folds. */
kernel void find_pulses(global const float *power, global struct hits *hits, constant int *periods,
                        constant float *thresholds, int first, int past)
{
    float window[WINDOW_ROWS], best_score = 1, best_power = 0;
    int best_period = 0;
    load_window(window, power);
    for (int i = first; i < past; i++) {
        int period = periods[i], folds = WINDOW_ROWS * PERIOD_UNIT / period;
        float highest = 0;
        for (int phase = 0; phase < period; phase += PERIOD_UNIT) {
            float sum = 0;
            for (int fold = 0; fold < folds; fold++)
                sum += window[(uint)(phase + fold * period) / PERIOD_UNIT];
            highest = fmax(highest, sum);
        }
        if (highest / thresholds[folds] > best_score) {
            best_score = highest / thresholds[folds];
            best_power = highest / folds;
            best_period = period;
        }
    }
    if (best_period)
        record(hits,
               (struct hit){SIGNAL_PULSE, get_global_id(0), (get_global_id(1) + 0.5f) * WINDOW_ROWS,
                            WINDOW_ROWS, (float)best_period / PERIOD_UNIT, best_power, best_score});
}

/* Three evenly spaced peaks, with quiet between them. */
kernel void find_triplets(global const float *power, global struct hits *hits, float threshold)
{
    float window[WINDOW_ROWS], best = threshold;
    int best_middle = 0, best_gap = 0;
    load_window(window, power);
    for (int middle = 2; middle < WINDOW_ROWS - 2; middle++) {
        if (window[middle] <= threshold)
            continue;
        for (int gap = 2; gap <= min(middle, WINDOW_ROWS - 1 - middle); gap++) {
            float weakest = fmin(window[middle], fmin(window[middle - gap], window[middle + gap]));
            if (weakest > best && window[middle - gap / 2] < threshold &&
                window[middle + gap / 2] < threshold) {
                best = weakest;
                best_middle = middle;
                best_gap = gap;
            }
        }
    }
    if (best_gap)
        record(hits, (struct hit){SIGNAL_TRIPLET, get_global_id(0),
                                  get_global_id(1) * WINDOW_ROWS + best_middle + 0.5f,
                                  2 * best_gap + 1, best_gap, best, best / threshold});
}
