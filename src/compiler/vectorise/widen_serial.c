/* Runs a loop for one lane after another, inside vector code, where pass_hoist_checks has chosen
 * to. */
#include "compiler/edit/clone.h"
#include "compiler/edit/loops.h"
#include "compiler/vectorise/loop_cost.h"
#include "compiler/vectorise/widen.h"

enum {
    MAX_ROW_STEP_BYTES = 16, /* a walk with longer steps is not prefetched */
    PREFETCH_BYTES = 1024,   /* how far ahead of the start of a row */
};

/* Whether each exit has an OP_ALONE. LLVM may have merged a marked loop's exit with that of the
 * loop around it. The outer loop then looks marked too, but can run lane by lane only if nothing in
 * it needs the other lanes. */
static bool is_marked(const struct cfg *cfg, int header)
{
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (!cfg_is_in_loop(cfg, header, *succ) &&
                op_of(LLVMGetCondition(cfg_terminator(cfg, i))) != OP_ALONE)
                return false;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (!loop_can_run_alone(inst))
            return false;
    return true;
}

/* A way out of an inner loop that leaves the outer one too has a block of its own, for its phis. */
static bool is_passage(const struct cfg *cfg, int header, int block)
{
    const struct cfg_block *self = &cfg->blocks[block];
    LLVMValueRef first = ir_after_phis(self->ref);
    return self->dominator >= header && self->succs.count == 1 && LLVMIsATerminatorInst(first) &&
           self->loop == cfg->blocks[header].outer_loop;
}

int serial_loop_exit(const struct widener *w, int header)
{
    const struct cfg *cfg = &w->shapes.cfg;
    if (!cfg_is_header(cfg, header) || !is_marked(cfg, header))
        return NO_BLOCK;
    int exit = cfg->blocks[header].loop_end + 1;
    for (int i = header; i < exit; i++) {
        if (i > cfg->blocks[header].loop_end && !is_passage(cfg, header, i))
            return NO_BLOCK;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs) {
            if (*succ < header)
                return NO_BLOCK;
            exit = MAX(exit, *succ);
        }
    }
    return exit < cfg->count && cfg->blocks[exit].dominator >= header &&
                   w->shapes.flow[exit].is_join
               ? exit
               : NO_BLOCK;
}

static void add_inputs(const struct cfg *cfg, int header, LLVMValueRef user, value_list *inputs,
                       struct map *seen)
{
    for (unsigned i = 0; i < ir_operand_count(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (LLVMIsAInstruction(operand) && cfg_block_of(cfg, operand) < header &&
            map_add(seen, operand))
            ARRAY_PUSH(inputs, operand);
    }
}

static void store_results(struct widener *w, LLVMBasicBlockRef exit, const struct map *copies,
                          unsigned buffer, LLVMValueRef lane)
{
    struct ir *ir = w->ir;
    value_list results = {0};
    FOR_EACH_PHI(phi, exit) {
        LLVMValueRef result = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            ir_add_incoming(result, clone_of(copies, LLVMGetIncomingValue(phi, i)),
                            map_get(copies, LLVMGetIncomingBlock(phi, i)));
        ARRAY_PUSH(&results, result);
    }
    ARRAY_FOR_EACH(result, &results)
        lanes_store_value(w, *result, &buffer, lane);
    ARRAY_FREE(&results);
}

/* Short rows of unlike lengths mostly lie one after another, as in a sparse matrix. The CPU's own
 * prefetcher loses such a stream at each missed branch. */
static void prefetch_later_rows(struct widener *w, int header, const struct map *copies)
{
    struct ir *ir = w->ir;
    const struct cfg *cfg = &w->shapes.cfg;
    FOR_EACH_INST_IN(inst, cfg->blocks[header].ref) {
        struct access load;
        int64_t stride_bytes;
        if (op_of(inst) != OP_LOAD || !access_read(inst, &load) ||
            !loop_find_walk(cfg, header, &load, &stride_bytes) || stride_bytes <= 0 ||
            stride_bytes > MAX_ROW_STEP_BYTES || object_is_static(access_object(w->unit, &load)))
            continue;
        LLVMValueRef first = loop_value_after(ir, cfg, header, load.offset, ir_i64(ir, 0));
        memory_prefetch(ir, ir_offset(ir, memory_base(w->unit, &load),
                                      ir_binary_int(ir, LLVMAdd, first, PREFETCH_BYTES)));
    }
    FOR_EACH_INST_IN(inst, ir_here(ir))
        for (unsigned i = 0; i < ir_operand_count(inst); i++)
            LLVMSetOperand(inst, i, clone_of(copies, LLVMGetOperand(inst, i)));
}

void widen_serial_loop(struct widener *w, int header, int exit)
{
    struct ir *ir = w->ir;
    const struct cfg *cfg = &w->shapes.cfg;
    block_list blocks = {0};
    value_list inputs = {0};
    struct map copies = {0};
    for (int i = header; i < exit; i++) {
        ARRAY_PUSH(&blocks, cfg->blocks[i].ref);
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            add_inputs(cfg, header, inst, &inputs, &copies);
    }
    FOR_EACH_PHI(phi, cfg->blocks[exit].ref)
        add_inputs(cfg, header, phi, &inputs, &copies);
    unsigned results = 0, buffer = 0;
    ARRAY_FOR_EACH(input, &inputs)
        lanes_spill_value(w, *input, &results);

    struct lane_loop loop = lanes_begin_counting(w);
    ARRAY_FOR_EACH(input, &inputs)
        map_put(&copies, *input, lanes_load_value(w, *input, &buffer, loop.lane));
    prefetch_later_rows(w, header, &copies);
    LLVMValueRef own_bit = ir_binary(ir, LLVMShl, ir_i64(ir, 1), loop.lane);
    LLVMBasicBlockRef start = ir_here(ir), done = ir_new_block(ir, "lane_done");
    map_put(&copies, cfg_preheader(cfg, header), start);
    map_put(&copies, cfg->blocks[exit].ref, done);
    clone_blocks(ir, LLVMGetBasicBlockParent(start), blocks.items, blocks.count, &copies);
    ARRAY_FOR_EACH(block, &blocks)
        FOR_EACH_INST_IN(copy, (LLVMBasicBlockRef)map_get(&copies, *block))
            op_set_lanes(copy, own_bit);
    ir_at_end(ir, start);
    LLVMBuildBr(ir->builder, map_get(&copies, cfg->blocks[header].ref));
    ir_at_end(ir, done);
    store_results(w, cfg->blocks[exit].ref, &copies, results, loop.lane);
    lanes_end(w, loop);
    FOR_EACH_PHI(phi, cfg->blocks[exit].ref)
        lanes_fill_value(w, phi, &results);

    map_free(&copies);
    ARRAY_FREE(&inputs);
    ARRAY_FREE(&blocks);
}
