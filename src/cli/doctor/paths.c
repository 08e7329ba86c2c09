#include "cli/doctor/paths.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/spawn.h"
#include "program/record.h"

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

static const char *map_file(const char *path, size_t *size_bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat status;
    *size_bytes = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    const char *bytes = *size_bytes ? mmap(NULL, *size_bytes, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    close(fd);
    return bytes == MAP_FAILED ? NULL : bytes;
}

bool path_mentions(const char *path, const char *string)
{
    size_t size_bytes;
    const char *bytes = map_file(path, &size_bytes);
    if (!bytes)
        return false;
    bool is_found = memmem(bytes, size_bytes, string, strlen(string) + 1);
    munmap((void *)bytes, size_bytes);
    return is_found;
}

/* A record of a file that may be damaged. False if it is not all there. */
static bool read_record(struct bytes file, uint64_t table, uint64_t index, void *out,
                        size_t size_bytes)
{
    if (table > file.size || index >= (file.size - table) / size_bytes)
        return false;
    memcpy(out, file.data + table + index * size_bytes, size_bytes);
    return true;
}

static bool has_export(struct bytes file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr symbols = {0}, strings;
    if (!read_record(file, 0, 0, &header, sizeof header))
        return false;
    for (unsigned i = 0; symbols.sh_type != SHT_DYNSYM; i++)
        if (i == header.e_shnum || !read_record(file, header.e_shoff, i, &symbols, sizeof symbols))
            return false;
    if (!read_record(file, header.e_shoff, symbols.sh_link, &strings, sizeof strings))
        return false;
    Elf64_Sym symbol;
    for (size_t i = 0; i < symbols.sh_size / sizeof symbol &&
                       read_record(file, symbols.sh_offset, i, &symbol, sizeof symbol);
         i++) {
        uint64_t at = strings.sh_offset + symbol.st_name;
        if (symbol.st_shndx != SHN_UNDEF && at < file.size && strlen(name) < file.size - at &&
            !strcmp(file.data + at, name))
            return true;
    }
    return false;
}

bool path_exports(const char *path, const char *symbol)
{
    struct bytes file;
    if (!(file.data = map_file(path, &file.size)))
        return false;
    bool is_found = has_export(file, symbol);
    munmap((void *)file.data, file.size);
    return is_found;
}

const char *path_foreign_kind(const char *path)
{
    size_t size_bytes;
    const char *bytes = map_file(path, &size_bytes);
    if (!bytes)
        return NULL;
    Elf64_Ehdr header = {0};
    memcpy(&header, bytes, MIN(size_bytes, sizeof header));
    munmap((void *)bytes, size_bytes);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "a 32-bit library";
    return header.e_machine == EM_X86_64 ? NULL : "a library for another processor";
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
        if (arrow && strncmp(line, opening, strlen(opening)) == 0)
            string_list_add(&copies, path_resolved(arrow + strlen(" => ")));
    }
    return copies;
}
