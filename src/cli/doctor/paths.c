#include "cli/doctor/paths.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/processor.h"
#include "base/spawn.h"
#include "report/module.h"

enum { MOST_LISTING_BYTES = 16 << 20 };

const char *path_resolved(const char *path)
{
    const char *resolved = realpath(path, NULL);
    return resolved ? resolved : path;
}

const char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? alloc_copy(path, MAX((size_t)(slash - path), 1)) : ".";
}

bool path_mentions(const char *path, const char *string)
{
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    size_t size_bytes = !fstat(fd, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    void *bytes = size_bytes ? mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return false;
    bool is_found = memmem(bytes, size_bytes, string, strlen(string) + 1);
    munmap(bytes, size_bytes);
    return is_found;
}

bool path_exports(const char *path, const char *name)
{
    Dwfl *file = module_load_libdw() ? libdw.dwfl_begin(&module_callbacks) : NULL;
    Dwfl_Module *symbols = file ? libdw.dwfl_report_elf(file, path, path, -1, 0, true) : NULL;
    bool is_found = false;
    for (int i = 1; symbols && !is_found && i < libdw.dwfl_module_getsymtab(symbols); i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *found =
            libdw.dwfl_module_getsym_info(symbols, i, &symbol, &address, NULL, NULL, NULL);
        is_found = found && !strcmp(found, name) && symbol.st_shndx != SHN_UNDEF &&
                   GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
    }
    if (file)
        libdw.dwfl_end(file);
    return is_found;
}

/* Without elfutils, because probes are still to come: see path_exports() in the header. */
const char *path_foreign_kind(const char *path)
{
    Elf64_Ehdr header = {0};
    file_read_start(path, (char *)&header, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "a 32-bit library";
    return header.e_machine == PROCESSOR_ELF_MACHINE ? NULL : "a library for another processor";
}

string_list library_path_folders(void)
{
    string_list folders = {0};
    const char *value = getenv("LD_LIBRARY_PATH");
    char *rest = value && *value ? alloc_string(value) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":;"));)
        string_list_add(&folders, folder);
    return folders;
}

const char *library_path_without(const char *folder)
{
    string_list folders = library_path_folders();
    struct text kept = {0};
    ARRAY_FOR_EACH(each, &folders)
        if (**each && strcmp(*each, folder) != 0)
            text_printf(&kept, "%s%s", kept.length ? ":" : "", *each);
    return kept.length ? text_format("export LD_LIBRARY_PATH=%s", shell_word(kept.bytes))
                       : "unset LD_LIBRARY_PATH";
}

/* Lines such as "\tlibOpenCL.so.1 (libc6,x86-64) => /lib/libOpenCL.so.1". */
static char *list_linker_cache(void)
{
    struct text listing = {0};
    int fds[] = {-1, fd_from_bytes("ldconfig", "", 0), -1};
    const char *argv[] = {"/sbin/ldconfig", "-p", NULL};
    pid_t child =
        spawn_start(&(struct spawn_request){.argv = argv, .fds = fds, .fd_count = COUNT(fds)});
    if (child > 0 && spawn_wait(child) == 0 && lseek(fds[1], 0, SEEK_SET) == 0)
        file_read_fd(fds[1], MOST_LISTING_BYTES, &listing);
    close(fds[1]);
    return text_take(&listing);
}

string_list library_copies(const char *name)
{
    string_list copies = {0};
    string_list folders = library_path_folders();
    ARRAY_FOR_EACH(folder, &folders) {
        const char *path = text_format("%s/%s", **folder ? *folder : ".", name);
        if (access(path, F_OK) == 0)
            string_list_add(&copies, path_resolved(path));
    }
    char *listing = list_linker_cache();
    const char *opening = text_format("\t%s (", name);
    for (const char *line; (line = strsep(&listing, "\n"));) {
        const char *arrow = strstr(line, " => ");
        if (arrow && text_has_prefix(line, opening))
            string_list_add(&copies, path_resolved(arrow + strlen(" => ")));
    }
    return copies;
}
