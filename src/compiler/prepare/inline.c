/* A library's large function, called from a few places in functions that are themselves called from
 * a few places, can make millions of instructions. So the calls of such a function are merged
 * before it is inlined, and after its callers are.
 *
 * One with a barrier is never shared: work-items that reach it by different calls have diverged.
 * Nor is a built-in that may fault, which is reported at the line of its call. */
#include "compiler/prepare/inline.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "base/map.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/share_calls.h"

/* Sizes are in instructions, with every call inlined. */
enum { MIN_SHARED_SIZE = 2000, MAX_REPEATED_SIZE = 100000 };
enum { DEPTH_STEP = 16 };

struct node {
    LLVMValueRef fn;
    ARRAY(struct node *) callees; /* one for each call */
    double size, copies;
    unsigned depth; /* of the longest chain of calls from the kernel */
    bool has_barrier, is_inlined;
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
        node->size += callee->size;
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

void inline_calls(struct ir *ir, LLVMValueRef kernel, bool may_share)
{
    struct graph graph = {0};
    visit(&graph, kernel)->copies = 1;
    for (size_t i = graph.order.count; i-- > 0;) {
        struct node *node = graph.order.items[i];
        size_t most_copies = 1 + (size_t)((double)MAX_REPEATED_SIZE / node->size);
        if (may_share && !node->has_barrier && node->size >= (double)MIN_SHARED_SIZE &&
            node->copies > (double)most_copies && !node->needs_line) {
            inline_from(ir, &graph, i + 1);
            node->copies = (double)share_calls(ir, kernel, node->fn, most_copies);
        }
        ARRAY_FOR_EACH(callee, &node->callees) {
            (*callee)->needs_line |= (node->needs_line || LLVMGetSubprogram(node->fn)) &&
                                     !LLVMGetSubprogram((*callee)->fn) &&
                                     takes_pointer((*callee)->fn);
            (*callee)->copies += node->copies;
            (*callee)->depth = MAX((*callee)->depth, node->depth + 1);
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
