/* The program and the libraries that the dynamic linker has loaded. These need only the C library.
 */
#ifndef BELAY_BASE_LOADED_H
#define BELAY_BASE_LOADED_H

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

/* NULL if no file holds the address. It takes no lock, and is safe in a signal handler. */
static inline struct link_map *loaded_file_at(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) ? NULL : found.dlfo_link_map;
}

/* How many files the process has ever loaded, and unloaded. */
struct load_counts {
    unsigned long long loads, unloads;
};

static inline int loaded_read_counts(struct dl_phdr_info *file, size_t size_bytes, void *counts)
{
    (void)size_bytes;
    *(struct load_counts *)counts = (struct load_counts){file->dlpi_adds, file->dlpi_subs};
    return 1;
}

static inline struct load_counts loaded_counts(void)
{
    struct load_counts counts = {0};
    dl_iterate_phdr(loaded_read_counts, &counts);
    return counts;
}

#endif
