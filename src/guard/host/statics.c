/* Finds the symbol, or else the segment, that a pointer into a loaded file belongs to. */
#include <link.h>
#include <string.h>

#include "base/loaded.h"
#include "guard/host/region.h"
#include "report/module.h"

enum { CACHE_SIZE = 128 };

static struct static_answer {
    const struct link_map *file;
    uintptr_t first, last; /* the addresses that it is good for */
    struct region region;
    uintptr_t address;     /* the one that it was found for */
    uint64_t unload_count; /* of the process, at that time */
} cache[CACHE_SIZE];
static size_t cached_count;

struct search {
    uintptr_t address;
    struct region *region;
};

static int find_segment(struct dl_phdr_info *file, size_t size_bytes, void *data)
{
    (void)size_bytes;
    const struct search *search = data;
    struct region *region = search->region;
    uintptr_t protected_start = 0, protected_end = 0;
    for (const Elf64_Phdr *header = file->dlpi_phdr; header < file->dlpi_phdr + file->dlpi_phnum;
         header++) {
        uintptr_t start = file->dlpi_addr + header->p_vaddr, end = start + header->p_memsz;
        if (header->p_type == PT_GNU_RELRO) {
            protected_start = start;
            protected_end = end;
        } else if (header->p_type == PT_LOAD && start <= search->address && search->address < end) {
            *region = (struct region){.type = REGION_SEGMENT,
                                      .start = start,
                                      .end = end,
                                      .is_readable = header->p_flags & PF_R,
                                      .is_writable = header->p_flags & PF_W};
        }
    }
    if (region->type && region->start <= protected_start && protected_start < region->end) {
        if (search->address < protected_end)
            region->is_writable = false;
        else
            region->start = protected_end;
    }
    return region->type != REGION_UNKNOWN;
}

/* A program's own sections are mostly tables that the linker gathers, to be walked as one array. */
static bool is_in_ordinary_section(Elf *elf, GElf_Word index)
{
    static const char *const names[] = {".data",  ".bss",  ".rodata", ".data.rel.ro",
                                        ".ldata", ".lbss", ".lrodata"};
    size_t strings;
    GElf_Shdr header;
    const char *name = !libdw.elf_getshdrstrndx(elf, &strings) &&
                               libdw.gelf_getshdr(libdw.elf_getscn(elf, index), &header)
                           ? libdw.elf_strptr(elf, strings, header.sh_name)
                           : NULL;
    for (size_t i = 0; name && i < COUNT(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

/* Symbols may overlap, so the one that reaches furthest counts. A label with no size at the
 * address, such as a linker script defines, might stand for anything. */
static struct region find_symbol(Dwfl_Module *symbols, uintptr_t address)
{
    struct region best = {0};
    for (int i = 1, count = libdw.dwfl_module_getsymtab(symbols); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        Elf *elf;
        const char *name =
            libdw.dwfl_module_getsym_info(symbols, i, &symbol, &start, &section, &elf, NULL);
        if (!name || start > address)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_NOTYPE && start == address && *name != '$')
            return (struct region){0};
        if (type != STT_OBJECT || start + symbol.st_size <= MAX(address, best.end))
            continue;
        if (!is_in_ordinary_section(elf, section))
            return (struct region){0};
        best = (struct region){.start = start, .end = start + symbol.st_size, .name = name};
    }
    return best;
}

static void narrow_to_symbol(uintptr_t address, struct region *region)
{
    module_lock();
    const struct module *module = module_at(address);
    struct region symbol =
        module && module->symbols ? find_symbol(module->symbols, address) : (struct region){0};
    module_unlock();
    if (!symbol.name)
        return;
    region->type = REGION_STATIC;
    region->name = symbol.name;
    region->start = symbol.start;
    region->end = symbol.end;
}

static struct static_answer *recall(const struct link_map *file, uintptr_t address)
{
    for (struct static_answer *answer = cache; answer < cache + MIN(cached_count, CACHE_SIZE);
         answer++)
        if (answer->first <= address && address <= answer->last && answer->file == file)
            return answer;
    return NULL;
}

bool region_find_static(uintptr_t address, bool is_thorough, struct region *region)
{
    const struct link_map *file = loaded_file_at((void *)address);
    if (!file)
        return false;
    /* Another file may have been loaded since, with the same addresses and the same link map. And a
     * pointer into a symbol may be the start of a longer one. */
    struct static_answer *answer = recall(file, address);
    if (answer && (!is_thorough || (answer->unload_count == loaded_counts().unloads &&
                                    answer->address == address))) {
        *region = answer->region;
        return true;
    }
    *region = (struct region){0};
    if (!dl_iterate_phdr(find_segment, &(struct search){address, region}))
        return false;
    bool wants_symbol = guard.settings->is_under_run;
    if (wants_symbol)
        narrow_to_symbol(address, region);
    bool is_uniform = region->type == REGION_STATIC || (!wants_symbol && region->is_writable);
    *(answer ? answer : &cache[cached_count++ % CACHE_SIZE]) =
        (struct static_answer){file,
                               is_uniform ? region->start : address,
                               is_uniform ? region->end - 1 : address,
                               *region,
                               address,
                               loaded_counts().unloads};
    return true;
}
