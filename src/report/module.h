/* The symbols and debug information of loaded files, through libdw. */
#ifndef BELAY_REPORT_MODULE_H
#define BELAY_REPORT_MODULE_H

#include <elfutils/libdwfl.h>
#include <stdint.h>
#include <time.h>

#include "report/lazy.h"

#define LIBDW_FUNCTIONS(X)                                                                         \
    X(dwarf_aggregate_size)                                                                        \
    X(dwarf_attr_integrate)                                                                        \
    X(dwarf_child)                                                                                 \
    X(dwarf_filesrc)                                                                               \
    X(dwarf_formaddr)                                                                              \
    X(dwarf_formref_die)                                                                           \
    X(dwarf_formstring)                                                                            \
    X(dwarf_formudata)                                                                             \
    X(dwarf_getlocation_addr)                                                                      \
    X(dwarf_getlocation_attr)                                                                      \
    X(dwarf_getsrc_die)                                                                            \
    X(dwarf_getsrcdirs)                                                                            \
    X(dwarf_getsrcfiles)                                                                           \
    X(dwarf_haspc)                                                                                 \
    X(dwarf_lineno)                                                                                \
    X(dwarf_linesrc)                                                                               \
    X(dwarf_siblingof)                                                                             \
    X(dwarf_tag)                                                                                   \
    X(dwfl_attach_state)                                                                           \
    X(dwfl_begin)                                                                                  \
    X(dwfl_build_id_find_debuginfo)                                                                \
    X(dwfl_end)                                                                                    \
    X(dwfl_frame_pc)                                                                               \
    X(dwfl_getthread_frames)                                                                       \
    X(dwfl_linux_proc_attach)                                                                      \
    X(dwfl_linux_proc_find_elf)                                                                    \
    X(dwfl_linux_proc_report)                                                                      \
    X(dwfl_module_addrdie)                                                                         \
    X(dwfl_module_addrinfo)                                                                        \
    X(dwfl_module_getsym_info)                                                                     \
    X(dwfl_module_getsymtab)                                                                       \
    X(dwfl_module_nextcu)                                                                          \
    X(dwfl_report_elf)                                                                             \
    X(dwfl_report_end)                                                                             \
    X(dwfl_thread_state_register_pc)                                                               \
    X(dwfl_thread_state_registers)                                                                 \
    X(elf_getscn)                                                                                  \
    X(elf_getshdrstrndx)                                                                           \
    X(elf_strptr)                                                                                  \
    X(gelf_getshdr)

struct libdw {
    LIBDW_FUNCTIONS(LAZY_MEMBER)
};

/* Valid once module_load_libdw() has succeeded, as it has if any module has `symbols`. */
extern struct libdw libdw;
extern Dwfl_Callbacks module_callbacks; /* for dwfl_begin() */
bool module_load_libdw(void);

/* Tells apart the files that have been loaded from one path. */
struct module_identity {
    char head[1024]; /* as loaded: the headers, and usually the build ID */
    /* Only for a file with no build ID. */
    uint64_t inode;
    struct timespec modified;
};

struct module {
    struct module *next;
    uintptr_t bias;       /* added to the file's addresses when it was loaded */
    Dwfl_Module *symbols; /* NULL if the file cannot be read, or is not the one that was loaded */
    struct module_identity identity; /* zeroed unless it is a library of this process */
    char path[];
};

/* Says which file holds an address. The path is borrowed. */
typedef bool module_locator(uintptr_t address, const char **path, uintptr_t *bias);

/* For describing another process's addresses instead of this one's. */
void module_set_locator(module_locator *locator);

/* libdw is not thread-safe: hold this lock for the functions below, and while using what they
 * give. Modules and their strings are never freed. */
void module_lock(void);
void module_unlock(void);

/* NULL if no file holds the address. */
struct module *module_at(uintptr_t address);

enum { MODULE_MAX_SCOPES = 48 };

/* The compilation unit and the blocks, functions and inlined calls around an instruction. */
struct scopes {
    Dwarf_Addr address; /* as the debug information counts it */
    Dwarf_Die unit;
    size_t count;
    Dwarf_Die items[MODULE_MAX_SCOPES]; /* outermost first */
};

/* False if there is no debug information for the address. */
bool module_find_scopes(const struct module *module, uintptr_t address, struct scopes *scopes);

/* The name of a function or variable, or NULL. */
const char *module_name_of(Dwarf_Die *die);

#endif
