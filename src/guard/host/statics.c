/* Finds the symbol, or else the segment, that a pointer into a loaded file belongs to. */
#include <dlfcn.h>
#include <link.h>

#include "guard/host/region.h"
#include "report/module.h"

enum { CACHE_SIZE = 128 };

static struct answer {
    const struct link_map *file;
    uintptr_t first, last; /* the addresses that it is good for */
    struct region region;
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

static void narrow_to_symbol(uintptr_t address, struct region *region)
{
    GElf_Off offset;
    GElf_Sym symbol;
    module_lock();
    const struct module *module = module_at(address);
    const char *name = module && module->symbols
                           ? libdw.dwfl_module_addrinfo(module->symbols, address, &offset, &symbol,
                                                        NULL, NULL, NULL)
                           : NULL;
    module_unlock();
    if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || offset >= symbol.st_size)
        return;
    region->type = REGION_STATIC;
    region->name = name;
    region->start = address - offset;
    region->end = region->start + symbol.st_size;
}

bool region_find_static(uintptr_t address, struct region *region)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found))
        return false;
    for (const struct answer *answer = cache; answer < cache + MIN(cached_count, CACHE_SIZE);
         answer++)
        if (answer->first <= address && address <= answer->last &&
            answer->file == found.dlfo_link_map) {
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
    cache[cached_count++ % CACHE_SIZE] =
        (struct answer){found.dlfo_link_map, is_uniform ? region->start : address,
                        is_uniform ? region->end - 1 : address, *region};
    return true;
}
