#include "report/module.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/loaded.h"
#include "base/macros.h"

enum { DEEPEST_NESTING = 64 };

struct libdw libdw;
Dwfl_Callbacks module_callbacks;
static bool is_libdw_loaded;
static struct module *modules;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void load_libdw(void)
{
    static const char *const names[] = {LIBDW_FUNCTIONS(LAZY_NAME)};
    is_libdw_loaded =
        lazy_load("libdw.so.1", names, COUNT(names), &libdw, "findings will have no symbols");
    /* The standard finder would also ask debuginfod servers, and stall the application. */
    module_callbacks.find_debuginfo = libdw.dwfl_build_id_find_debuginfo;
    module_callbacks.find_elf = libdw.dwfl_linux_proc_find_elf;
}

bool module_load_libdw(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libdw);
    return is_libdw_loaded;
}

void module_lock(void)
{
    /* First, because the dynamic linker's lock must never be taken under ours. */
    module_load_libdw();
    pthread_mutex_lock(&lock);
}

void module_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&lock);
}

__attribute__((constructor(102))) static void prepare_for_fork(void)
{
    pthread_atfork(lock_for_fork, module_unlock, module_unlock);
}

static bool locate_in_this_process(uintptr_t address, const char **path, uintptr_t *bias)
{
    static char program[PATH_MAX];
    const struct link_map *file = loaded_file_at((void *)address);
    if (!file)
        return false;
    *bias = file->l_addr;
    *path = *file->l_name ? file->l_name : program;
    return *path != program || *program ||
           readlink("/proc/self/exe", program, sizeof program - 1) > 0;
}

static module_locator *locate = locate_in_this_process;

void module_set_locator(module_locator *locator)
{
    locate = locator;
}

/* A plug-in may be rebuilt, and loaded again at the same address or not at all. */
static struct module_identity identify(uintptr_t address, const char *path)
{
    static const char build_id_note[] = {NT_GNU_BUILD_ID, 0, 0, 0, 'G', 'N', 'U', 0};
    struct module_identity identity = {0};
    struct dl_find_object found;
    struct stat status;
    if (locate != locate_in_this_process || _dl_find_object((void *)address, &found) ||
        !*found.dlfo_link_map->l_name || memcmp(found.dlfo_map_start, ELFMAG, SELFMAG) != 0)
        return identity;
    memcpy(identity.head, found.dlfo_map_start, sizeof identity.head);
    if (!memmem(identity.head, sizeof identity.head, build_id_note, sizeof build_id_note) &&
        !stat(path, &status)) {
        identity.inode = status.st_ino;
        identity.modified = status.st_mtim;
    }
    return identity;
}

static bool is_loaded_file(int fd, const struct module_identity *identity)
{
    char head[sizeof identity->head];
    return !*identity->head || (pread(fd, head, sizeof head, 0) == sizeof head &&
                                !memcmp(head, identity->head, sizeof head));
}

static Dwfl_Module *open_symbols(const char *path, uintptr_t bias,
                                 const struct module_identity *identity)
{
    int fd = is_libdw_loaded ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    Dwfl *files = libdw.dwfl_begin(&module_callbacks);
    Dwfl_Module *symbols = is_loaded_file(fd, identity)
                               ? libdw.dwfl_report_elf(files, path, path, fd, bias, true)
                               : NULL;
    if (symbols) {
        libdw.dwfl_report_end(files, NULL, NULL);
    } else {
        close(fd);
        libdw.dwfl_end(files);
    }
    return symbols;
}

struct module *module_at(uintptr_t address)
{
    const char *path;
    uintptr_t bias;
    if (!locate(address, &path, &bias))
        return NULL;
    struct module_identity identity = identify(address, path);
    struct module *module = modules;
    while (module && (module->bias != bias || strcmp(module->path, path) != 0 ||
                      memcmp(&module->identity, &identity, sizeof identity) != 0))
        module = module->next;
    if (module)
        return module;
    if (!(module = alloc_zeroed(sizeof *module + strlen(path) + 1)))
        return NULL;
    *module = (struct module){modules, bias, open_symbols(path, bias, &identity), identity};
    memcpy(module->path, path, strlen(path) + 1);
    return modules = module;
}

static Dwarf_Die *find_unit(Dwfl_Module *symbols, uintptr_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = libdw.dwfl_module_addrdie(symbols, address, bias);
    if (unit && libdw.dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    /* Clang writes no address index. */
    for (unit = NULL; (unit = libdw.dwfl_module_nextcu(symbols, unit, bias));)
        if (libdw.dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static bool is_code_scope(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_lexical_block;
}

/* dwarf_getscopes() would leave an inlined call for its abstract definition, and miss lambdas. */
static bool descend(Dwarf_Die *parent, struct scopes *scopes, int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || scopes->count == MODULE_MAX_SCOPES ||
        libdw.dwarf_child(parent, &die))
        return false;
    do {
        int tag = libdw.dwarf_tag(&die);
        if (is_code_scope(tag) && libdw.dwarf_haspc(&die, scopes->address) > 0) {
            scopes->items[scopes->count++] = die;
            descend(&die, scopes, depth + 1);
            return true;
        }
        bool may_hold_functions = is_code_scope(tag) || tag == DW_TAG_namespace ||
                                  tag == DW_TAG_module || tag == DW_TAG_structure_type ||
                                  tag == DW_TAG_class_type;
        if (may_hold_functions && descend(&die, scopes, depth + 1))
            return true;
    } while (!libdw.dwarf_siblingof(&die, &die));
    return false;
}

bool module_find_scopes(const struct module *module, uintptr_t address, struct scopes *scopes)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = module->symbols ? find_unit(module->symbols, address, &bias) : NULL;
    if (!unit)
        return false;
    scopes->address = address - bias;
    scopes->unit = *unit;
    scopes->count = 0;
    descend(unit, scopes, 0);
    return true;
}

const char *module_name_of(Dwarf_Die *die)
{
    Dwarf_Attribute name;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(die, DW_AT_name, &name));
}
