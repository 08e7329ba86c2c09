#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "multibeam.h"

_Noreturn void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("multibeam: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    struct options options = options_read(argc, argv);
    float *samples = samples_obtain(&options);
    struct device device = device_open(&options);
    struct signals signals = {0};
    search(&device, &options, samples, &signals);
    signals_print(&signals, options.threshold);
    device_close(&device);
    free(signals.items);
    free(samples);
    return EXIT_SUCCESS;
}
