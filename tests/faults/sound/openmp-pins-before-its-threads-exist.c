// Under OMP_PROC_BIND=true the main thread is pinned from the start, and the program asks for the device before
// its first parallel region. The device should keep its compute units.
// expect: none
// cflags: -fopenmp
#include "case.h"
#include <unistd.h>

int main(int argc, char **argv)
{
    begin_correct();
    cl_uint count = 0;
    char units[16];
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof count, &count, NULL));
    snprintf(units, sizeof units, "%u", count);
    if (argc == 1) {
        setenv("OMP_PROC_BIND", "true", 1);
        execv(argv[0], (char *[]){argv[0], units, NULL});
        fail("execv");
    }
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    EXPECT(threads > 0 && strcmp(units, argv[1]) == 0);
    return end();
}
