#include "program/identity.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/platform/x86.h>
#include <sys/stat.h>

#include "base/install.h"
#include "program/features.h"

/* Size and time stand for the contents: hashing those would cost more than a cache hit saves. */
static struct digest add_file(struct digest digest, int folder, const char *path)
{
    struct stat status;
    if (!path || fstatat(folder, path, &status, 0))
        return digest;
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return digest_add(digest_add(digest, path, strlen(path)), facts, sizeof facts);
}

static bool is_part_of_compiler(const char *name)
{
    return name[0] != '.' && !strstr(name, ".so");
}

bool identity_of_compiler(struct digest *identity)
{
    char *path = install_path("");
    DIR *folder = path ? opendir(path) : NULL;
    free(path);
    if (!folder)
        return false;
    /* A sum, because the order of a folder's entries is not stable. */
    struct digest sum = {0};
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (!is_part_of_compiler(entry->d_name))
            continue;
        struct digest file = add_file((struct digest){0}, dirfd(folder), entry->d_name);
        sum.low += file.low;
        sum.high += file.high;
    }
    closedir(folder);
    *identity = digest_add(sum, BELAY_VERSION, sizeof BELAY_VERSION);
    const char *tools[] = {BELAY_CLANG, BELAY_LLVM_LIBRARY, features_spirv_translator()};
    for (size_t i = 0; i < COUNT(tools); i++)
        *identity = add_file(*identity, AT_FDCWD, tools[i]);
    return true;
}

/* The C library has run CPUID already, which is slow in a virtual machine. */
struct digest identity_add_cpu(struct digest identity)
{
    unsigned model = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0];
    identity = digest_add(identity, &model, sizeof model);
    for (unsigned i = CPUID_INDEX_1; i <= CPUID_INDEX_7_ECX_1; i++) {
        const struct cpuid_feature *leaf = __x86_get_cpuid_feature_leaf(i);
        identity = digest_add(identity, leaf->active_array, sizeof leaf->active_array);
    }
    return identity;
}
