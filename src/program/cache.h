/* The disk cache: a flat folder of files named by their keys. A file appears whole, by a rename,
 * and ends in a checksum of its key and contents, so processes need no lock and damage is a miss.
 * Every failure is silent: Belay works without a cache. */
#ifndef BELAY_PROGRAM_CACHE_H
#define BELAY_PROGRAM_CACHE_H

#include "program/digest.h"

/* One entry, which need not exist. */
/* It may be declared OWNED. */
struct cache_entry {
    char *path; /* NULL if there is no usable cache */
    struct digest key;
    uint64_t limit_bytes; /* of the whole folder */
};

/* $XDG_CACHE_HOME/belay or ~/.cache/belay, which the caller frees; NULL if neither is set. */
char *cache_folder(void);

/* Makes the folder if need be. One that others own or may write to is not usable. */
struct cache_entry cache_entry_create(struct digest key, const char *suffix);

/* Fills the empty `contents`, and marks the entry as recently used. */
bool cache_load(const struct cache_entry *entry, struct text *contents);
/* Now and then it also removes the entries that were used longest ago. */
bool cache_store(const struct cache_entry *entry, struct bytes contents);
/* For other programs to read: the entry is a folder, and this puts a plain file in it. */
void cache_store_inside(const struct cache_entry *entry, const char *name, struct bytes contents);

#endif
