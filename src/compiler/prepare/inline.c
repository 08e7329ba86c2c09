/* A library's large function, called from a few places in functions that are themselves called from
 * a few places, can make millions of instructions. So it becomes a routine if it can, and otherwise
 * its calls are merged. Either happens before it is inlined, and after its callers are.
 *
 * One with a barrier is never shared: work-items that reach it by different calls have diverged.
 * Nor is a built-in that may fault, which is reported at the line of its call. */
#include "compiler/prepare/inline.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "base/map.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/promote_arguments.h"
#include "compiler/prepare/share_calls.h"

/* Sizes are in instructions, with every call inlined. */
enum { MIN_SHARED_SIZE = 2000, MAX_REPEATED_SIZE = 100000 };
/* A routine costs less at run time than a shared copy does, and so is made sooner. */
enum { MIN_ROUTINE_SIZE = 300, MAX_ROUTINE_SIZE = 100000, MIN_SAVED_SIZE = 20000 };
enum { SLOT_SIZE = 4 };           /* of what a call of a routine does for each */
enum { MAX_ROUTINE_NESTING = 4 }; /* each level may take 128 KiB of stack */
enum { DEPTH_STEP = 16 };

struct node {
    LLVMValueRef fn;
    ARRAY(struct node *) callees; /* one for each call */
    struct promotion *promotion;  /* or NULL */
    double size, copies;
    unsigned depth;   /* of the longest chain of calls from the kernel */
    unsigned nesting; /* of the routines below it */
    bool has_barrier, is_inlined;
    bool is_unfit;   /* it cannot be a routine, so its callers are not tried */
    bool needs_line; /* it is a built-in that may be given one of the program's pointers */
};

struct graph {
    struct map nodes;           /* by function */
    ARRAY(struct node *) order; /* callees first */
};

static struct node *visit(struct graph *graph, LLVMValueRef fn)
{
    struct node *node = map_get(&graph->nodes, fn);
    if (node)
        return node;
    node = alloc_zeroed(sizeof *node);
    node->fn = fn;
    map_put(&graph->nodes, fn, node);
    FOR_EACH_INST(inst, fn) {
        LLVMValueRef called = LLVMIsACallInst(inst) ? LLVMGetCalledValue(inst) : NULL;
        node->size++;
        node->has_barrier |= !strcmp(ir_callee_name(inst), "__belay_barrier");
        if (!LLVMIsAFunction(called) || LLVMIsDeclaration(called) || op_of(inst) == OP_CALL)
            continue;
        struct node *callee = visit(graph, called);
        ARRAY_PUSH(&node->callees, callee);
        node->has_barrier |= callee->has_barrier;
    }
    ARRAY_PUSH(&graph->order, node);
    return node;
}

/* Inlines the functions from `first` on in the order, but for the kernel. LLVM may start at the
 * bottom of a chain, and so copy that at every level. Long chains go in stretches. */
static void inline_from(struct ir *ir, const struct graph *graph, size_t first)
{
    bool is_any_left = true;
    for (unsigned step = DEPTH_STEP; is_any_left; step *= DEPTH_STEP) {
        is_any_left = false;
        for (size_t i = first; i < graph->order.count - 1; i++) {
            struct node *node = graph->order.items[i];
            if (!node->is_inlined && node->depth % step) {
                ir_add_attribute(ir, node->fn, "alwaysinline", 0);
                node->is_inlined = true;
            }
            is_any_left |= !node->is_inlined;
        }
        ir_run(ir, NULL, "always-inline");
    }
}

static bool takes_pointer(LLVMValueRef fn)
{
    FOR_EACH_PARAM(param, fn)
        if (LLVMGetTypeKind(LLVMTypeOf(param)) == LLVMPointerTypeKind)
            return true;
    return false;
}

static bool is_worth_routine(const struct node *node)
{
    return node->nesting < MAX_ROUTINE_NESTING && node->size >= (double)MIN_ROUTINE_SIZE &&
           node->size <= (double)MAX_ROUTINE_SIZE &&
           (node->copies - 1) * node->size >= (double)MIN_SAVED_SIZE;
}

/* The checks of the group `suspect` cannot see into a routine. */
static bool has_checked_arithmetic(const struct unit *unit, LLVMValueRef fn)
{
    if (!unit_has(unit, VARIANT_NAN_ORIGINS | VARIANT_UNDEFINED_ARITHMETIC))
        return false;
    FOR_EACH_INST(inst, fn)
        if (op_of(inst) == OP_NOTICE ||
            (unit_has(unit, VARIANT_NAN_ORIGINS) && ir_real_bits(LLVMTypeOf(inst))))
            return true;
    return false;
}

/* Finishes the sizes. Routines are made from the bottom up, so that none holds a copy of another.
 */
static void make_routines(struct unit *unit, struct graph *graph)
{
    /* Callers make all of a routine's loads before its stores, which lock-step would show. */
    bool is_allowed = !unit->is_unoptimised && !unit->is_portable && !unit->variant.is_lock_step &&
                      !unit_has(unit, VARIANT_RACES | VARIANT_UNINITIALIZED);
    OWNED struct map promotions = {0};
    for (size_t i = graph->order.count; i-- > 0;)
        ARRAY_FOR_EACH(callee, &graph->order.items[i]->callees)
            (*callee)->copies += graph->order.items[i]->copies;
    for (size_t i = 0; i < graph->order.count; i++) {
        struct node *node = graph->order.items[i];
        node->is_unfit = has_checked_arithmetic(unit, node->fn);
        ARRAY_FOR_EACH(callee, &node->callees) {
            const struct promotion *promotion = (*callee)->promotion;
            node->size += promotion ? (double)(SLOT_SIZE * promotion->footprint.slots.count)
                                    : (*callee)->size;
            node->is_unfit |= (*callee)->is_unfit;
            node->nesting = MAX(node->nesting, (*callee)->nesting + (promotion != NULL));
        }
        if (is_allowed && !node->is_unfit && !node->has_barrier && is_worth_routine(node)) {
            node->promotion = promotion_create(unit, node->fn, &promotions);
            node->is_unfit = !node->promotion;
            map_put(&promotions, node->fn, node->promotion);
        }
        node->copies = node->fn == unit->fn;
    }
}

/* A function that has lost its calls to its routine goes, so that nothing is inlined into it. */
static void delete_if_unused(struct node *node)
{
    if (LLVMGetFirstUse(node->fn))
        return;
    LLVMDeleteFunction(node->fn);
    node->is_inlined = true;
}

void inline_calls(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    /* Calls may not share one copy of a function if a debugger is to show which call it is in, if
     * the lanes of a sub-group could meet in it, or if it may hold a vendor's barrier. */
    bool may_share = !unit->is_unoptimised && !unit_has_fixed_lanes(unit) && !unit->is_portable;
    struct graph graph = {0};
    visit(&graph, unit->fn)->copies = 1;
    make_routines(unit, &graph);
    for (size_t i = graph.order.count; i-- > 0;) {
        struct node *node = graph.order.items[i];
        if (node->promotion) {
            inline_from(ir, &graph, i + 1);
            node->copies = (double)promotion_apply(unit, node->promotion);
        }
        size_t most_copies = 1 + (size_t)((double)MAX_REPEATED_SIZE / node->size);
        if (may_share && !node->has_barrier && node->size >= (double)MIN_SHARED_SIZE &&
            node->copies > (double)most_copies && !node->needs_line) {
            inline_from(ir, &graph, i + 1);
            node->copies = (double)share_calls(ir, unit->fn, node->fn, most_copies);
        }
        ARRAY_FOR_EACH(callee, &node->callees) {
            (*callee)->needs_line |= (node->needs_line || LLVMGetSubprogram(node->fn)) &&
                                     !LLVMGetSubprogram((*callee)->fn) &&
                                     takes_pointer((*callee)->fn);
            (*callee)->copies += node->copies;
            (*callee)->depth = MAX((*callee)->depth, node->depth + 1);
        }
        if (node->promotion) {
            promotion_destroy(node->promotion);
            delete_if_unused(node);
        }
    }
    inline_from(ir, &graph, 0);
    ARRAY_FOR_EACH(node, &graph.order) {
        ARRAY_FREE(&(*node)->callees);
        free(*node);
    }
    ARRAY_FREE(&graph.order);
    map_free(&graph.nodes);
}
