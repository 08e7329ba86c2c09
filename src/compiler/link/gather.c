/* Reads an object into the image. Sections of one kind are joined, and so are global symbols of one
 * name. */
#include "base/alloc.h"
#include "compiler/link/image.h"

struct input {
    const char *file;
    const Elf64_Shdr *headers;
    struct place *places; /* by section */
    size_t *symbols;      /* the image's number for each of the object's */
};

void image_pad(struct text *bytes, uint64_t length)
{
    size_t missing = length - bytes->length;
    memset(text_reserve(bytes, missing), 0, missing);
    text_commit(bytes, missing);
}

static unsigned debug_section(struct image *image, const char *name)
{
    for (unsigned i = SECTION_COUNT; i < image->sections.count; i++)
        if (!strcmp(image->sections.items[i].name, name))
            return i;
    ARRAY_PUSH(&image->sections, (struct section){.name = name, .header.sh_type = SHT_PROGBITS});
    return (unsigned)image->sections.count - 1;
}

static unsigned section_for(struct image *image, const Elf64_Shdr *header, const char *name)
{
    if (!(header->sh_flags & SHF_ALLOC))
        return header->sh_type == SHT_PROGBITS && text_has_prefix(name, ".debug_")
                   ? debug_section(image, name)
                   : SECTION_NONE;
    if (header->sh_type == SHT_NOBITS)
        return SECTION_BSS;
    if (header->sh_flags & SHF_EXECINSTR)
        return SECTION_TEXT;
    if (header->sh_flags & SHF_WRITE)
        return text_has_prefix(name, ".data.rel.ro") ? SECTION_RELRO : SECTION_DATA;
    return strcmp(name, ".eh_frame") ? SECTION_RODATA : SECTION_EH_FRAME;
}

static struct place add_section(struct image *image, const struct input *input,
                                const Elf64_Shdr *header, const char *name)
{
    unsigned id = section_for(image, header, name);
    if (id == SECTION_NONE)
        return (struct place){0};
    struct section *section = &image->sections.items[id];
    uint64_t alignment = MAX(header->sh_addralign, 1);
    section->header.sh_addralign = MAX(section->header.sh_addralign, alignment);
    /* A gap would end the list of frames. */
    uint64_t offset = ROUND_UP(section->header.sh_size, id == SECTION_EH_FRAME ? 1 : alignment);
    section->header.sh_size = offset + header->sh_size;
    if (id != SECTION_BSS) {
        image_pad(&section->bytes, offset);
        text_append(&section->bytes, input->file + header->sh_offset, header->sh_size);
    }
    return (struct place){id, offset};
}

static size_t add_symbol(struct image *image, struct symbol symbol)
{
    for (size_t i = 0; symbol.is_global && i < image->symbols.count; i++) {
        struct symbol *known = &image->symbols.items[i];
        if (!known->is_global || strcmp(known->name, symbol.name) != 0)
            continue;
        if (known->place.section == SECTION_NONE)
            *known = symbol;
        return i;
    }
    ARRAY_PUSH(&image->symbols, symbol);
    return image->symbols.count - 1;
}

static void add_symbols(struct image *image, struct input *input, const Elf64_Shdr *table)
{
    const Elf64_Sym *entries = (const Elf64_Sym *)(input->file + table->sh_offset);
    const char *names = input->file + input->headers[table->sh_link].sh_offset;
    size_t count = table->sh_size / sizeof *entries;
    input->symbols = alloc_array(count, sizeof *input->symbols);
    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *entry = &entries[i];
        struct place place = input->places[entry->st_shndx < SHN_LORESERVE ? entry->st_shndx : 0];
        place.offset += entry->st_value;
        input->symbols[i] = add_symbol(
            image, (struct symbol){.name = names + entry->st_name,
                                   .place = place,
                                   .size_bytes = entry->st_size,
                                   .type = ELF64_ST_TYPE(entry->st_info),
                                   .is_global = ELF64_ST_BIND(entry->st_info) != STB_LOCAL});
    }
}

static void add_relocations(struct image *image, const struct input *input, const Elf64_Shdr *table)
{
    const Elf64_Rela *entries = (const Elf64_Rela *)(input->file + table->sh_offset);
    struct place start = input->places[table->sh_info];
    for (size_t i = 0; start.section != SECTION_NONE && i < table->sh_size / sizeof *entries; i++)
        ARRAY_PUSH(&image->relocations,
                   (struct relocation){.place = {start.section, start.offset + entries[i].r_offset},
                                       .type = (uint32_t)ELF64_R_TYPE(entries[i].r_info),
                                       .symbol = input->symbols[ELF64_R_SYM(entries[i].r_info)],
                                       .addend = entries[i].r_addend});
}

void image_add_object(struct image *image, const struct text *object)
{
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)object->bytes;
    OWNED struct place *places = alloc_array(file->e_shnum, sizeof *places);
    struct input input = {.file = object->bytes,
                          .headers = (const Elf64_Shdr *)(object->bytes + file->e_shoff),
                          .places = places};
    const Elf64_Shdr *end = input.headers + file->e_shnum;
    const char *names = input.file + input.headers[file->e_shstrndx].sh_offset;
    for (const Elf64_Shdr *header = input.headers; header < end; header++)
        places[header - input.headers] =
            add_section(image, &input, header, names + header->sh_name);
    for (const Elf64_Shdr *header = input.headers; header < end; header++)
        if (header->sh_type == SHT_SYMTAB && !input.symbols)
            add_symbols(image, &input, header);
    for (const Elf64_Shdr *header = input.headers; header < end; header++)
        if (header->sh_type == SHT_RELA && input.symbols)
            add_relocations(image, &input, header);
    free(input.symbols);
}
