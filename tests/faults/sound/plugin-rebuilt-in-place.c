// A plug-in is rebuilt with a larger table and loaded again from the same path, with and without a build ID, and
// into a namespace of its own. Then its file is replaced by a smaller one while it is still loaded.
// expect: none
// sanitizer: no
// cflags: -ldl
#include "plugin.h"

static void upload_and_close(cl_mem buffer, void *plugin, size_t count)
{
    EXPECT(plugin);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), dlsym(plugin, "table"), 0, NULL, NULL));
    dlclose(plugin);
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(256);
    for (int count = 16; count <= 96; count += 16) {
        compile_table("table.so", count, count <= 48 ? "-Wl,--build-id=sha1" : "-Wl,--build-id=none");
        upload_and_close(buffer, dlopen("./table.so", RTLD_NOW), count);
    }
    upload_and_close(buffer, dlmopen(LM_ID_NEWLM, "./table.so", RTLD_NOW), 96);
    compile_table("table.so", 256, "-Wl,--build-id=sha1");
    void *plugin = dlopen("./table.so", RTLD_NOW);
    compile_table("table.so", 16, "-Wl,--build-id=sha1");
    upload_and_close(buffer, plugin, 256);
    remove("table.so");
    return end();
}
