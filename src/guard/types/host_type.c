/* Memory has a type if it lies in a variable, or if a variable leads to it: as a pointer, or
 * through the members of structs, as a std::vector does. Each such variable is a witness. A program
 * that puns the type has witnesses that disagree, or only ones of bytes, which do not count. */
#include "guard/types/host_type.h"

#include <dwarf.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/loaded.h"
#include "base/map.h"
#include "base/stack.h"
#include "guard/draft.h"
#include "guard/host/region.h"
#include "guard/probe.h"
#include "guard/types/debug_types.h"
#include "guard/types/locations.h"

enum {
    MOST_FRAMES = 12,
    MOST_HOPS = 2,     /* from a variable, through pointers to structs */
    MOST_NESTING = 12, /* of members and namespaces */
    MOST_STEPS = 4096, /* into members, in one search */
    MOST_POINTERS_IN_ARRAY = 8,
    ALWAYS_SEARCHED = 8, /* of the calls from one place; then each that doubles their number */
    SEARCH_STACK_BYTES = 1 << 20,
};

struct type_search {
    uintptr_t address;
    size_t size_bytes;
    uintptr_t block_start; /* of the heap block that it is in, or 0 */
    size_t frame_count;
    struct live_frame frames[MOST_FRAMES];
    unsigned steps;
    struct host_type found;
    bool is_disputed, has_debug_information;
    struct host_type of_block; /* the type of the block's start, which a pool may not keep to */
};

/* A word of a variable, or of memory that one points to. */
struct value_place {
    const struct location *location;
    uint64_t offset;
    const char *name;
    int hops, nesting;
};

static bool are_alike(const struct layout *one, const struct layout *other)
{
    if (one->is_struct || other->is_struct)
        return one->size_bytes == other->size_bytes && one->field_count == other->field_count;
    return one->fields[0].sort == other->fields[0].sort &&
           one->fields[0].scalar_bytes == other->fields[0].scalar_bytes;
}

/* Outer frames come later, and have the names that the programmer knows. */
static void add_witness(struct type_search *search, const struct layout *layout, const char *name)
{
    if (!layout)
        return;
    search->is_disputed |= search->found.layout && !are_alike(search->found.layout, layout);
    search->found = (struct host_type){layout, name};
}

static bool is_within(const struct type_search *search, uintptr_t start, uint64_t size_bytes)
{
    return search->address - start < size_bytes &&
           search->size_bytes <= size_bytes - (search->address - start);
}

static void visit_value(struct type_search *search, Dwarf_Die *type, struct value_place place);

static void visit_pointer(struct type_search *search, Dwarf_Die *type, struct value_place place)
{
    Dwarf_Die target;
    uintptr_t value = 0;
    if (!debug_type_of(type, &target))
        return;
    if (place.location->address)
        probe_read(place.location->address + place.offset, &value, sizeof value);
    else if (place.offset < sizeof place.location->words)
        value = place.location->words[place.offset / sizeof value];
    if (!value)
        return;
    uint64_t offset = search->address - value;
    if (!offset || is_within(search, value, debug_type_bytes(&target)))
        add_witness(search, debug_type_layout(type, offset, search->size_bytes), place.name);
    else if (value == search->block_start && !search->of_block.layout)
        search->of_block =
            (struct host_type){debug_type_layout(type, offset, search->size_bytes), place.name};
    if (place.hops < MOST_HOPS && debug_type_is_struct(&target))
        visit_value(search, &target,
                    (struct value_place){&(struct location){.address = value}, 0, place.name,
                                         place.hops + 1, 0});
}

static void visit_value(struct type_search *search, Dwarf_Die *type, struct value_place place)
{
    Dwarf_Die child, part;
    uint64_t offset;
    if (++search->steps > MOST_STEPS || ++place.nesting > MOST_NESTING)
        return;
    if (debug_type_is_pointer(type)) {
        visit_pointer(search, type, place);
    } else if (debug_type_is_struct(type)) {
        FOR_EACH_CHILD(child, type) {
            if (!debug_member_offset(&child, &offset) || !debug_type_of(&child, &part))
                continue;
            /* The members of the standard library's types begin with an underscore. */
            const char *name = module_name_of(&child);
            struct value_place member = place;
            member.offset += offset;
            member.name = name && *name != '_' ? name : place.name;
            visit_value(search, &part, member);
        }
    } else if (libdw.dwarf_tag(type) == DW_TAG_array_type && debug_type_of(type, &part) &&
               debug_type_is_pointer(&part)) {
        uint64_t count = MIN(debug_type_bytes(type) / sizeof(void *), MOST_POINTERS_IN_ARRAY);
        for (uint64_t i = 0; i < count; i++, place.offset += sizeof(void *))
            visit_pointer(search, &part, place);
    }
}

static void visit_variable(struct type_search *search, const struct frame_view *view,
                           Dwarf_Die *variable)
{
    Dwarf_Die type;
    if (!debug_type_of(variable, &type))
        return;
    struct location location = location_of(view, variable);
    const char *name = module_name_of(variable);
    uint64_t size_bytes = debug_type_bytes(&type);
    /* An array of variable length has no size. */
    if (location.address && (is_within(search, location.address, size_bytes) ||
                             (!size_bytes && location.address == search->address)))
        add_witness(
            search,
            debug_type_layout(variable, search->address - location.address, search->size_bytes),
            name);
    visit_value(search, &type, (struct value_place){&location, .name = name});
}

/* ---- Variables with static storage ---- */

typedef ARRAY(Dwarf_Die) die_list;

static void list_statics(Dwarf_Die *parent, die_list *list, int nesting)
{
    Dwarf_Die child;
    Dwarf_Attribute attribute;
    FOR_EACH_CHILD(child, parent)
        if (libdw.dwarf_tag(&child) == DW_TAG_namespace && nesting < MOST_NESTING)
            list_statics(&child, list, nesting + 1);
        else if (libdw.dwarf_tag(&child) == DW_TAG_variable &&
                 libdw.dwarf_attr_integrate(&child, DW_AT_location, &attribute))
            ARRAY_PUSH(list, child);
}

static void visit_statics(struct type_search *search, const struct frame_view *view,
                          Dwarf_Die *unit)
{
    static struct map lists;
    die_list *list = map_get(&lists, unit->addr);
    if (!list) {
        if (!(list = alloc_zeroed(sizeof *list)) || !map_put(&lists, unit->addr, list)) {
            free(list);
            return;
        }
        list_statics(unit, list, 0);
    }
    ARRAY_FOR_EACH(variable, list)
        visit_variable(search, view, variable);
}

/* For an array that another source file defines. */
static void visit_all_statics(struct type_search *search)
{
    const struct module *module = module_at(search->address);
    struct frame_view view = {.frame = &(struct live_frame){0}};
    search->steps = MOST_STEPS; /* so that no pointer is followed */
    for (Dwarf_Die *unit = NULL;
         module && module->symbols && !search->found.layout &&
         (unit = libdw.dwfl_module_nextcu(module->symbols, unit, &view.bias));)
        visit_statics(search, &view, unit);
}

/* ---- Frames ---- */

/* Finding them takes a walk through a whole source file's description. NULL if there are none. */
static struct scopes *scopes_at(uintptr_t address)
{
    static struct map known;
    struct known_scopes {
        const struct module *module;
        struct scopes scopes;
    } *entry = map_get(&known, (void *)address);
    const struct module *module = module_at(address);
    if (!entry &&
        (!(entry = alloc_zeroed(sizeof *entry)) || !map_put(&known, (void *)address, entry))) {
        free(entry);
        return NULL;
    }
    if (entry->module != module &&
        !(module && !text_has_prefix(basename(module->path), "libc.so") &&
          module_find_scopes(module, address, &entry->scopes)))
        entry->scopes.count = 0;
    entry->module = module;
    return entry->scopes.count ? &entry->scopes : NULL;
}

/* Once opencl.hpp's Kernel::setArg() has been inlined, its parameter may have no location. */
static void visit_wrapper(struct type_search *search, Dwarf_Die *function, Dwarf_Die *parameter)
{
    const char *function_name = module_name_of(function), *name = module_name_of(parameter);
    Dwarf_Die reference, type;
    if (function_name && text_has_prefix(function_name, "setArg<") && name &&
        !strcmp(name, "value") && debug_type_of(parameter, &reference) &&
        libdw.dwarf_tag(&reference) == DW_TAG_reference_type && debug_type_of(&reference, &type) &&
        debug_type_bytes(&type) == search->size_bytes && !search->found.layout)
        add_witness(search, debug_type_layout(&reference, 0, search->size_bytes), NULL);
}

/* Until its declaration, a variable's place may hold a temporary, or what an earlier call left. */
static bool is_declared_by(Dwarf_Die *variable, uint64_t line)
{
    uint64_t own_line;
    return !line || !debug_read_number(variable, DW_AT_decl_line, &own_line) || own_line <= line;
}

static void visit_scopes(struct type_search *search, struct frame_view *view, struct scopes *scopes)
{
    Dwarf_Die child;
    int innermost_line = 0;
    Dwarf_Line *row = libdw.dwarf_getsrc_die(&scopes->unit, scopes->address);
    uint64_t line = row && !libdw.dwarf_lineno(row, &innermost_line) ? (uint64_t)innermost_line : 0;
    for (Dwarf_Die *scope = scopes->items; scope < scopes->items + scopes->count; scope++)
        if (libdw.dwarf_tag(scope) == DW_TAG_subprogram)
            view->base = location_of_frame_base(view, scope);
    for (size_t i = scopes->count; i-- > 0;) {
        Dwarf_Die *scope = &scopes->items[i];
        FOR_EACH_CHILD(child, scope) {
            int tag = libdw.dwarf_tag(&child);
            if (tag == DW_TAG_formal_parameter ||
                (tag == DW_TAG_variable && is_declared_by(&child, line)))
                visit_variable(search, view, &child);
            if (tag == DW_TAG_formal_parameter)
                visit_wrapper(search, scope, &child);
        }
        if (libdw.dwarf_tag(scope) == DW_TAG_subprogram)
            break;
        debug_read_number(scope, DW_AT_call_line, &line);
    }
}

static void visit_frames(void *data)
{
    struct type_search *search = data;
    const void *last_unit = NULL;
    module_lock();
    for (size_t i = 0; i < search->frame_count; i++) {
        uintptr_t address = search->frames[i].return_address - 1;
        struct scopes *scopes = scopes_at(address);
        if (!scopes)
            continue;
        struct frame_view view = {&search->frames[i], scopes->address, address - scopes->address,
                                  0};
        visit_scopes(search, &view, scopes);
        if (scopes->unit.addr != last_unit)
            visit_statics(search, &view, &scopes->unit);
        last_unit = scopes->unit.addr;
    }
    search->has_debug_information = last_unit;
    if (last_unit && !search->found.layout)
        visit_all_statics(search);
    module_unlock();
}

/* A search takes tens of microseconds, and a call in a loop seldom changes its types. */
static bool is_due(const void *purpose)
{
    static struct map counts;
    const void *key = (const void *)(((uintptr_t)callsite_current() * 31 + (uintptr_t)purpose) | 1);
    uintptr_t count = (uintptr_t)map_get(&counts, key) + 1;
    return map_put(&counts, key, (void *)count) &&
           (count <= ALWAYS_SEARCHED || !(count & (count - 1)));
}

static void report_lack_of_debug_information(void)
{
    static bool has_told;
    if (has_told)
        return;
    has_told = true;
    struct draft *draft = draft_open(KIND_UNCHECKED, SEVERITY_WARNING, callsite_current(),
                                     "the host's types are not compared with the kernels'");
    draft_add(draft, "%s\nthese may miss faults: type-mismatch",
              module_load_libdw() ? "none of the callers has debug information"
                                  : "libdw is not installed");
    if (module_load_libdw())
        draft_hint(
            draft,
            "build a host in C or C++ with -g; for any other, add -type-mismatch to --checks");
}

struct host_type host_type_find(uintptr_t address, size_t size_bytes, const void *purpose)
{
    OWNED struct type_search *search = is_due(purpose) ? alloc_zeroed(sizeof *search) : NULL;
    if (!search)
        return (struct host_type){0};
    struct region block;
    search->address = address;
    search->size_bytes = size_bytes;
    if (region_find_allocated(address, false, &block) && block.type == REGION_HEAP)
        search->block_start = block.start;
    WITHOUT_LOCK(NULL) {
        search->frame_count = unwind_list_frames(search->frames, MOST_FRAMES);
        stack_call_with_room(SEARCH_STACK_BYTES, visit_frames, search);
    }
    if (!search->has_debug_information)
        report_lack_of_debug_information();
    if (search->is_disputed)
        return (struct host_type){0};
    return search->found.layout ? search->found : search->of_block;
}
