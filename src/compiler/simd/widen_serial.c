/* Runs a loop for one lane after another, inside vector code. That wins when lanes go round
 * unequally often and mostly read scattered memory, as over the rows of a sparse matrix: a vector
 * would gather for lanes that have finished, and walk as many streams at once as it has lanes. */
#include "compiler/ir/clone.h"
#include "compiler/simd/widen.h"

/* The one block to which the loop leads, or NO_BLOCK. */
static int single_exit(const struct cfg *cfg, int header)
{
    int exit = NO_BLOCK;
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (!cfg_is_in_loop(cfg, header, *succ)) {
                if (exit != NO_BLOCK && exit != *succ)
                    return NO_BLOCK;
                exit = *succ;
            }
    return exit;
}

/* In cycles, for one lane and one pass through the loop. */
struct costs {
    double serial, vector;
};

static bool add_costs(const struct widener *w, LLVMValueRef inst, struct costs *costs)
{
    static const double scalar_cycles = 0.33, vector_cycles = 0.4, scattered_cycles = 1.3;
    enum op op = op_of(inst);
    struct access access;
    if (op == OP_QUERY || op == OP_BALLOT || op == OP_SHUFFLE || op == OP_LANE_BARRIER)
        return false;
    if (access_read(inst, &access)) {
        struct shape offset = shape_of(&w->shapes, access.offset);
        bool is_scattered =
            op == OP_ATOMIC || !shape_is_linear(offset) || llabs(offset.stride) > 16;
        costs->serial += 2 * scalar_cycles;
        costs->vector +=
            is_scattered ? scattered_cycles : 1.0 / variant_lanes(w->unit->variant.simd);
    } else if (!LLVMIsAPHINode(inst) && !LLVMIsACastInst(inst)) {
        costs->serial += scalar_cycles;
        costs->vector += vector_cycles / variant_lanes(w->unit->variant.simd);
    }
    return true;
}

int serial_loop_exit(const struct widener *w, int header)
{
    static const double busy_lanes = 0.5;
    const struct cfg *cfg = &w->shapes.cfg;
    if (!cfg_is_header(cfg, header) || w->shapes.flow[header].mask_source != header)
        return NO_BLOCK;
    struct costs costs = {0};
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (!add_costs(w, inst, &costs))
                return NO_BLOCK;
    int exit = single_exit(cfg, header);
    return exit != NO_BLOCK && w->shapes.flow[exit].is_join &&
                   costs.vector / busy_lanes > 1.25 * costs.serial
               ? exit
               : NO_BLOCK;
}

static void add_inputs(const struct cfg *cfg, int header, LLVMValueRef user, value_list *inputs,
                       struct map *seen)
{
    for (unsigned i = 0; i < ir_operand_count(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (LLVMIsAInstruction(operand) && cfg_block_of(cfg, operand) < header &&
            !map_get(seen, operand)) {
            map_put(seen, operand, operand);
            ARRAY_PUSH(inputs, operand);
        }
    }
}

static void store_results(struct widener *w, LLVMBasicBlockRef exit, const struct map *copies,
                          unsigned buffer, LLVMValueRef lane)
{
    struct ir *ir = w->ir;
    value_list results = {0};
    FOR_EACH_PHI(phi, exit) {
        LLVMValueRef result = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef value = clone_of(copies, LLVMGetIncomingValue(phi, i));
            LLVMBasicBlockRef from = map_get(copies, LLVMGetIncomingBlock(phi, i));
            LLVMAddIncoming(result, &value, &from, 1);
        }
        ARRAY_PUSH(&results, result);
    }
    ARRAY_FOR_EACH(result, &results)
        lanes_store_value(w, *result, &buffer, lane);
    ARRAY_FREE(&results);
}

void widen_serial_loop(struct widener *w, int header, int exit)
{
    struct ir *ir = w->ir;
    const struct cfg *cfg = &w->shapes.cfg;
    ARRAY(LLVMBasicBlockRef) blocks = {0};
    value_list inputs = {0};
    struct map copies = {0};
    for (int i = header; i <= cfg->blocks[header].loop_end; i++) {
        ARRAY_PUSH(&blocks, cfg->blocks[i].ref);
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            add_inputs(cfg, header, inst, &inputs, &copies);
    }
    FOR_EACH_PHI(phi, cfg->blocks[exit].ref)
        add_inputs(cfg, header, phi, &inputs, &copies);
    unsigned results = 0, buffer = 0;
    ARRAY_FOR_EACH(input, &inputs)
        lanes_spill_value(w, *input, &results);

    struct lane_loop loop = lanes_begin(w);
    ARRAY_FOR_EACH(input, &inputs)
        map_put(&copies, *input, lanes_load_value(w, *input, &buffer, loop.lane));
    LLVMValueRef own_bit = ir_binary(ir, LLVMShl, ir_i64(ir, 1), loop.lane);
    LLVMBasicBlockRef start = ir_here(ir), done = ir_new_block(ir, "lane_done");
    map_put(&copies, cfg->blocks[cfg->blocks[header].dominator].ref, start);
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
