/* Unrolls the loops whose counters index private arrays, so that the arrays can become values. LLVM
 * also unrolls what is short by its own measure. Needs: a simplified kernel. */
#include "base/alloc.h"
#include "compiler/analysis/loop.h"
#include "compiler/edit/instcombine.h"
#include "compiler/edit/isolate_loops.h"
#include "compiler/opt/passes.h"
#include "compiler/target/machine.h"

enum {
    MAX_UNROLLED_OBJECT_BYTES = 2048,  /* a larger array would be spilled as a whole anyway */
    MAX_UNROLLED_INSTRUCTIONS = 32768, /* of one nest, for the sake of compile time */
    MAX_INDEX_DEPTH = 20,              /* instructions between an offset and its loop's counter */
    MAX_TRIANGLE_SIDE = 32             /* iterations: see has_large_triangle() */
};

struct search {
    const struct unit *unit;
    const struct cfg *cfg;
    const struct object *object;
    struct map seen;
    int_list headers;    /* of the loops whose counters have been met */
    uint64_t most_bytes; /* of one access */
    bool has_data;       /* an index depends on data, which no unrolling makes constant */
};

static bool is_data(const struct search *search, LLVMValueRef op)
{
    struct access access;
    const struct object *object =
        access_read(op, &access) ? unit_object(search->unit, access.handle) : NULL;
    /* A table that is indexed by what is looked up in it, as a cipher's is, holds data. */
    if (object == search->object && !LLVMIsConstant(access.offset))
        return true;
    return op_of(op) == OP_QUERY || op_of(op) == OP_ARG || op_of(op) == OP_ATOMIC ||
           (object && object->home != HOME_PRIVATE && object->home != HOME_CONSTANT);
}

static void add_header(struct search *search, int header)
{
    if (map_add(&search->seen, search->cfg->blocks[header].ref))
        ARRAY_PUSH(&search->headers, header);
}

static void find_loops_behind(struct search *search, LLVMValueRef index, unsigned depth)
{
    const struct cfg *cfg = search->cfg;
    int block = cfg_block_of(cfg, index);
    if (block == NO_BLOCK || !depth || !map_add(&search->seen, index))
        return;
    if (op_of(index) != OP_NONE) {
        search->has_data |= is_data(search, index);
        if (op_of(index) == OP_LOAD) /* a table may hold the index */
            find_loops_behind(search, LLVMGetOperand(index, 1), depth - 1);
        return;
    }
    if (LLVMIsAPHINode(index) && cfg_is_header(cfg, block))
        add_header(search, block);
    else if (LLVMIsAPHINode(index)) /* the branch that chooses */
        find_loops_behind(search, cfg_terminator(cfg, cfg->blocks[block].dominator), depth - 1);
    for (unsigned i = 0; i < ir_operand_count(index); i++)
        find_loops_behind(search, LLVMGetOperand(index, i), depth - 1);
}

static bool has_constant_bound(const struct cfg *cfg, int header, int64_t *bound)
{
    struct loop_limit limit;
    return loop_read_limit(cfg, header, &limit) && ir_is_constant_int(limit.bound, bound);
}

/* Unrolling a long loop can give each copy of an inner one a constant bound. The code then grows
 * with the square of the length, since LLVM's limit is for each loop alone. */
static bool has_large_triangle(const struct cfg *cfg, const int_list *headers)
{
    ARRAY_FOR_EACH(outer, headers) {
        int64_t side;
        if (!has_constant_bound(cfg, *outer, &side) || side <= MAX_TRIANGLE_SIDE)
            continue;
        ARRAY_FOR_EACH(inner, headers)
            if (*inner > *outer && *inner <= cfg->blocks[*outer].loop_end &&
                !has_constant_bound(cfg, *inner, &side))
                return true;
    }
    return false;
}

/* 1 for a loop whose length is not known, or is more than LLVM unrolls. */
static uint64_t estimate_copies(const struct cfg *cfg, int header)
{
    uint64_t iterations = loop_estimate_iterations(cfg, header);
    return iterations && iterations <= MAX_UNROLLED_ITERATIONS ? iterations : 1;
}

/* An array that is far larger than the registers is spilled as a value too. That gains less than
 * is lost once the code has outgrown what the CPU keeps decoded. */
static bool is_too_costly(const struct search *search)
{
    const struct target *target = search->unit->target;
    if (search->object->size_bytes <= search->most_bytes * 2 * target->registers)
        return false;
    uint64_t size = 0;
    ARRAY_FOR_EACH(header, &search->headers) {
        uint64_t copies = estimate_copies(search->cfg, *header);
        FOR_EACH_INST_IN_LOOP(inst, search->cfg, *header)
            if ((size += copies) > 3 * (uint64_t)target->costs->decoded_instructions)
                return true;
    }
    return false;
}

/* An array stays in memory if any index depends on data, and then unrolling gains little. */
static void choose_loops_over(const struct unit *unit, const struct cfg *cfg,
                              const struct object *object, bool *is_chosen)
{
    struct search search = {.unit = unit, .cfg = cfg, .object = object};
    FOR_EACH_USE(use, object->handle) {
        struct access access;
        search.has_data |= op_of(LLVMGetUser(use)) == OP_ADDRESS; /* pointers to it are data */
        if (!access_read(LLVMGetUser(use), &access))
            continue;
        search.most_bytes = MAX(search.most_bytes, ir_store_bytes(&unit->ir, access.type));
        find_loops_behind(&search, access.offset, MAX_INDEX_DEPTH);
    }
    if (!search.has_data && !has_large_triangle(cfg, &search.headers) && !is_too_costly(&search))
        ARRAY_FOR_EACH(header, &search.headers)
            is_chosen[*header] = true;
    ARRAY_FREE(&search.headers);
    map_free(&search.seen);
}

/* LLVM obeys a request to unroll whatever the size, so a nest of short loops could grow without
 * limit. Inner loops, which come later in the graph, have the first claim. */
static void unroll_chosen_loops(struct ir *ir, const struct cfg *cfg, const bool *is_chosen)
{
    OWNED uint64_t *sizes = alloc_array((size_t)cfg->count, sizeof *sizes);
    for (int i = cfg->count - 1; i >= 0; i--) {
        const struct cfg_block *block = &cfg->blocks[i];
        FOR_EACH_INST_IN(inst, block->ref)
            sizes[i]++;
        uint64_t unrolled = is_chosen[i] ? sizes[i] * estimate_copies(cfg, i) : 0;
        if (unrolled && unrolled <= MAX_UNROLLED_INSTRUCTIONS) {
            ir_hint_loop(ir, cfg_terminator(cfg, block->loop_end), "llvm.loop.unroll.full", 0);
            sizes[i] = unrolled;
        }
        int around = cfg_is_header(cfg, i) ? block->outer_loop : block->loop;
        if (around != NO_BLOCK)
            sizes[around] += sizes[i];
    }
}

static void hint_loops(struct unit *unit)
{
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    OWNED bool *is_chosen = alloc_array((size_t)cfg.count, sizeof *is_chosen);
    ARRAY_FOR_EACH(object, &unit->objects)
        if (object->home == HOME_PRIVATE && object->size_bytes <= MAX_UNROLLED_OBJECT_BYTES)
            choose_loops_over(unit, &cfg, object, is_chosen);
    unroll_chosen_loops(&unit->ir, &cfg, is_chosen);
}

void pass_unroll_loops(struct unit *unit)
{
    isolate_loops_run(&unit->ir, unit->fn,
                      "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,"
                      "loop-rotate,licm),loop-simplify");
    hint_loops(unit);
    isolate_loops_run(&unit->ir, unit->fn, "loop(loop-unroll-full)");
    ir_run(&unit->ir, unit->fn, "sccp");
    instcombine_run(unit, unit->fn, INSTCOMBINE_TIDY);
}
