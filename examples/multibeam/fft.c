/* VkFFT, which writes and builds a kernel for each length. */
#include <stdlib.h>

#define VKFFT_BACKEND 3 /* OpenCL */
#include <vkFFT.h>

#include "multibeam.h"

struct fft {
    VkFFTApplication application;
    struct device *device;
    cl_mem buffer;
    uint64_t size_bytes;
};

struct fft *fft_create(struct device *device, cl_mem buffer, unsigned length)
{
    struct fft *fft = calloc(1, sizeof *fft);
    if (!fft)
        fail("out of memory");
    fft->device = device;
    fft->buffer = buffer;
    fft->size_bytes = SAMPLE_COUNT * sizeof(cl_float2);
    VkFFTConfiguration configuration = {.FFTdim = 1,
                                        .size = {length, SAMPLE_COUNT / length},
                                        .platform = &device->platform,
                                        .device = &device->id,
                                        .context = &device->context,
                                        .buffer = &fft->buffer,
                                        .bufferSize = &fft->size_bytes,
                                        .makeForwardPlanOnly = length != BASELINE_FFT};
    VkFFTResult result = initializeVkFFT(&fft->application, configuration);
    if (result != VKFFT_SUCCESS)
        fail("VkFFT cannot plan length %u: error %d", length, result);
    return fft;
}

void fft_run(struct fft *fft, bool is_inverse)
{
    VkFFTLaunchParams launch = {.commandQueue = &fft->device->queue};
    VkFFTResult result = VkFFTAppend(&fft->application, is_inverse ? 1 : -1, &launch);
    if (result != VKFFT_SUCCESS)
        fail("VkFFT cannot launch: error %d", result);
}

void fft_destroy(struct fft *fft)
{
    if (fft)
        deleteVkFFT(&fft->application);
    free(fft);
}
