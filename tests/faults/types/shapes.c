// Ways of giving data to kernels. Each line that is marked must get a type-mismatch, and no other.
#include "case.h"
#include <stdint.h>

enum { N = 64,
       ITEMS = 8 };
#define FILL(array, ...) \
    for (int i = 0; i < N; i++) (array)[i] = __VA_ARGS__
#define GIVE(name, value) give(name, sizeof(value), &(value))
// Out of line, so that each mistake has a stack of its own.
#define APART __attribute__((noinline)) static

static cl_program program;
static cl_mem buffer;
static double *global_doubles;

static cl_kernel find(const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, &err);
    CL(err);
    ARG(kernel, 0, buffer);
    return kernel;
}

static void renew(cl_mem_flags flags, size_t size, void *data)
{
    if (buffer) CL(clReleaseMemObject(buffer));
    buffer = clCreateBuffer(context, flags, size, data, &err);
    CL(err);
}

APART void run(const char *name)
{
    cl_kernel kernel = find(name);
    launch(kernel, ITEMS, ITEMS);
    CL(clReleaseKernel(kernel));
}

APART void upload(const void *data, size_t offset, size_t size)
{
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, data, 0, NULL, NULL));
}

APART void download(void *data, size_t size)
{
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL));
}

APART void feed(const char *name, void *data, size_t size)
{
    renew(CL_MEM_COPY_HOST_PTR, size, data);
    run(name);
}

APART void give(const char *name, size_t size, const void *value)
{
    cl_kernel kernel = find(name);
    CL(clSetKernelArg(kernel, 1, size, value));
    CL(clReleaseKernel(kernel));
}

APART void values(void)
{
    int three = 3, zero = 0;
    float real = 3;
    double wide = 0.1;
    size_t count = 5;
    uint32_t bits = 0x40400000;
    cl_int4 whole = {{1, 2, 3, 4}};
    cl_float4 quad = {{1, 2, 3, 4}};
    float four[4] = {1, 2, 3, 4};
    struct {
        float gain;
        int count;
    } swapped = {2, 3};
    struct {
        unsigned count;
        float gain;
    } tuning = {3, 2};
    renew(0, N, NULL);
    GIVE("take_float", three); // MISMATCH
    GIVE("take_float", tuning.count); // MISMATCH
    GIVE("take_fill", three); // MISMATCH
    GIVE("take_int", real); // MISMATCH
    GIVE("take_quad", whole); // MISMATCH
    GIVE("take_tuning", swapped); // MISMATCH
    give("take_float", sizeof(float), &wide); // MISMATCH
    give("take_float", sizeof(int), &(int){0}); // no variable at all
    give("take_int", sizeof(int), &count);
    GIVE("take_float", zero);
    GIVE("take_float", bits);
    GIVE("take_float", tuning.gain);
    GIVE("take_float", quad.s[1]);
    GIVE("take_quad", quad);
    GIVE("take_quad", four);
    GIVE("take_pattern", real);
    GIVE("take_bits", real);
    GIVE("take_tuning", tuning);
}

APART void arrays(void)
{
    static double doubles[N];
    float floats[N], rows[N][3];
    int ints[N];
    int64_t longs[N], masks[N];
    uint32_t bits[N];
    uint16_t halves[N];
    FILL(doubles, floats[i] = rows[i][0] = rows[i][1] = rows[i][2] = (float)(longs[i] = ints[i] = i));
    FILL(masks, INT64_C(1) << (i % 63));
    FILL(bits, 0x3f800000U + i);
    FILL(halves, (uint16_t)i);
    feed("floats", doubles, sizeof doubles); // MISMATCH
    feed("quads", doubles + 8, 32 * sizeof(double)); // MISMATCH
    feed("doubles", floats, sizeof floats); // MISMATCH
    feed("floats", ints, sizeof ints); // MISMATCH
    feed("ints", floats, sizeof floats); // MISMATCH
    feed("ints", longs, sizeof longs); // MISMATCH
    feed("threshold", floats, sizeof floats); // MISMATCH
    feed("tiled", doubles, sizeof doubles); // MISMATCH
    download(doubles, sizeof doubles); // MISMATCH
    feed("halfs", floats, sizeof floats); // MISMATCH
    feed("triples", rows, sizeof rows); // MISMATCH
    const char *puns[] = {"quads", "triples", "points", "bytes", "untyped", "make_ints", "copy_words", "sort_words", "make_keys", "reinterpret", "cast"};
    for (size_t i = 0; i < sizeof puns / sizeof *puns; i++) feed(puns[i], floats, sizeof floats);
    feed("packed", rows, sizeof rows);
    feed("uints", ints, sizeof ints);
    feed("floats", bits, sizeof bits);
    feed("halfs", halves, sizeof halves);
    feed("copy_floats", doubles, sizeof doubles);
    feed("pairs", longs, sizeof longs);
    feed("uints", masks, sizeof masks);
}

APART void structs(void)
{
    struct {
        float x, y, z;
    } points[N];
    struct {
        float x, y, z, mass;
    } tight[N];
    struct {
        cl_float3 position;
        float mass;
    } bodies[N];
    struct {
        bool is_on;
        float gain;
    } flags[N];
    struct {
        float x, y, z, w;
        int id;
        float spare[3];
    } padded[N];
    struct {
        float x, y, z;
        int id;
    } tagged[N];
    struct {
        uint64_t both;
    } wholes[N];
    FILL(points, (__typeof__(*points)){1, 2, 3});
    FILL(tight, (__typeof__(*tight)){1, 2, 3, 4});
    FILL(bodies, (__typeof__(*bodies)){{{1, 2, 3}}, 4});
    FILL(flags, (__typeof__(*flags)){true, 2});
    FILL(padded, (__typeof__(*padded)){1, 2, 3, 4, 5, {6}});
    FILL(tagged, (__typeof__(*tagged)){1, 2, 3, 4});
    FILL(wholes, (__typeof__(*wholes)){7});
    feed("triples", points, sizeof points); // MISMATCH
    feed("bodies", points, sizeof points); // MISMATCH
    feed("bodies", tight, sizeof tight); // MISMATCH
    feed("controls", flags, sizeof flags); // MISMATCH
    feed("points", points, sizeof points);
    feed("floats", points, sizeof points);
    feed("quads", points, sizeof points);
    feed("packed", points, sizeof points);
    feed("bodies", bodies, sizeof bodies);
    feed("paddeds", padded, sizeof padded);
    feed("quads", tagged, sizeof tagged);
    feed("triples", tagged, sizeof tagged);
    feed("fold", wholes, sizeof wholes);
}

struct model {
    int count;
    double *weights;
};

APART void pointers(struct model *model)
{
    double *doubles = malloc(N * sizeof *doubles);
    FILL(doubles, global_doubles[i] = model->weights[i] = i + 0.1);
    feed("floats", doubles, N * sizeof(double)); // MISMATCH
    feed("floats", doubles + 8, 8 * sizeof(double)); // MISMATCH
    feed("floats", global_doubles, N * sizeof(double)); // MISMATCH
    feed("floats", model->weights, N * sizeof(double)); // MISMATCH
    for (int i = 0; i < 2 * N; i++) memcpy((char *)doubles + i * sizeof(float), &(float){1.5F + (float)i}, sizeof(float));
    feed("floats", doubles, N * sizeof(double)); // scratch memory that now holds floats
    free(doubles);
    free(model->weights);
}

APART void transfers(void)
{
    double doubles[N];
    float floats[N];
    int ints[N], one = 1;
    uint32_t bits[N];
    FILL(doubles, floats[i] = (float)(ints[i] = i + 1));
    renew(CL_MEM_USE_HOST_PTR, sizeof doubles, doubles);
    run("floats"); // MISMATCH
    renew(0, sizeof floats, NULL);
    CL(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, 0, sizeof floats, 0, NULL, NULL));
    run("floats"); // MISMATCH
    download(doubles, sizeof floats); // MISMATCH
    download(ints, sizeof ints); // MISMATCH
    download(bits, sizeof bits);
    download(floats, sizeof floats);
    FILL(ints, i + 1);
    upload(ints, 0, sizeof ints); // one buffer for one type after another
    run("ints");
    download(floats, sizeof floats); // MISMATCH
    run("make_floats");
    run("floats");
    download(floats, sizeof floats);
    upload(floats, sizeof floats / 2, sizeof floats / 2); // two arrays in one buffer
    upload(ints, 0, sizeof ints / 2);
    renew(0, sizeof floats, NULL);
    upload(floats, sizeof floats / 2, sizeof floats / 2);
    upload(ints, 0, sizeof ints / 2);
    run("upper_floats");
    download(ints, sizeof ints / 2);
}

APART void shared_memory(void)
{
    renew(0, N * sizeof(double), NULL);
    double *volatile view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, N * sizeof(double), 0, NULL, NULL, &err);
    FILL(view, i);
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    run("floats"); // MISMATCH
    double *block = clSVMAlloc(context, 0, N * sizeof *block, 0);
    cl_kernel wrong = find("floats"), right = find("doubles");
    CL(clSetKernelArgSVMPointer(wrong, 0, block)); // MISMATCH
    CL(clSetKernelArgSVMPointer(right, 0, block));
    CL(clReleaseKernel(wrong));
    CL(clReleaseKernel(right));
    clSVMFree(context, block);
}

int main(void)
{
    begin_correct();
    CL(clGetKernelInfo(load_kernel("floats"), CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL));
    struct model *model = malloc(sizeof *model);
    *model = (struct model){N, malloc(N * sizeof(double))};
    global_doubles = malloc(N * sizeof(double));
    values();
    arrays();
    structs();
    pointers(model);
    transfers();
    shared_memory();
    free(model);
    CL(clReleaseMemObject(buffer));
    return end();
}
