#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "multibeam.h"

static const char help[] =
    "Usage: multibeam [OPTIONS] [FILE]\n"
    "Search 1,048,576 complex samples at 9765.625 Hz for spikes, Gaussians, pulses and triplets.\n"
    "FILE holds them as pairs of floats. Without it they are generated, with a signal of each "
    "kind.\n\n"
    "  -inject KIND,HZ,SECONDS,POWER,FFT_LEN,CHIRP[,PERIOD]  Generate this signal instead\n"
    "  -noise                    Generate no signal\n"
    "  -seed N                   Of the generated noise (1)\n"
    "  -save FILE                Write the samples\n"
    "  -fft_len N,N...           Search only at these lengths (all from 8 to 131072)\n"
    "  -chirp_limit HZ_PER_S     The fastest drift, either way (0.125)\n"
    "  -chirp_step HZ_PER_S      Between drift rates (0.0078125)\n"
    "  -threshold T              Noise passes one trial in e^T (24)\n"
    "  -waterfall FILE.png       Draw power by frequency and time\n"
    "  -use_sleep                Wait by polling events between sleeps\n"
    "  -period_iterations_num N  Split each pulse search into N launches (1)\n"
    "  -platform N               Which OpenCL platform to use (0)\n";

static const char *const demonstration[] = {
    "spike,4257.2,63.75,90,65536,0.0625",
    "gaussian,-1830,41,9,4096,0",
    "pulse,2600,20,9,512,0,0.83",
    "triplet,-3700,88,30,128,0,0.21",
};

static const struct number_option {
    const char *name;
    size_t offset;
    double least, most;
    bool is_whole;
} number_options[] = {
    {"-seed", offsetof(struct options, seed), 0, 1e15, true},
    {"-chirp_limit", offsetof(struct options, chirp_limit), 0, 100, false},
    {"-chirp_step", offsetof(struct options, chirp_step), 1e-4, 100, false},
    {"-threshold", offsetof(struct options, threshold), 10, 1000, false},
    {"-period_iterations_num", offsetof(struct options, period_iterations), 1, 1e6, true},
    {"-platform", offsetof(struct options, platform), 0, 15, true},
};

/* Returns how many numbers the list has. */
static size_t read_numbers(const char *list, double *numbers, size_t capacity)
{
    const char *next = list;
    for (size_t count = 0; count < capacity;) {
        char *end;
        numbers[count] = strtod(next, &end);
        if (end == next || !isfinite(numbers[count++]) || (*end && *end != ','))
            break;
        if (!*end)
            return count;
        next = end + 1;
    }
    fail("'%s' is not %s", list, capacity == 1 ? "a number" : "the right list of numbers");
}

static unsigned as_fft_length(double number)
{
    for (unsigned length = SHORTEST_FFT; length <= LONGEST_FFT; length *= 2)
        if (number == length)
            return length;
    fail("the FFT length %g is not a power of two from %d to %d", number, SHORTEST_FFT,
         LONGEST_FFT);
}

static void add_injection(struct options *options, const char *text)
{
    size_t length = strcspn(text, ",");
    enum signal_kind kind = 0;
    while (kind < SIGNAL_KINDS && (strlen(signal_names[kind]) != length ||
                                   strncasecmp(text, signal_names[kind], length) != 0))
        kind++;
    double numbers[6] = {0};
    bool has_period = kind == SIGNAL_PULSE || kind == SIGNAL_TRIPLET;
    if (kind == SIGNAL_KINDS || !text[length] ||
        read_numbers(text + length + 1, numbers, COUNT(numbers)) != 5U + has_period ||
        numbers[2] < 0 || (has_period && numbers[5] <= 0))
        fail("'%s' is not a spike, a gaussian, or a pulse or triplet with a period; see -help",
             text);
    if (options->injection_count == MOST_INJECTIONS)
        fail("at most %d signals can be injected", MOST_INJECTIONS);
    options->injections[options->injection_count++] =
        (struct signal){.kind = kind,
                        .frequency_hz = numbers[0],
                        .time_s = numbers[1],
                        .power = numbers[2],
                        .fft_length = as_fft_length(numbers[3]),
                        .chirp_hz_per_s = numbers[4],
                        .period_s = numbers[5]};
}

static void set_number(struct options *options, const char *name, const char *value)
{
    const struct number_option *option = number_options;
    while (strcmp(option->name, name) != 0)
        if (++option == number_options + COUNT(number_options))
            fail("unknown option '%s'; see -help", name);
    double *number = (double *)((char *)options + option->offset);
    read_numbers(value, number, 1);
    if (*number < option->least || *number > option->most ||
        (option->is_whole && *number != floor(*number)))
        fail("%s takes a %snumber from %g to %g", name, option->is_whole ? "whole " : "",
             option->least, option->most);
}

static void set_value(struct options *options, const char *name, const char *value)
{
    double lengths[32];
    if (!strcmp(name, "-inject"))
        add_injection(options, value);
    else if (!strcmp(name, "-save"))
        options->save_path = value;
    else if (!strcmp(name, "-waterfall"))
        options->waterfall_path = value;
    else if (!strcmp(name, "-fft_len"))
        for (size_t i = read_numbers(value, lengths, COUNT(lengths)); i-- > 0;)
            options->fft_lengths |= as_fft_length(lengths[i]);
    else
        set_number(options, name, value);
}

struct options options_read(int argc, char **argv)
{
    struct options options = {.seed = 1,
                              .chirp_limit = 0.125,
                              .chirp_step = 1.0 / 128,
                              .threshold = 24,
                              .period_iterations = 1};
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (!strcmp(word, "-help") || !strcmp(word, "--help"))
            exit(fputs(help, stdout) < 0);
        else if (!strcmp(word, "-use_sleep"))
            options.uses_sleep = true;
        else if (!strcmp(word, "-noise"))
            options.is_noise = true;
        else if (*word != '-' && !options.input_path)
            options.input_path = word;
        else if (++i < argc)
            set_value(&options, word, argv[i]);
        else
            fail("'%s' is unknown, or needs a value; see -help", word);
    }
    if (!options.input_path && !options.is_noise && !options.injection_count)
        for (size_t i = 0; i < COUNT(demonstration); i++)
            add_injection(&options, demonstration[i]);
    if (options.input_path && options.injection_count)
        fail("-inject is for generated samples, not those of a file");
    if (!options.fft_lengths)
        options.fft_lengths = 2 * LONGEST_FFT - SHORTEST_FFT;
    return options;
}
