// Compiles a plug-in with cc, for the cases that load one.
#ifndef PLUGIN_H
#define PLUGIN_H

#include "case.h"
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static inline void compile_plugin(const char *path, const char *source, const char *option)
{
    FILE *file = fopen("plugin-source.c", "w");
    EXPECT(file && fputs(source, file) >= 0 && fclose(file) == 0);
    const char *words[] = {"cc", "-shared", "-fPIC", "plugin-source.c", "-o", path, option, NULL};
    pid_t compiler;
    int status;
    remove(path);
    EXPECT(posix_spawnp(&compiler, "cc", NULL, NULL, (char **)words, environ) == 0);
    EXPECT(waitpid(compiler, &status, 0) == compiler && status == 0);
    remove("plugin-source.c");
}

// One that exports `table`, an array of ints. `option` may be NULL.
static inline void compile_table(const char *path, int count, const char *option)
{
    char source[64];
    snprintf(source, sizeof source, "int table[%d] = {1};\n", count);
    compile_plugin(path, source, option);
}

#endif
