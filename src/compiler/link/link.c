/* Gives the sections their places, and writes the file. */
#include "compiler/link/link.h"

#include "compiler/link/image.h"
#include "compiler/target/target.h"
#include "program/digest.h"

#define SECTION(title, type, flags, alignment, ...)                                                \
    {                                                                                              \
        .name = (title), .header = {                                                               \
            .sh_type = (type),                                                                     \
            .sh_flags = (flags),                                                                   \
            .sh_addralign = (alignment),                                                           \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define TABLE(entry, link) .sh_entsize = sizeof(entry), .sh_link = (link)

enum { READ = SHF_ALLOC, RUN = SHF_ALLOC | SHF_EXECINSTR, WRITE = SHF_ALLOC | SHF_WRITE };

static const struct section standard_sections[SECTION_COUNT] = {
    [SECTION_NONE] = SECTION("", SHT_NULL, 0, 0),
    [SECTION_BUILD_ID] = SECTION(".note.gnu.build-id", SHT_NOTE, READ, 4),
    [SECTION_HASH] = SECTION(".hash", SHT_HASH, READ, 4, TABLE(Elf64_Word, SECTION_DYNSYM)),
    [SECTION_DYNSYM] =
        SECTION(".dynsym", SHT_DYNSYM, READ, 8, TABLE(Elf64_Sym, SECTION_DYNSTR), .sh_info = 1),
    [SECTION_DYNSTR] = SECTION(".dynstr", SHT_STRTAB, READ, 1),
    [SECTION_RELA] = SECTION(".rela.dyn", SHT_RELA, READ, 8, TABLE(Elf64_Rela, SECTION_DYNSYM)),
    [SECTION_RODATA] = SECTION(".rodata", SHT_PROGBITS, READ, 1),
    [SECTION_EH_FRAME_HDR] = SECTION(".eh_frame_hdr", SHT_PROGBITS, READ, 4),
    [SECTION_EH_FRAME] = SECTION(".eh_frame", SHT_PROGBITS, READ, 8),
    [SECTION_TEXT] = SECTION(".text", SHT_PROGBITS, RUN, 64),
    [SECTION_STUBS] = SECTION(".plt", SHT_PROGBITS, RUN, 16),
    [SECTION_RELRO] = SECTION(".data.rel.ro", SHT_PROGBITS, WRITE, 8),
    [SECTION_DYNAMIC] =
        SECTION(".dynamic", SHT_DYNAMIC, WRITE, 8, TABLE(Elf64_Dyn, SECTION_DYNSTR)),
    [SECTION_GOT] = SECTION(".got", SHT_PROGBITS, WRITE, 8),
    [SECTION_DATA] = SECTION(".data", SHT_PROGBITS, WRITE, 1),
    [SECTION_BSS] = SECTION(".bss", SHT_NOBITS, WRITE, 1),
    [SECTION_SYMTAB] = SECTION(".symtab", SHT_SYMTAB, 0, 8, TABLE(Elf64_Sym, SECTION_STRTAB)),
    [SECTION_STRTAB] = SECTION(".strtab", SHT_STRTAB, 0, 1),
};

static const struct segment {
    uint32_t type, flags;
    enum section_id first, last;
} segments[] = {
    {PT_LOAD, PF_R, SECTION_NONE, SECTION_EH_FRAME},
    {PT_LOAD, PF_R | PF_X, SECTION_TEXT, SECTION_STUBS},
    {PT_LOAD, PF_R | PF_W, SECTION_RELRO, SECTION_GOT},
    {PT_LOAD, PF_R | PF_W, SECTION_DATA, SECTION_BSS},
    {PT_DYNAMIC, PF_R | PF_W, SECTION_DYNAMIC, SECTION_DYNAMIC},
    {PT_GNU_RELRO, PF_R, SECTION_RELRO, SECTION_GOT},
    {PT_GNU_EH_FRAME, PF_R, SECTION_EH_FRAME_HDR, SECTION_EH_FRAME_HDR},
    {PT_NOTE, PF_R, SECTION_BUILD_ID, SECTION_BUILD_ID},
    {PT_GNU_STACK, PF_R | PF_W, SECTION_NONE, SECTION_NONE},
};

/* perf keeps its copies of files by this. */
static void write_build_id(struct image *image, const struct text *objects, size_t count)
{
    struct digest id = {0};
    for (size_t i = 0; i < count; i++)
        id = digest_add(id, objects[i].bytes, objects[i].length);
    struct text *note = image_bytes(image, SECTION_BUILD_ID);
    text_append(note, &(Elf64_Nhdr){sizeof "GNU", sizeof id, NT_GNU_BUILD_ID}, sizeof(Elf64_Nhdr));
    text_append(note, "GNU", sizeof "GNU");
    text_append(note, &id, sizeof id);
}

/* A page, or the largest alignment if that is more. */
static uint64_t load_alignment(const struct image *image)
{
    uint64_t alignment = target_architecture()->linking->page_bytes;
    ARRAY_FOR_EACH(section, &image->sections)
        alignment = MAX(alignment, section->header.sh_addralign);
    return alignment;
}

/* Segments share pages of the file. In memory each is moved on by another whole unit, so that it
 * has pages of its own. Gives the offset of the end. */
static uint64_t lay_out(struct image *image)
{
    uint64_t offset = sizeof(Elf64_Ehdr) + COUNT(segments) * sizeof(Elf64_Phdr), shift = 0;
    for (unsigned id = SECTION_NONE + 1; id < image->sections.count; id++) {
        Elf64_Shdr *header = &image->sections.items[id].header;
        for (size_t i = 0; i < COUNT(segments); i++)
            if (segments[i].type == PT_LOAD && segments[i].first == id)
                shift += load_alignment(image);
        if (id != SECTION_BSS)
            header->sh_size = image_bytes(image, id)->length;
        header->sh_offset = ROUND_UP(offset, MAX(header->sh_addralign, 1));
        header->sh_addr = header->sh_flags & SHF_ALLOC ? header->sh_offset + shift : 0;
        offset = header->sh_offset + image_bytes(image, id)->length;
    }
    return ROUND_UP(offset, _Alignof(Elf64_Shdr));
}

static Elf64_Phdr header_of(const struct image *image, const struct segment *segment)
{
    const Elf64_Shdr *first = &image->sections.items[segment->first].header;
    const struct section *last = &image->sections.items[segment->last];
    uint64_t end = last->header.sh_addr + last->header.sh_size;
    /* The dynamic linker protects only whole pages. */
    if (segment->last == SECTION_GOT)
        end = ROUND_UP(end, target_architecture()->linking->page_bytes);
    uint64_t file_bytes = last->header.sh_offset + last->bytes.length - first->sh_offset;
    bool is_absent = segment->type == PT_LOAD && end == first->sh_addr;
    return (Elf64_Phdr){.p_type = is_absent ? PT_NULL : segment->type,
                        .p_flags = segment->flags,
                        .p_offset = first->sh_offset,
                        .p_vaddr = first->sh_addr,
                        .p_paddr = first->sh_addr,
                        .p_filesz = file_bytes,
                        .p_memsz = end - first->sh_addr,
                        .p_align =
                            segment->type == PT_LOAD ? load_alignment(image) : first->sh_addralign};
}

static void write_file(const struct image *image, uint64_t end_offset, struct text *file)
{
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_machine = target_architecture()->linking->machine,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof header,
        .e_phoff = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = COUNT(segments),
        .e_shoff = end_offset,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)image->sections.count,
        .e_shstrndx = SECTION_STRTAB};
    text_append(file, &header, sizeof header);
    for (size_t i = 0; i < COUNT(segments); i++) {
        Elf64_Phdr segment = header_of(image, &segments[i]);
        text_append(file, &segment, sizeof segment);
    }
    ARRAY_FOR_EACH(section, &image->sections)
        if (section->bytes.length) {
            image_pad(file, section->header.sh_offset);
            text_append(file, section->bytes.bytes, section->bytes.length);
        }
    image_pad(file, end_offset);
    ARRAY_FOR_EACH(section, &image->sections)
        text_append(file, &section->header, sizeof section->header);
}

static void close_image(struct image *image)
{
    ARRAY_FOR_EACH(section, &image->sections)
        text_free(&section->bytes);
    ARRAY_FREE(&image->sections);
    ARRAY_FREE(&image->symbols);
    ARRAY_FREE(&image->relocations);
}

bool link_objects(const struct text *objects, size_t count, struct text *output, struct text *log)
{
    OWNED_BY(close_image) struct image image = {.log = log};
    for (size_t i = 0; i < SECTION_COUNT; i++)
        ARRAY_PUSH(&image.sections, standard_sections[i]);
    for (size_t i = 0; i < count; i++)
        image_add_object(&image, &objects[i]);
    struct text *frames = image_bytes(&image, SECTION_EH_FRAME);
    image_pad(frames, frames->length + sizeof(uint32_t)); /* a length of zero ends them */
    write_build_id(&image, objects, count);
    if (!image_plan_relocations(&image))
        return false;
    /* Once for the sizes, and again with the addresses. */
    image_relocate(&image);
    image_write_tables(&image);
    uint64_t end_offset = lay_out(&image);
    if (!image_relocate(&image)) {
        text_puts(log, "error: the kernel's code and data are too large to link\n");
        return false;
    }
    image_write_tables(&image);
    write_file(&image, end_offset, output);
    return true;
}
