/* What faulty kernels are given. Each runs as two groups of 32 work-items. */
typedef struct {
    int a[4];
    char b;
    long c;
} record;

typedef struct {
    global int *data; /* 64 ones, in SVM */
    global int *null;
    global int *freed;
} links;

#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

/* Buffers of ints hold 64 ones, and `shared` has room for 32. `in` is CL_MEM_READ_ONLY, and `maybe`
 * is null if `bad` is 1. The images are 64 x 1. `seen` takes what each work-item has read. */
#define CASE(name)                                                                                 \
    kernel void name(global int *seen, global int *out, global int *in, constant int *table,       \
                     global int *maybe, global const long *wild, local int *shared,                \
                     global links *svm, record given, read_only image2d_t source,                  \
                     write_only image2d_t target, int bad)

constant int primes[5] = {2, 3, 5, 7, 11};
global int totals[8] = {1, 1, 1, 1, 1, 1, 1, 1};
