/* Prints CLBlast's single-precision GFLOP/s for square matrices of 1024, on the first device. */
#ifndef CL_TARGET_OPENCL_VERSION /* when built on its own */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 1024, CELLS = SIDE * SIDE, RUNS = 8 };

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void check(int status, const char *what)
{
    if (status) {
        fprintf(stderr, "sgemm: %s failed with %d\n", what, status);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static float cells[CELLS];
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = 0.5F;
    cl_mem matrices[3];
    for (size_t i = 0; i < 3; i++) {
        matrices[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells, &status);
        check(status, "clCreateBuffer");
    }
    double best_s = 0;
    for (int run = 0; run < RUNS; run++) {
        double start_s = now_s();
        check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, SIDE,
                           SIDE, SIDE, 1, matrices[0], 0, SIDE, matrices[1], 0, SIDE, 0,
                           matrices[2], 0, SIDE, &queue, NULL),
              "CLBlastSgemm");
        check(clFinish(queue), "clFinish");
        double taken_s = now_s() - start_s;
        best_s = run == 0 || taken_s < best_s ? taken_s : best_s;
    }
    check(clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, sizeof cells, cells, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    for (size_t i = 0; i < CELLS; i++)
        check(cells[i] != (float)SIDE / 4, "the comparison of the product");
    printf("%.1f\n", 2 * (double)SIDE * (double)CELLS / best_s / 1e9);
    return EXIT_SUCCESS;
}
