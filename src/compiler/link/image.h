/* A shared object in the making. */
#ifndef BELAY_COMPILER_LINK_IMAGE_H
#define BELAY_COMPILER_LINK_IMAGE_H

#include <elf.h>

#include "base/array.h"
#include "program/record.h"

/* In the order of the file. Sections of debug information follow. */
enum section_id {
    SECTION_NONE,
    /* Read only. */
    SECTION_BUILD_ID,
    SECTION_HASH,
    SECTION_DYNSYM,
    SECTION_DYNSTR,
    SECTION_RELA,
    SECTION_RODATA,
    SECTION_EH_FRAME_HDR,
    SECTION_EH_FRAME,
    /* Executable. */
    SECTION_TEXT,
    SECTION_STUBS,
    /* Written only by the dynamic linker. */
    SECTION_RELRO,
    SECTION_DYNAMIC,
    SECTION_GOT,
    /* Writable. */
    SECTION_DATA,
    SECTION_BSS,
    /* Not loaded. */
    SECTION_SYMTAB,
    SECTION_STRTAB,
    SECTION_COUNT,
};

struct section {
    const char *name;
    Elf64_Shdr header;
    struct text bytes; /* empty for SECTION_BSS, whose size is in its header */
};

struct place {
    unsigned section; /* SECTION_NONE if there is no such place in the image */
    uint64_t offset;
};

struct symbol {
    const char *name;
    struct place place; /* none if it is imported */
    uint64_t size_bytes;
    unsigned char type;
    bool is_global;
    /* Its numbers in the GOT, among the stubs and among the dynamic symbols, from 1. Else 0. */
    unsigned slot, stub, dynamic;
};

struct relocation {
    struct place place;
    uint32_t type;
    size_t symbol;
    int64_t addend;
};

struct image {
    ARRAY(struct section) sections;
    ARRAY(struct symbol) symbols;
    ARRAY(struct relocation) relocations;
    unsigned slot_count, stub_count, dynamic_count;
    struct text *log;
};

static inline struct text *image_bytes(const struct image *image, unsigned section)
{
    return &image->sections.items[section].bytes;
}

static inline uint64_t image_address(const struct image *image, struct place place)
{
    return image->sections.items[place.section].header.sh_addr + place.offset;
}

static inline uint64_t image_start(const struct image *image, unsigned section)
{
    return image_address(image, (struct place){section, 0});
}

/* gather.c: adds an object's sections, symbols and relocations. */
void image_add_object(struct image *image, const struct text *object);
/* Appends zeros up to that length. */
void image_pad(struct text *bytes, uint64_t length);

/* relocate.c. The first gives out slots, stubs and dynamic symbols, and fails on a relocation that
 * it does not know. The second fails if a distance is too great for its instruction. */
bool image_plan_relocations(struct image *image);
bool image_relocate(struct image *image);

/* tables.c: the sections that describe the rest. */
void image_write_tables(struct image *image);

#endif
