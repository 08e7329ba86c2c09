/* A search of radio samples for narrow-band signals. It is an ordinary OpenCL program, and any
 * failure ends it with a message. */
#ifndef MULTIBEAM_H
#define MULTIBEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <CL/cl.h>

#include "shared.h"

#define SAMPLE_RATE_HZ 9765.625
#define CENTRE_HZ 1420986328.125
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { SHORTEST_FFT = 8, LONGEST_FFT = 131072, MOST_INJECTIONS = 64 };

/* What is injected, and what is found. */
struct signal {
    enum signal_kind kind;
    double frequency_hz; /* from the centre, at time 0 */
    double chirp_hz_per_s;
    double time_s, span_s; /* its middle and its length */
    double period_s;
    double power; /* as a multiple of the noise in one bin */
    double score; /* as a multiple of the threshold */
    unsigned fft_length;
};

struct options {
    const char *input_path, *save_path, *waterfall_path;
    struct signal injections[MOST_INJECTIONS];
    size_t injection_count;
    unsigned fft_lengths; /* powers of two, added up */
    double seed, chirp_limit, chirp_step, threshold, period_iterations, platform;
    bool is_noise, uses_sleep;
};

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* options.c */
struct options options_read(int argc, char **argv);

/* samples.c: SAMPLE_COUNT pairs of floats, which the caller frees. */
float *samples_obtain(const struct options *options);

/* device.c */
struct device {
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    bool uses_sleep;
};

struct argument {
    size_t size_bytes;
    const void *value;
};
#define ARGUMENT(type, value)                                                                      \
    {                                                                                              \
        sizeof(type), &(type)                                                                      \
        {                                                                                          \
            value                                                                                  \
        }                                                                                          \
    }

void device_check(cl_int status, const char *what);
struct device device_open(const struct options *options);
void device_close(struct device *device);
cl_mem device_allocate(const struct device *device, size_t size_bytes, const void *content);
void device_launch(const struct device *device, const char *name, size_t columns, size_t rows,
                   const struct argument *arguments, size_t count);
#define LAUNCH(device, kernel, columns, rows, ...)                                                 \
    device_launch(device, kernel, columns, rows, (const struct argument[]){__VA_ARGS__},           \
                  sizeof((const struct argument[]){__VA_ARGS__}) / sizeof(struct argument))
/* Both wait for all earlier commands, by polling under -use_sleep. */
void device_read(const struct device *device, cl_mem buffer, size_t size_bytes, void *out);
void device_wait(const struct device *device);

/* fft.c: transforms all of `buffer` in place, in pieces of `length`, without scaling. */
struct fft *fft_create(struct device *device, cl_mem buffer, unsigned length);
void fft_run(struct fft *fft, bool is_inverse);
void fft_destroy(struct fft *fft);

/* signals.c */
struct signals {
    struct signal *items;
    size_t count;
    double trials[SIGNAL_KINDS]; /* how many chances noise has had to pass for each kind */
};

extern const char *const signal_names[SIGNAL_KINDS];
void signals_add(struct signals *signals, const struct signal *signal);
/* Prints the best sighting of each signal, and the totals. */
void signals_print(struct signals *signals, double threshold);

/* search.c */
void search(struct device *device, const struct options *options, const float *samples,
            struct signals *signals);

/* waterfall.c: `power` is SAMPLE_COUNT values, in rows of WATERFALL_BINS. */
enum { WATERFALL_BINS = 2048 };
void waterfall_draw(const float *power, const char *path);

#endif
