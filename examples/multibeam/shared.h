/* What the host and the kernels agree on. This is both C and OpenCL C. */
#ifndef MULTIBEAM_SHARED_H
#define MULTIBEAM_SHARED_H

#define SAMPLE_COUNT 1048576
#define MOST_HITS 4096

/* The baseline is measured in blocks of bins of one FFT length. */
#define BASELINE_FFT 32768
#define BASELINE_BLOCK 128

/* Pulses and triplets are sought in windows of this many spectra. */
#define WINDOW_ROWS 128
#define PERIOD_UNIT 256 /* periods are in these parts of a row */
#define SHORTEST_PERIOD (8 * PERIOD_UNIT)
#define LONGEST_PERIOD (WINDOW_ROWS * PERIOD_UNIT / 3)

/* A Gaussian is fitted to the whole of a bin's power over time, averaged down to this. */
#define BEAM_POINTS 64
#define BEAM_REACH 10 /* points on each side of the peak */
/* The points from the peak at which the telescope's beam has half its power. */
#define BEAM_HALF_WIDTH 4.5F

enum signal_kind { SIGNAL_SPIKE, SIGNAL_GAUSSIAN, SIGNAL_PULSE, SIGNAL_TRIPLET, SIGNAL_KINDS };

struct hit {
    int kind, bin;
    float row, row_span, period; /* in rows */
    float power, score;
};

struct hits {
    int count; /* which may be more than there was room for */
    struct hit items[MOST_HITS];
};

#endif
