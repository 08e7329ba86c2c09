#include "guard/types/locations.h"

#include <dwarf.h>

#include "guard/probe.h"

/* What a run of DWARF's operations has come to. */
struct outcome {
    uintptr_t number; /* 0 if it is not known */
    bool is_value;    /* and not the address of one */
};

static uintptr_t read_word(uintptr_t address)
{
    uintptr_t word;
    return address && probe_read(address, &word, sizeof word) ? word : 0;
}

static uintptr_t add_to_known(uintptr_t base, uint64_t offset)
{
    return base ? base + offset : 0;
}

static uintptr_t read_register(const struct frame_view *view, unsigned number)
{
    return number < REGISTER_COUNT ? view->frame->registers[number] : 0;
}

static struct outcome begin(const struct frame_view *view, Dwarf_Attribute *attribute,
                            const Dwarf_Op *operation)
{
    unsigned atom = operation->atom;
    Dwarf_Attribute indexed;
    Dwarf_Addr address;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
        return (struct outcome){read_register(view, atom - DW_OP_reg0), true};
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return (struct outcome){
            add_to_known(read_register(view, atom - DW_OP_breg0), operation->number), false};
    if (atom == DW_OP_addrx && !libdw.dwarf_getlocation_attr(attribute, operation, &indexed) &&
        !libdw.dwarf_formaddr(&indexed, &address))
        return (struct outcome){add_to_known(address, view->bias), false};
    return (struct outcome){atom == DW_OP_addr    ? add_to_known(operation->number, view->bias)
                            : atom == DW_OP_fbreg ? add_to_known(view->base, operation->number)
                            : atom == DW_OP_call_frame_cfa ? view->frame->end
                                                           : 0,
                            false};
}

/* Only the few operations that compilers use for variables in memory and for pointers. */
static struct outcome evaluate(const struct frame_view *view, Dwarf_Attribute *attribute,
                               const Dwarf_Op *first, const Dwarf_Op *end)
{
    struct outcome outcome = first < end ? begin(view, attribute, first) : (struct outcome){0};
    for (const Dwarf_Op *operation = first + 1; operation < end; operation++)
        if (operation->atom == DW_OP_stack_value)
            outcome.is_value = true;
        else if (operation->atom == DW_OP_deref)
            outcome.number = read_word(outcome.number);
        else if (operation->atom == DW_OP_plus_uconst)
            outcome.number = add_to_known(outcome.number, operation->number);
        else
            outcome.number = 0;
    return outcome;
}

static struct location locate(const struct frame_view *view, Dwarf_Die *die, unsigned name)
{
    struct location location = {0};
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length;
    if (libdw.dwarf_getlocation_addr(libdw.dwarf_attr_integrate(die, name, &attribute),
                                     view->address, &operations, &length, 1) != 1 ||
        !length)
        return location;
    const Dwarf_Op *first = operations, *end = operations + length;
    uint64_t offset = 0;
    for (const Dwarf_Op *piece = first; piece < end; piece++) {
        if (piece->atom != DW_OP_piece)
            continue;
        struct outcome part = evaluate(view, &attribute, first, piece);
        if (offset % sizeof(uintptr_t) == 0 && offset < sizeof location.words)
            location.words[offset / sizeof(uintptr_t)] =
                part.is_value ? part.number : read_word(part.number);
        offset += piece->number;
        first = piece + 1;
    }
    if (offset)
        return location;
    struct outcome whole = evaluate(view, &attribute, first, end);
    *(whole.is_value ? location.words : &location.address) = whole.number;
    return location;
}

struct location location_of(const struct frame_view *view, Dwarf_Die *variable)
{
    return locate(view, variable, DW_AT_location);
}

uintptr_t location_of_frame_base(const struct frame_view *view, Dwarf_Die *function)
{
    struct location location = locate(view, function, DW_AT_frame_base);
    return location.address ? location.address : location.words[0];
}
