/* Finds the variable, or else the frame, that a pointer into the caller's stack belongs to. */
#include <dwarf.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/processor.h"
#include "base/stack.h"
#include "guard/host/region.h"
#include "report/module.h"
#include "report/unwind.h"

enum { CACHE_BITS = 10, CACHE_WAYS = 4, DEEPEST_DEAD_BYTES = 8 << 20 };
enum { LARGEST_TEMPORARY_BYTES = sizeof(cl_double16) };

/* An answer, as offsets from the call's own frame, which are the same whenever the same stack of
 * calls comes again. An entry with no `end` says that the whole call site must be the key. */
struct stack_answer {
    const void *key;
    uintptr_t start, last_start, end, slot_end;
};

extern void *__libc_stack_end;

static struct stack_answer cache[1 << CACHE_BITS][CACHE_WAYS];
static _Thread_local struct stack_range own_stack;

bool region_is_on_own_stack(uintptr_t address)
{
    if (!own_stack.high) {
        own_stack = stack_of_thread();
        /* The main stack goes on through the arguments and the environment, up to this name. */
        const char *last = (const char *)getauxval(AT_EXECFN);
        uintptr_t start = (uintptr_t)__libc_stack_end;
        if (last && own_stack.low <= start && start < own_stack.high)
            own_stack.high = MAX(own_stack.high, (uintptr_t)last + strlen(last) + 1);
    }
    /* With no limit on the main stack, its reported range takes in the heap's future. */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return own_stack.low <= here && here < own_stack.high && own_stack.low <= address &&
           address < own_stack.high && address + DEEPEST_DEAD_BYTES > here;
}

/* The address that a one-operation DWARF location stands for, or 0. */
static uintptr_t evaluate(Dwarf_Die *die, unsigned attribute_name, const struct scopes *scopes,
                          const struct live_frame *frame, uintptr_t frame_base)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operation;
    size_t length;
    if (libdw.dwarf_getlocation_addr(libdw.dwarf_attr_integrate(die, attribute_name, &attribute),
                                     scopes->address, &operation, &length, 1) != 1 ||
        length != 1)
        return 0;
    bool is_base = attribute_name == DW_AT_frame_base;
    const struct {
        unsigned atom;
        uintptr_t value;
    } bases[] = {
        {DW_OP_call_frame_cfa, frame->end},
        {DW_OP_fbreg, frame_base},
        {DW_OP_breg0 + REGISTER_BASE_POINTER, frame->bx},
        {DW_OP_breg0 + REGISTER_FRAME_POINTER, frame->bp},
        {DW_OP_breg0 + REGISTER_STACK_POINTER, frame->sp},
        {DW_OP_reg0 + REGISTER_FRAME_POINTER, is_base ? frame->bp : 0},
        {DW_OP_reg0 + REGISTER_STACK_POINTER, is_base ? frame->sp : 0},
    };
    for (size_t i = 0; i < COUNT(bases); i++)
        if (bases[i].atom == operation->atom && bases[i].value)
            return bases[i].value + operation->number;
    return 0;
}

static size_t size_of_variable(Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size_bytes;
    if (!libdw.dwarf_formref_die(libdw.dwarf_attr_integrate(variable, DW_AT_type, &attribute),
                                 &type) ||
        libdw.dwarf_aggregate_size(&type, &size_bytes))
        return 0;
    return size_bytes;
}

/* Compound literals and C++ temporaries have no debug information, and an optimiser puts them in
 * the slots of variables that are not in use yet. GCC does so from -O2, and names its options.
 * Clang does at any level, and then says that it has described the function's calls. */
static bool may_hide_temporaries(Dwarf_Die *unit, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *producer =
        libdw.dwarf_formstring(libdw.dwarf_attr_integrate(unit, DW_AT_producer, &attribute));
    if (producer && strstr(producer, "clang"))
        return libdw.dwarf_attr_integrate(function, DW_AT_call_all_calls, &attribute) ||
               libdw.dwarf_attr_integrate(function, DW_AT_GNU_all_call_sites, &attribute);
    char level = '0';
    while (producer && (producer = strstr(producer, " -O")))
        level = *(producer += strlen(" -O"));
    return level && strchr("23sfz", level);
}

/* Variables may share a slot, so the one that reaches furthest counts. One of unknown size might
 * reach anywhere, and leaves only the frame as a bound. GCC may also give no place to a parameter
 * of an inlined function that it has put in such a slot, so any of those might be the one meant. */
static void find_variable(struct scopes *scopes, const struct live_frame *frame, uintptr_t address,
                          struct region *region)
{
    struct region best = {.type = REGION_VARIABLE};
    uintptr_t frame_base = 0, next_start = region->end;
    size_t unplaced_bytes = 0;
    bool has_temporaries = false;
    for (Dwarf_Die *scope = scopes->items; scope < scopes->items + scopes->count; scope++) {
        if (libdw.dwarf_tag(scope) == DW_TAG_subprogram) {
            frame_base = evaluate(scope, DW_AT_frame_base, scopes, frame, 0);
            region->name = module_name_of(scope);
            has_temporaries = may_hide_temporaries(&scopes->unit, scope);
        }
        Dwarf_Die die;
        for (int status = libdw.dwarf_child(scope, &die); !status;
             status = libdw.dwarf_siblingof(&die, &die)) {
            uintptr_t start = evaluate(&die, DW_AT_location, scopes, frame, frame_base);
            if (!start && libdw.dwarf_tag(scope) == DW_TAG_inlined_subroutine &&
                libdw.dwarf_tag(&die) == DW_TAG_formal_parameter)
                unplaced_bytes = MAX(unplaced_bytes, size_of_variable(&die));
            next_start = start > address ? MIN(start, next_start) : next_start;
            size_t size_bytes = start && start <= address ? size_of_variable(&die) : 0;
            if (start == address && !size_bytes)
                return;
            if (size_bytes && address < start + size_bytes && start + size_bytes > best.end) {
                best.start = start;
                best.end = start + size_bytes;
                best.name = module_name_of(&die);
            }
        }
    }
    if (best.end) {
        best.end = MAX(best.end, best.start + unplaced_bytes);
        best.slot_end = has_temporaries ? MIN(next_start, best.start + LARGEST_TEMPORARY_BYTES) : 0;
        *region = best;
    }
}

static struct stack_answer *answers_for(const void *key)
{
    return cache[(uintptr_t)key * 0x9e3779b97f4a7c15U >> (64 - CACHE_BITS)];
}

static const struct stack_answer *recall(const void *key, uintptr_t offset)
{
    const struct stack_answer *answers = answers_for(key);
    for (const struct stack_answer *answer = answers; answer < answers + CACHE_WAYS; answer++)
        if (answer->key == key && answer->start <= offset && offset <= answer->last_start)
            return answer;
    return NULL;
}

static void remember(struct stack_answer answer)
{
    struct stack_answer *answers = answers_for(answer.key);
    for (size_t i = CACHE_WAYS - 1; i > 0; i--)
        answers[i] = answers[i - 1];
    answers[0] = answer;
}

/* Each parameter has a key of its own, so that those of one call do not evict each other. */
static const void *key_for(const struct call *call, const void *base, uintptr_t address)
{
    unsigned index = 0;
    while (index < call->api->parameter_count && call->values[index] != address)
        index++;
    return (const void *)((uintptr_t)base << 4 | index);
}

static void search_frames(const struct call *call, uintptr_t address, struct region *region)
{
    struct live_frame frame;
    bool has_variables = false;
    if (unwind_find_frame(address, &frame)) {
        *region = (struct region){
            .type = REGION_FRAME, .start = frame.sp, .end = frame.end - sizeof(void *)};
        struct scopes scopes;
        module_lock();
        const struct module *module = module_at(frame.return_address - 1);
        has_variables = module && module_find_scopes(module, frame.return_address - 1, &scopes);
        if (has_variables)
            find_variable(&scopes, &frame, address, region);
        module_unlock();
    }
    bool is_uniform =
        region->type == REGION_VARIABLE || (region->type == REGION_FRAME && !has_variables);
    uintptr_t base = (uintptr_t)call;
    struct stack_answer answer = {key_for(call, call->return_address, address),
                                  (is_uniform ? MAX(region->start, base) : address) - base,
                                  (is_uniform ? region->end - 1 : address) - base,
                                  region->end - base, MAX(region->slot_end, region->end) - base};
    if (has_variables && frame.return_address != (uintptr_t)call->return_address) {
        remember((struct stack_answer){answer.key, answer.start, answer.last_start, 0, 0});
        answer.key = key_for(call, callsite_current(), address);
    }
    remember(answer);
}

bool region_find_on_stack(const struct call *call, uintptr_t address, bool is_thorough,
                          struct region *region)
{
    if (!region_is_on_own_stack(address))
        return false;
    uintptr_t base = (uintptr_t)__builtin_frame_address(0);
    *region = (struct region){.type = REGION_STACK, .start = base, .end = own_stack.high};
    if (address < (uintptr_t)(call + 1) && region_is_on_own_stack((uintptr_t)call)) {
        region->is_gone = true;
        return guard.settings->is_under_run && unwind_is_on_thread_stack();
    }
    /* A sanitizer may keep `call` off the stack, and then has its own view of variables. */
    if (guard.settings->is_under_run && region_is_on_own_stack((uintptr_t)call)) {
        uintptr_t offset = address - (uintptr_t)call;
        const struct stack_answer *answer =
            is_thorough ? NULL : recall(key_for(call, call->return_address, address), offset);
        if (answer && !answer->end)
            answer = recall(key_for(call, callsite_current(), address), offset);
        if (answer) {
            region->slot_end = MIN(region->end, (uintptr_t)call + answer->slot_end);
            region->end = MIN(region->end, (uintptr_t)call + answer->end);
        } else {
            search_frames(call, address, region);
        }
    }
    region->is_readable = region->is_writable = true;
    return true;
}
