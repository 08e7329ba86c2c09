// A plug-in that was opened with RTLD_DEEPBIND, and so calls glibc's own realloc, grows a block of the
// program's by a few bytes, in place. All of the grown block is uploaded. The program compiles the plug-in with cc.
// expect: none
// sanitizer: no
// cflags: -ldl
#include "plugin.h"

int main(void)
{
    begin_correct();
    compile_plugin("grow.so", "#include <stdlib.h>\n"
                              "void *grow(void *block, size_t size) { return realloc(block, size); }\n",
                   NULL);
    void *plugin = dlopen("./grow.so", RTLD_NOW | RTLD_DEEPBIND);
    EXPECT(plugin);
    remove("grow.so");
    void *(*grow)(void *, size_t) = (void *(*)(void *, size_t))dlsym(plugin, "grow");
    cl_mem buffer = zero_buffer(26);
    int *values = grow(iota(23), 26 * sizeof(int));
    for (int i = 23; i < 26; i++) values[i] = i;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 26 * sizeof(int), values, 0, NULL, NULL));
    EXPECT(read_int(buffer, 25) == 25);
    free(values);
    return end();
}
