#include "program/identity.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/install.h"
#include "program/features.h"

/* Size and time stand for the contents: hashing those would cost more than a cache hit saves. */
static void add_file(struct digest *digest, const char *path)
{
    struct stat status;
    if (!path || stat(path, &status))
        return;
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    *digest = digest_add(*digest, facts, sizeof facts);
}

bool identity_of_compiler(struct digest *identity)
{
    /* The library's index is written anew whenever any part of the library is. */
    static const char *const own_files[] = {"belay-cc", "builtins/index"};
    *identity = digest_add((struct digest){0}, BELAY_VERSION, sizeof BELAY_VERSION);
    for (size_t i = 0; i < COUNT(own_files); i++) {
        char *path = install_path(own_files[i]);
        if (!path)
            return false;
        add_file(identity, path);
        free(path);
    }
    const char *tools[] = {BELAY_CLANG, BELAY_LLVM_LIBRARY, features_spirv_translator()};
    for (size_t i = 0; i < COUNT(tools); i++)
        add_file(identity, tools[i]);
    return true;
}
