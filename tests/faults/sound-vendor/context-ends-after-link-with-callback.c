// Programs are linked with a callback, which the driver may run before clLinkProgram returns. The callback leaves its
// program alone, retains it or releases it. Once all is released, the context's destructor must be called.
// expect: none
#include "case.h"
#include <stdatomic.h>
#include <unistd.h>

enum deed { LEAVE,
            RETAIN,
            RELEASE,
            DEED_COUNT };

static atomic_int callbacks;

static void CL_CALLBACK on_linked(cl_program program, void *deed)
{
    if (*(enum deed *)deed == RETAIN) CL(clRetainProgram(program));
    if (*(enum deed *)deed == RELEASE) CL(clReleaseProgram(program));
    callbacks++;
}

static void CL_CALLBACK on_destroyed(cl_context destroyed, void *unused)
{
    (void)destroyed, (void)unused;
    callbacks++;
}

static void await_callback(void)
{
    while (!callbacks) usleep(1000);
    callbacks = 0;
}

static void link_and_launch(cl_program object, cl_mem buffer, enum deed deed)
{
    cl_program program = clLinkProgram(context, 0, NULL, "", 1, &object, on_linked, &deed, &err);
    CL(err);
    await_callback();
    if (deed == RELEASE) return;
    if (deed == RETAIN) CL(clReleaseProgram(program));
    cl_kernel kernel = clCreateKernel(program, "increment", &err);
    CL(err);
    CL(clReleaseProgram(program));
    ARG(kernel, 0, buffer);
    launch(kernel, 1, 1);
    CL(clReleaseKernel(kernel));
}

int main(void)
{
    begin_correct();
    const char *source = "kernel void increment(global int *a) { ++*a; }";
    cl_program object = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    CL(clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_mem buffer = zero_buffer(1);
    for (int i = 0; i < 2 * DEED_COUNT; i++) link_and_launch(object, buffer, (enum deed)(i % DEED_COUNT));
    EXPECT(read_int(buffer, 0) == 4);
    CL(clReleaseProgram(object));
    CL(clSetContextDestructorCallback(context, on_destroyed, NULL));
    int status = end();
    await_callback();
    return status;
}
