/* Launches kernels as a small script says, so that a test can be a kernel and a few words.
 *
 *     replay_subject WORD...
 *
 * Buffers, images and SVM are numbered from 0 as they are made, and start as ints that count up
 * from 0. The words are in the table at the bottom; each is followed by its operands. */
#include <CL/cl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, __LINE__)

enum { MOST_OBJECTS = 16, LONGEST_SOURCE = 1 << 16 };

static cl_int status;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program, objects[MOST_OBJECTS];
static cl_kernel kernel;
static cl_mem memory[MOST_OBJECTS];
static char *svm[MOST_OBJECTS];
static cl_sampler sampler;
static cl_event gate, latest;
static cl_uint object_count, memory_count, next_arg;
static char **words;

static void check(cl_int code, int line)
{
    if (code == CL_SUCCESS)
        return;
    printf("error %d at line %d\n", code, line);
    exit(1);
}

static size_t number(void)
{
    return strtoul(*words++, NULL, 0);
}

static int *count_up(size_t count)
{
    int *values = calloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)i;
    return values;
}

/* ---- Programs ---- */

static cl_program load(void)
{
    static char source[LONGEST_SOURCE];
    const char *path = *words++, *start = source;
    FILE *file = fopen(path, "rb");
    size_t size_bytes = file ? fread(source, 1, sizeof source, file) : 0;
    CHECK(file ? fclose(file) : CL_INVALID_VALUE);
    return strstr(path, ".spv") ? clCreateProgramWithIL(context, source, size_bytes, NULL)
                                : clCreateProgramWithSource(context, 1, &start, &size_bytes, NULL);
}

static void build(void)
{
    program = load();
    CHECK(clBuildProgram(program, 0, NULL, *words++, NULL, NULL));
}

static void compile(void)
{
    objects[object_count] = load();
    CHECK(clCompileProgram(objects[object_count++], 0, NULL, *words++, 0, NULL, NULL, NULL, NULL));
}

static void link_objects(void)
{
    program = clLinkProgram(context, 0, NULL, "", object_count, objects, NULL, NULL, &status);
    CHECK(status);
}

static void reload_binary(void)
{
    size_t size_bytes;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size_bytes, &size_bytes, NULL));
    const unsigned char *binary = malloc(size_bytes);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    clReleaseProgram(program);
    program = clCreateProgramWithBinary(context, 1, &device, &size_bytes, &binary, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    free((void *)binary);
}

static void create_kernel(void)
{
    if (kernel)
        clReleaseKernel(kernel);
    kernel = clCreateKernel(program, *words++, &status);
    CHECK(status);
    next_arg = 0;
}

/* ---- Arguments: each of these sets the next one ---- */

static void pass(size_t size_bytes, const void *value)
{
    CHECK(clSetKernelArg(kernel, next_arg++, size_bytes, value));
}

static void pass_new(cl_mem object)
{
    CHECK(status);
    memory[memory_count++] = object;
    pass(sizeof(cl_mem), (void *)&object);
}

static void pass_counted(cl_mem_flags flags)
{
    size_t count = number();
    int *values = count_up(count);
    pass_new(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(int), values,
                            &status));
    free(values);
}

static void buffer(void)
{
    pass_counted(0);
}

static void hidden_buffer(void)
{
    pass_counted(CL_MEM_HOST_NO_ACCESS);
}

static void fresh_buffer(void)
{
    pass_new(clCreateBuffer(context, 0, number() * sizeof(int), NULL, &status));
}

static void sub_buffer(void)
{
    cl_mem whole = memory[number()];
    cl_buffer_region region = {number() * sizeof(int), 0};
    region.size = number() * sizeof(int);
    pass_new(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
}

static void again(void)
{
    pass(sizeof(cl_mem), (void *)&memory[number()]);
}

/* A square one, of bytes in four channels. */
static void image(void)
{
    size_t side = number();
    int *values = count_up(side * side);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, side, side};
    pass_new(clCreateImage(context, CL_MEM_COPY_HOST_PTR,
                           &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, values, &status));
    free(values);
}

static void linear_sampler(void)
{
    sampler = clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, NULL);
    pass(sizeof(cl_sampler), (void *)&sampler);
}

static char *create_svm(size_t count, const void *values)
{
    char *block = svm[memory_count++] = clSVMAlloc(context, 0, count * sizeof(int), 0);
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, block, values, count * sizeof(int), 0, NULL, NULL));
    return block;
}

/* Two allocations. The argument points into the second, at a pointer to int 5 of the first. */
static void svm_pointer(void)
{
    size_t count = number();
    int *values = count_up(count);
    char *first = create_svm(count, values), *table[] = {NULL, first + 5 * sizeof(int)};
    free(values);
    CHECK(clSetKernelArgSVMPointer(kernel, next_arg++, create_svm(4, (void *)table) + 8));
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof first, (void *)&first));
}

static void integer(void)
{
    pass(sizeof(int), &(int){(int)number()});
}

static void local_memory(void)
{
    pass(number() * sizeof(int), NULL);
}

static void null_buffer(void)
{
    pass(sizeof(cl_mem), NULL);
}

/* ---- Commands ---- */

static void set_latest(cl_event event)
{
    if (latest)
        clReleaseEvent(latest);
    latest = event;
}

/* Each launch waits for the one before, or for the gate. A local size of 0 is the device's choice.
 */
static void launch(void)
{
    size_t global = number(), local = number();
    cl_event event;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, !!latest,
                                 latest ? &latest : NULL, &event));
    set_latest(event);
    next_arg = 0;
}

static void write_ints(void)
{
    cl_mem target = memory[number()];
    size_t start = number(), count = number();
    int *values = count_up(count);
    CHECK(clEnqueueWriteBuffer(queue, target, CL_TRUE, start * sizeof(int), count * sizeof(int),
                               values, 0, NULL, NULL));
    free(values);
}

static void print_int(void)
{
    cl_mem source = memory[number()];
    int value = 0;
    cl_int code = clEnqueueReadBuffer(queue, source, CL_TRUE, number() * sizeof value, sizeof value,
                                      &value, !!latest, latest ? &latest : NULL, NULL);
    printf(code ? "read fails\n" : "%d\n", value);
}

static void finish(void)
{
    cl_int code = latest ? clWaitForEvents(1, &latest) : CL_SUCCESS;
    printf((clFinish(queue) | code) ? "failed\n" : "finished\n");
    set_latest(NULL);
}

static void close_gate(void)
{
    gate = clCreateUserEvent(context, NULL);
    clRetainEvent(gate);
    set_latest(gate);
}

static void open_gate(void)
{
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    clReleaseEvent(gate);
}

/* Later commands go to a new queue, which is out of order. */
static void change_queue(void)
{
    clFlush(queue);
    clReleaseCommandQueue(queue);
    queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    CHECK(status);
}

static void CL_CALLBACK launch_when_called(cl_event event, cl_int code, void *done)
{
    (void)event, (void)code;
    launch();
    clFlush(queue);
    clSetUserEventStatus(done, CL_COMPLETE);
}

static void launch_in_callback(void)
{
    cl_event marker, done = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CHECK(clSetEventCallback(marker, CL_COMPLETE, launch_when_called, done));
    clFlush(queue);
    CHECK(clWaitForEvents(1, &done));
    clReleaseEvent(marker);
    clReleaseEvent(done);
}

/* Launches a kernel of one argument again and again, on a queue and a buffer of its own. */
static void *launch_alone(void *count)
{
    enum { LAUNCHES = 6 };
    size_t size = *(size_t *)count;
    int *values = count_up(size);
    cl_command_queue own_queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel own_kernel = clCreateKernel(program, "k", NULL);
    cl_mem own = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size * sizeof(int), values, NULL);
    CHECK(clSetKernelArg(own_kernel, 0, sizeof(cl_mem), (void *)&own));
    for (int i = 0; i < LAUNCHES; i++)
        CHECK(clEnqueueNDRangeKernel(own_queue, own_kernel, 1, NULL, &size, &size, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(own_queue, own, CL_TRUE, 0, sizeof(int), values, 0, NULL, NULL));
    printf("%d\n", *values);
    clReleaseMemObject(own);
    clReleaseKernel(own_kernel);
    clReleaseCommandQueue(own_queue);
    free(values);
    return NULL;
}

static void launch_on_threads(void)
{
    pthread_t threads[3];
    size_t count = number();
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        CHECK(pthread_create(&threads[i], NULL, launch_alone, &count));
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

static const struct {
    const char *word;
    void (*act)(void);
} actions[] = {
    {"build", build},               /* FILE OPTIONS */
    {"compile", compile},           /* FILE OPTIONS */
    {"link", link_objects},         /* all that were compiled */
    {"binary", reload_binary},      /* goes on with a program from this one's binary */
    {"kernel", create_kernel},      /* NAME */
    {"buffer", buffer},             /* INTS */
    {"hidden", hidden_buffer},      /* INTS, which the host may not read */
    {"fresh", fresh_buffer},        /* INTS, which have no value */
    {"part", sub_buffer},           /* BUFFER START INTS */
    {"again", again},               /* BUFFER */
    {"image", image},               /* SIDE */
    {"sampler", linear_sampler},    /* */
    {"svm", svm_pointer},           /* INTS */
    {"int", integer},               /* VALUE */
    {"local", local_memory},        /* INTS */
    {"null", null_buffer},          /* */
    {"launch", launch},             /* GLOBAL LOCAL */
    {"call", launch_in_callback},   /* GLOBAL LOCAL */
    {"threads", launch_on_threads}, /* INTS */
    {"write", write_ints},          /* BUFFER START INTS */
    {"print", print_int},           /* BUFFER INDEX */
    {"finish", finish},             /* */
    {"gate", close_gate},           /* a user event, which the next launch waits for */
    {"open", open_gate},            /* */
    {"queue", change_queue},        /* */
};

static void release_all(void)
{
    clFinish(queue);
    set_latest(NULL);
    while (memory_count--)
        if (svm[memory_count])
            clSVMFree(context, svm[memory_count]);
        else
            clReleaseMemObject(memory[memory_count]);
    while (object_count--)
        clReleaseProgram(objects[object_count]);
    if (sampler)
        clReleaseSampler(sampler);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(int argc, char **argv)
{
    (void)argc;
    cl_platform_id platform;
    setvbuf(stdout, NULL, _IOLBF, 0);
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    for (words = argv + 1; *words;) {
        size_t i = 0, count = sizeof actions / sizeof *actions;
        while (i < count && strcmp(actions[i].word, *words) != 0)
            i++;
        CHECK(i < count ? CL_SUCCESS : CL_INVALID_VALUE);
        words++;
        actions[i].act();
    }
    release_all();
    return 0;
}
