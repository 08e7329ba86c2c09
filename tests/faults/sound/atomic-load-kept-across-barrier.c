// Each work-item counts itself in, loads the counter and writes what it saw both before and after a barrier.
// Work-items may see different counts, but a private variable keeps its value, so each writes one number twice.
// expect: none
#include "case.h"

enum { N = 256 };

static const char *source =
    "kernel void arrive(global int *before, global int *after) {\n"
    "    local atomic_int count;\n"
    "    int i = get_global_id(0);\n"
    "    if (get_local_id(0) == 0) atomic_init(&count, 0);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);\n"
    "    int seen = atomic_load_explicit(&count, memory_order_relaxed, memory_scope_work_group);\n"
    "    before[i] = seen;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    after[i] = seen;\n"
    "}\n";

int main(void)
{
    begin_correct();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    CL(err);
    CL(clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "arrive", &err);
    CL(err);
    cl_mem before = zero_buffer(N), after = zero_buffer(N);
    ARG(kernel, 0, before);
    ARG(kernel, 1, after);
    launch(kernel, N, N);
    for (int i = 0; i < N; i++) EXPECT(read_int(before, i) == read_int(after, i));
    CL(clReleaseKernel(kernel));
    CL(clReleaseProgram(program));
    return end();
}
