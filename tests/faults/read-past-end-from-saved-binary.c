// A program keeps its kernel's binary in a file. An earlier run, here a child process, builds the source and saves
// the file; this run only loads it. The kernel reads one element past its input.
// expect: out-of-bounds
#include "case.h"
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_program build_from_source(void)
{
    char path[4096], text[4096];
    const char *dir = getenv("CASE_DIR"), *source = text;
    snprintf(path, sizeof path, "%s/%sl", dir ? dir : ".", basename(__FILE__));
    FILE *file = fopen(path, "r");
    if (!file) fail("cannot open the .cl file; set CASE_DIR");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    CL(err);
    CL(clBuildProgram(program, 1, &device, fixed ? "-D FIXED=1" : "-D FIXED=0", NULL, NULL));
    return program;
}

// The earlier run. It does not call end(), since the last word of the output is for the later one to print.
static int save_binary(const char *path)
{
    cl_program program = build_from_source();
    size_t size = 0;
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(binary, 1, size, file) != size || fclose(file)) fail("cannot write the binary");
    free(binary);
    CL(clReleaseProgram(program));
    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(context));
    return 0;
}

static void run_earlier_process(char *self, char *path)
{
    char *words[] = {self, fixed ? "fixed" : "faulty", path, NULL};
    pid_t child;
    int status;
    if (posix_spawnp(&child, self, NULL, NULL, words, environ)) fail("no child process");
    if (waitpid(child, &status, 0) != child || status != 0) fail("the child process failed");
}

static cl_kernel load_binary(const char *path, const char *name)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) fail("cannot open the binary");
    size_t size = (size_t)ftell(file);
    unsigned char *binary = malloc(size);
    if (fseek(file, 0, SEEK_SET)) fail("cannot read the binary");
    if (fread(binary, 1, size, file) != size) fail("cannot read the binary");
    fclose(file);
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, &err);
    CL(err);
    free(binary);
    CL(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &err);
    CL(err);
    CL(clReleaseProgram(program));
    return owned_kernels[kernel_count++] = kernel;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    if (argc > 2) return save_binary(argv[2]);

    char path[64];
    snprintf(path, sizeof path, "differences.%d.bin", (int)getpid());
    run_earlier_process(argv[0], path);
    cl_kernel kernel = load_binary(path, "differences");
    remove(path);

    cl_mem in = iota_buffer(256), out = zero_buffer(256);
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 256, 64);
    EXPECT(read_int(out, 254) == 1 && read_int(out, 255) == 0);
    return end();
}
