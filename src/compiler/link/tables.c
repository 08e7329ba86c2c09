/* The sections that tell the dynamic linker, unwinders and debuggers what the image holds. Their
 * sizes do not depend on any address. */
#include "compiler/link/image.h"
#include "compiler/link/link.h"

static uint32_t add_string(struct text *strings, const char *string)
{
    uint32_t offset = (uint32_t)strings->length;
    text_append(strings, string, strlen(string) + 1);
    return offset;
}

static void add_word(struct text *table, uint64_t value)
{
    uint32_t word = (uint32_t)value;
    text_append(table, &word, sizeof word);
}

static Elf64_Sym entry_of(const struct image *image, const struct symbol *symbol,
                          unsigned char binding, struct text *names)
{
    size_t skipped = text_has_prefix(symbol->name, LINK_OWN_PREFIX) ? strlen(LINK_OWN_PREFIX) : 0;
    return (Elf64_Sym){.st_name = add_string(names, symbol->name + skipped),
                       .st_info = (unsigned char)ELF64_ST_INFO(binding, symbol->type),
                       .st_shndx = (Elf64_Section)symbol->place.section,
                       .st_value = image_address(image, symbol->place),
                       .st_size = symbol->size_bytes};
}

static void write_symbols(struct image *image)
{
    struct text *table = image_bytes(image, SECTION_SYMTAB);
    struct text *names = image_bytes(image, SECTION_STRTAB);
    ARRAY_FOR_EACH(section, &image->sections)
        section->header.sh_name = add_string(names, section->name);
    image_pad(table, sizeof(Elf64_Sym));
    ARRAY_FOR_EACH(symbol, &image->symbols)
        if (symbol->place.section && (symbol->type == STT_FUNC || symbol->type == STT_OBJECT)) {
            Elf64_Sym entry = entry_of(image, symbol, STB_LOCAL, names);
            text_append(table, &entry, sizeof entry);
        }
    image->sections.items[SECTION_SYMTAB].header.sh_info =
        (Elf64_Word)(table->length / sizeof(Elf64_Sym)); /* all are local */
}

static void write_dynamic_symbols(struct image *image)
{
    struct text *table = image_bytes(image, SECTION_DYNSYM);
    struct text *names = image_bytes(image, SECTION_DYNSTR);
    add_string(names, "");
    image_pad(table, (image->dynamic_count + 1) * sizeof(Elf64_Sym));
    ARRAY_FOR_EACH(symbol, &image->symbols)
        if (symbol->dynamic)
            ((Elf64_Sym *)table->bytes)[symbol->dynamic] =
                entry_of(image, symbol, STB_GLOBAL, names);
    /* One bucket, whose chain goes down from the last symbol. */
    struct text *hash = image_bytes(image, SECTION_HASH);
    add_word(hash, 1);
    add_word(hash, image->dynamic_count + 1);
    add_word(hash, image->dynamic_count);
    for (unsigned i = 0; i <= image->dynamic_count; i++)
        add_word(hash, i ? i - 1 : 0);
}

static void add_tag(struct image *image, Elf64_Sxword tag, uint64_t value)
{
    text_append(image_bytes(image, SECTION_DYNAMIC), &(Elf64_Dyn){tag, {value}}, sizeof(Elf64_Dyn));
}

/* Machine code may call libgcc for half on older CPUs, and libm for what no instruction does. Any
 * process has memcpy() and its kin. */
static void add_libraries(struct image *image)
{
    bool needs_libgcc = false, needs_libm = false;
    ARRAY_FOR_EACH(symbol, &image->symbols)
        if (symbol->dynamic && !symbol->place.section && !text_has_prefix(symbol->name, "mem"))
            *(text_has_prefix(symbol->name, "__") ? &needs_libgcc : &needs_libm) = true;
    if (needs_libgcc)
        add_tag(image, DT_NEEDED, add_string(image_bytes(image, SECTION_DYNSTR), "libgcc_s.so.1"));
    if (needs_libm)
        add_tag(image, DT_NEEDED, add_string(image_bytes(image, SECTION_DYNSTR), "libm.so.6"));
}

static void write_tags(struct image *image)
{
    add_libraries(image);
    add_tag(image, DT_HASH, image_start(image, SECTION_HASH));
    add_tag(image, DT_SYMTAB, image_start(image, SECTION_DYNSYM));
    add_tag(image, DT_SYMENT, sizeof(Elf64_Sym));
    add_tag(image, DT_STRTAB, image_start(image, SECTION_DYNSTR));
    add_tag(image, DT_STRSZ, image_bytes(image, SECTION_DYNSTR)->length);
    add_tag(image, DT_RELA, image_start(image, SECTION_RELA));
    add_tag(image, DT_RELASZ, image_bytes(image, SECTION_RELA)->length);
    add_tag(image, DT_RELAENT, sizeof(Elf64_Rela));
    add_tag(image, DT_NULL, 0);
}

/* A row of .eh_frame_hdr. Both are distances from the start of that section. */
struct frame_row {
    int32_t code, frame;
};

static int compare_rows(const void *left, const void *right)
{
    int32_t a = ((const struct frame_row *)left)->code, b = ((const struct frame_row *)right)->code;
    return (a > b) - (a < b);
}

/* Unwinders find a function's entry in .eh_frame by bisecting this table. */
static void write_frame_index(struct image *image)
{
    enum { DATA_4 = 0x03, SIGNED_4 = 0x0b, FROM_HERE = 0x10, FROM_TABLE = 0x30 };
    static const uint8_t formats[] = {1, FROM_HERE | SIGNED_4, DATA_4, FROM_TABLE | SIGNED_4};
    const struct text *frames = image_bytes(image, SECTION_EH_FRAME);
    uint64_t distance =
        image_start(image, SECTION_EH_FRAME) - image_start(image, SECTION_EH_FRAME_HDR);
    OWNED ARRAY(struct frame_row) rows = {0};
    struct {
        uint32_t length, parent; /* one without a parent has what functions share */
        uint32_t code;           /* its distance from this field */
    } entry;
    for (uint64_t at = 0; at + sizeof entry <= frames->length; at += entry.length + 4) {
        memcpy(&entry, frames->bytes + at, sizeof entry);
        if (entry.parent)
            ARRAY_PUSH(&rows, (struct frame_row){(int32_t)(distance + at + 8 + entry.code),
                                                 (int32_t)(distance + at)});
    }
    struct text *index = image_bytes(image, SECTION_EH_FRAME_HDR);
    text_append(index, formats, sizeof formats);
    add_word(index, distance - sizeof formats);
    add_word(index, rows.count);
    if (!rows.count)
        return;
    qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    text_append(index, rows.items, rows.count * sizeof *rows.items);
}

void image_write_tables(struct image *image)
{
    static const enum section_id tables[] = {SECTION_HASH,    SECTION_DYNSYM,       SECTION_DYNSTR,
                                             SECTION_DYNAMIC, SECTION_EH_FRAME_HDR, SECTION_SYMTAB,
                                             SECTION_STRTAB};
    for (size_t i = 0; i < COUNT(tables); i++)
        text_free(image_bytes(image, tables[i]));
    write_symbols(image);
    write_dynamic_symbols(image);
    write_tags(image);
    write_frame_index(image);
}
