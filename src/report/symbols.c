#include "report/symbols.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/stack.h"
#include "base/text.h"
#include "report/module.h"

/* libdw takes over 150 KiB to read a line table, and demangling recurses with the name. */
enum { LOOK_UP_STACK_BYTES = 1 << 20 };

typedef char *demangler(const char *name, char *buffer, size_t *size_bytes, int *status);

static void push(struct stack *stack, struct frame frame)
{
    if (stack->count < STACK_MAX_FRAMES)
        stack->frames[stack->count++] = frame;
}

static const char *symbol_name(const struct module *module, uintptr_t address, demangler *demangle)
{
    static struct map demangled;
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        libdw.dwfl_module_addrinfo(module->symbols, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return NULL;
    char *plain = map_get(&demangled, name);
    if (!plain && demangle && !strncmp(name, "_Z", 2) && (plain = demangle(name, NULL, NULL, NULL)))
        map_put(&demangled, name, plain);
    return plain ? plain : name;
}

/* A name may be relative to where its unit was compiled, which a report's reader cannot know. */
static const char *whole_path(Dwarf_Die *unit, const char *path)
{
    static struct map joined;
    Dwarf_Files *files;
    const char *const *folders;
    size_t count;
    if (!path || *path == '/' || libdw.dwarf_getsrcfiles(unit, &files, NULL) ||
        libdw.dwarf_getsrcdirs(files, &folders, &count) || !count || !*folders || **folders != '/')
        return path;
    char *whole = map_get(&joined, path);
    if (!whole && (whole = text_format("%s/%s", *folders, path))) {
        char *real = strstr(whole, "/.") ? realpath(whole, NULL) : NULL;
        if (real) {
            free(whole);
            whole = real;
        }
        map_put(&joined, path, whole);
    }
    return whole ? whole : path;
}

/* Moves `frame` from the inside of an inlined function to the place that called it. */
static void step_to_caller(Dwarf_Die *unit, Dwarf_Die *inlined, struct frame *frame)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    bool is_known = !libdw.dwarf_formudata(
                        libdw.dwarf_attr_integrate(inlined, DW_AT_call_file, &attribute), &file) &&
                    !libdw.dwarf_formudata(
                        libdw.dwarf_attr_integrate(inlined, DW_AT_call_line, &attribute), &line) &&
                    !libdw.dwarf_getsrcfiles(unit, &files, NULL);
    frame->file = is_known ? whole_path(unit, libdw.dwarf_filesrc(files, file, NULL, NULL)) : NULL;
    frame->line = is_known ? (unsigned)line : 0;
}

/* Pushes the frames of inlined calls, and leaves in `frame` that of the function around them. */
static void read_debug_info(struct scopes *scopes, struct frame *frame, struct stack *stack)
{
    int line = 0;
    Dwarf_Line *row = libdw.dwarf_getsrc_die(&scopes->unit, scopes->address);
    if (row && !libdw.dwarf_lineno(row, &line)) {
        frame->file = whole_path(&scopes->unit, libdw.dwarf_linesrc(row, NULL, NULL));
        frame->line = (unsigned)line;
    }
    for (size_t i = scopes->count; i-- > 0;) {
        Dwarf_Die *scope = &scopes->items[i];
        int tag = libdw.dwarf_tag(scope);
        if (tag == DW_TAG_lexical_block)
            continue;
        frame->function = module_name_of(scope);
        if (tag == DW_TAG_subprogram)
            return;
        push(stack, *frame);
        step_to_caller(&scopes->unit, scope, frame);
    }
}

static bool is_file_named(const char *path, const char *prefix)
{
    return path && text_has_prefix(basename(path), prefix);
}

static void describe_address(uintptr_t return_address, demangler *demangle, struct stack *stack)
{
    uintptr_t call = return_address - 1;
    struct frame frame = {.offset = call};
    const struct module *module = module_at(call);
    if (module) {
        if (is_file_named(module->path, "libbelay.so") || is_file_named(module->path, "libOpenCL"))
            return;
        frame.module = module->path;
        frame.offset -= module->bias;
        struct scopes scopes;
        if (module_find_scopes(module, call, &scopes))
            read_debug_info(&scopes, &frame, stack);
        if (!frame.function && module->symbols)
            frame.function = symbol_name(module, call, demangle);
    }
    push(stack, frame);
}

struct look_up {
    const struct callsite *site;
    struct stack *stack;
};

static void describe_site(void *data)
{
    const struct callsite *site = ((struct look_up *)data)->site;
    struct stack *stack = ((struct look_up *)data)->stack;
    /* Only a program with C++ in it has names to demangle, and it brings the means. */
    demangler *demangle = (demangler *)dlsym(RTLD_DEFAULT, "__cxa_demangle");
    module_lock();
    for (size_t i = 0; i < site->frame_count; i++) {
        describe_address((uintptr_t)site->frames[i], demangle, stack);
        const char *outermost = stack->count ? stack->frames[stack->count - 1].function : NULL;
        if (outermost && !strcmp(outermost, "main"))
            break;
    }
    module_unlock();
    while (stack->count > 1 && is_file_named(stack->frames[stack->count - 1].module, "libc.so"))
        stack->count--;
}

void symbols_describe(const struct callsite *site, struct stack *stack)
{
    stack->count = 0;
    if (site)
        stack_call_with_room(LOOK_UP_STACK_BYTES, describe_site, &(struct look_up){site, stack});
}
