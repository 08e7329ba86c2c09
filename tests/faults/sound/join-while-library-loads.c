// A plug-in's constructor waits for a thread, which joins a helper while the dynamic linker is locked.
// expect: none
// sanitizer: no
// cflags: -ldl
#include "plugin.h"

int main(void)
{
    fixed = true;
    compile_plugin("pool.so",
                   "#include <pthread.h>\n#include <semaphore.h>\n"
                   "static sem_t ready;\n"
                   "static void *help(void *none) { return none; }\n"
                   "static void *lead(void *none) {\n"
                   "    pthread_t helper; pthread_create(&helper, 0, help, 0); pthread_join(helper, 0);\n"
                   "    sem_post(&ready); return none; }\n"
                   "__attribute__((constructor)) static void start(void) {\n"
                   "    pthread_t leader; sem_init(&ready, 0, 0); pthread_create(&leader, 0, lead, 0);\n"
                   "    sem_wait(&ready); pthread_detach(leader); }\n",
                   NULL);
    if (!dlopen("./pool.so", RTLD_NOW)) fail("dlopen");
    remove("pool.so");
    begin_correct();
    return end();
}
