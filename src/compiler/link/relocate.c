/* Fills in the references between sections. An address that is known only once the image has been
 * loaded is left to the dynamic linker, and code reaches it through a slot of the GOT. */
#include "compiler/link/image.h"
#include "compiler/target/target.h"
#include "program/abi.h"

static bool is_imported(const struct symbol *symbol)
{
    return symbol->is_global && symbol->place.section == SECTION_NONE;
}

static void number_once(unsigned *number, unsigned *count)
{
    if (!*number)
        *number = ++*count;
}

static bool plan(struct image *image, const struct relocation *relocation)
{
    struct symbol *symbol = &image->symbols.items[relocation->symbol];
    unsigned section = relocation->place.section;
    if (is_imported(symbol))
        number_once(&symbol->dynamic, &image->dynamic_count);
    switch (target_architecture()->linking->reference_of(relocation->type)) {
    case REFERENCE_CALL:
        if (is_imported(symbol)) {
            number_once(&symbol->stub, &image->stub_count);
            number_once(&symbol->slot, &image->slot_count);
        }
        return true;
    case REFERENCE_SLOT:
        number_once(&symbol->slot, &image->slot_count);
        return true;
    case REFERENCE_DISTANCE:
        return !is_imported(symbol);
    case REFERENCE_POINTER:
        return section >= SECTION_RELRO;
    case REFERENCE_OFFSET:
        return section >= SECTION_COUNT;
    default:
        return false;
    }
}

bool image_plan_relocations(struct image *image)
{
    ARRAY_FOR_EACH(symbol, &image->symbols)
        if (symbol->is_global && !strcmp(symbol->name, ABI_KERNEL_SYMBOL))
            number_once(&symbol->dynamic, &image->dynamic_count);
    ARRAY_FOR_EACH(relocation, &image->relocations)
        if (!plan(image, relocation)) {
            text_printf(image->log, "error: cannot link a reference of type %u from %s to '%s'\n",
                        relocation->type, image->sections.items[relocation->place.section].name,
                        image->symbols.items[relocation->symbol].name);
            return false;
        }
    image_pad(image_bytes(image, SECTION_GOT), image->slot_count * sizeof(Elf64_Addr));
    image_pad(image_bytes(image, SECTION_STUBS),
              (uint64_t)image->stub_count * target_architecture()->linking->stub_bytes);
    return true;
}

static struct place slot_of(const struct symbol *symbol)
{
    return (struct place){SECTION_GOT, (symbol->slot - 1) * sizeof(Elf64_Addr)};
}

static struct place stub_of(const struct symbol *symbol)
{
    return (struct place){SECTION_STUBS, (uint64_t)(symbol->stub - 1) *
                                             target_architecture()->linking->stub_bytes};
}

static char *bytes_at(const struct image *image, struct place place)
{
    return image_bytes(image, place.section)->bytes + place.offset;
}

static void leave_to_loader(struct image *image, struct place place, const struct symbol *symbol,
                            int64_t addend)
{
    const struct linking *linking = target_architecture()->linking;
    Elf64_Rela entry = {.r_offset = image_address(image, place),
                        .r_info = ELF64_R_INFO(symbol->dynamic, linking->import_type),
                        .r_addend = addend};
    if (!is_imported(symbol)) {
        entry.r_info = ELF64_R_INFO(0, linking->relative_type);
        entry.r_addend += (int64_t)image_address(image, symbol->place);
    }
    text_append(image_bytes(image, SECTION_RELA), &entry, sizeof entry);
}

static bool apply(struct image *image, const struct relocation *relocation)
{
    const struct linking *linking = target_architecture()->linking;
    const struct symbol *symbol = &image->symbols.items[relocation->symbol];
    enum reference reference = linking->reference_of(relocation->type);
    if (reference == REFERENCE_POINTER && relocation->place.section < SECTION_COUNT)
        leave_to_loader(image, relocation->place, symbol, relocation->addend);
    struct place target = symbol->place;
    if (reference == REFERENCE_SLOT)
        target = slot_of(symbol);
    if (reference == REFERENCE_CALL && symbol->stub)
        target = stub_of(symbol);
    return linking->patch(relocation->type, bytes_at(image, relocation->place),
                          image_address(image, relocation->place),
                          image_address(image, target) + (uint64_t)relocation->addend);
}

bool image_relocate(struct image *image)
{
    text_free(image_bytes(image, SECTION_RELA));
    ARRAY_FOR_EACH(symbol, &image->symbols) {
        if (symbol->slot)
            leave_to_loader(image, slot_of(symbol), symbol, 0);
        if (symbol->stub)
            target_architecture()->linking->write_stub(bytes_at(image, stub_of(symbol)),
                                                       image_address(image, stub_of(symbol)),
                                                       image_address(image, slot_of(symbol)));
    }
    bool is_in_reach = true;
    ARRAY_FOR_EACH(relocation, &image->relocations)
        is_in_reach &= apply(image, relocation);
    return is_in_reach;
}
