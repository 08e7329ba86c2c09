// A plug-in is closed, and another with a larger table is loaded at the same address. Each table is uploaded
// whole. The program compiles the two plug-ins itself, with cc.
// expect: none
// cflags: -ldl
#include "plugin.h"

static void upload(cl_mem buffer, const char *path, size_t count)
{
    void *plugin = dlopen(path, RTLD_NOW);
    EXPECT(plugin);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), dlsym(plugin, "table"), 0, NULL, NULL));
    dlclose(plugin);
}

int main(void)
{
    begin_correct();
    compile_table("./table-16.so", 16, NULL);
    compile_table("./table-32.so", 32, NULL);
    cl_mem buffer = zero_buffer(32);
    for (int i = 0; i < 4; i++) {
        upload(buffer, "./table-16.so", 16);
        upload(buffer, "./table-32.so", 32);
    }
    remove("table-16.so");
    remove("table-32.so");
    return end();
}
