// The program runs itself again with OMP_PROC_BIND=true, under which OpenMP pins each thread, the main one
// included, to a core of its own. The process still has all its cores, so the device should keep its compute units.
// The specification leaves their number to the driver.
// expect: none
// cflags: -fopenmp
#include "case.h"
#include <unistd.h>

static int compute_units(void)
{
    cl_uint units = 0;
    CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return (int)units;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        begin_correct();
        char units[16];
        snprintf(units, sizeof units, "%d", compute_units());
        setenv("OMP_PROC_BIND", "true", 1);
        execv(argv[0], (char *[]){argv[0], units, NULL});
        fail("execv");
    }
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    begin_correct();
    printf("%d compute units beside %d pinned threads, and %s without them\n", compute_units(), threads, argv[1]);
    EXPECT(compute_units() == strtol(argv[1], NULL, 10));
    return end();
}
