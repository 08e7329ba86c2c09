/* An ordinary OpenCL program, with nothing of Belay in it. `demo mandelbrot` computes a picture and
 * checks it on the host. `demo overflow` makes the commonest mistake there is. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl.h>

enum { WIDTH = 1872, HEIGHT = 1248, MOST_STEPS = 500, COLUMNS = 78, ROWS = 24 };

static const char mandelbrot_source[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "kernel void mandelbrot(global int *steps, int most_steps)\n"
    "{\n"
    "    int column = get_global_id(0), row = get_global_id(1), n = 0;\n"
    "    float re = column * 0.0016f - 2.2f, im = row * 0.0018f - 1.12f;\n"
    "    for (float x = 0, y = 0; n < most_steps && x * x + y * y < 4; n++) {\n"
    "        float next_x = x * x - y * y + re;\n"
    "        y = 2 * x * y + im;\n"
    "        x = next_x;\n"
    "    }\n"
    "    steps[row * get_global_size(0) + column] = n;\n"
    "}\n";

static const char square_source[] = "kernel void square(global int *out)\n"
                                    "{\n"
                                    "    int i = get_global_id(0);\n"
                                    "    out[i] = i * i;\n"
                                    "}\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "demo: %s failed with error %d\n", what, status);
    exit(EXIT_FAILURE);
}

static cl_kernel build_kernel(const char *source, const char *name)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
}

static int steps_on_host(int column, int row)
{
    float re = (float)column * 0.0016F - 2.2F, im = (float)row * 0.0018F - 1.12F;
    float x = 0, y = 0;
    int n = 0;
    for (; n < MOST_STEPS && x * x + y * y < 4; n++) {
        float next_x = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next_x;
    }
    return n;
}

/* Gives how many of the points that it drew differ from the host's own answer. */
static int draw(const int *steps)
{
    static const char shades[] = "    ...::--==++**";
    int wrong_count = 0;
    for (int row = HEIGHT / ROWS / 2; row < HEIGHT; row += HEIGHT / ROWS) {
        for (int column = 0; column < WIDTH; column += WIDTH / COLUMNS) {
            int n = steps[row * WIDTH + column];
            wrong_count += n != steps_on_host(column, row);
            putchar(n == MOST_STEPS ? '@' : (size_t)n < strlen(shades) ? shades[n] : '#');
        }
        putchar('\n');
    }
    return wrong_count;
}

static double elapsed_ms(cl_event event)
{
    cl_ulong start_ns = 0, end_ns = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
    return (double)(end_ns - start_ns) / 1e6;
}

static int mandelbrot(void)
{
    static int steps[WIDTH * HEIGHT];
    cl_int status, most_steps = MOST_STEPS;
    cl_kernel kernel = build_kernel(mandelbrot_source, "mandelbrot");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof steps, NULL, &status);
    check(status, "clCreateBuffer");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof most_steps, &most_steps), "clSetKernelArg");
    size_t size[] = {WIDTH, HEIGHT};
    cl_event done;
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, &done), "the launch");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof steps, steps, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    int wrong_count = draw(steps);
    printf("%d x %d points in %.1f ms; %d of those shown differ from the host's.\n", WIDTH, HEIGHT,
           elapsed_ms(done), wrong_count);
    clReleaseEvent(done);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    return wrong_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The global size is rounded up to a multiple of 64, and the kernel does not allow for that. */
static int overflow(void)
{
    cl_int status;
    cl_kernel kernel = build_kernel(square_source, "square");
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, 1000 * sizeof(cl_int), NULL, &status);
    check(status, "clCreateBuffer");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), "clSetKernelArg");
    size_t size = 1024, group = 64;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &group, 0, NULL, NULL),
          "the launch");
    printf("clFinish gave %d, and the program carries on.\n", clFinish(queue));
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "mandelbrot") != 0 && strcmp(argv[1], "overflow") != 0)) {
        fputs("Usage: demo mandelbrot|overflow\n", stderr);
        return 2;
    }
    cl_platform_id platform;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "clCreateCommandQueue");
    int result = strcmp(argv[1], "mandelbrot") == 0 ? mandelbrot() : overflow();
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return result;
}
