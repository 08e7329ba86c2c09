#include "compiler/edit/loops.h"

#include "compiler/edit/clone.h"
#include "compiler/target/llvm_faults.h"

/* An edge out of the loop. */
struct way_out {
    LLVMBasicBlockRef from, to;
};

typedef ARRAY(struct way_out) way_list;

/* A phi of the hub that has `value` if the copy left by `way`. */
static LLVMValueRef merge(struct ir *ir, LLVMBasicBlockRef hub, const way_list *ways,
                          const struct map *copies, const struct way_out *way, LLVMValueRef value)
{
    ir_at_end(ir, hub);
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(value), "");
    ARRAY_FOR_EACH(other, ways) {
        LLVMValueRef own = other == way ? value : LLVMConstNull(LLVMTypeOf(value));
        ir_add_incoming(phi, own, map_get(copies, other->from));
    }
    return phi;
}

static void fan_out(struct ir *ir, LLVMBasicBlockRef hub, const way_list *ways,
                    const struct map *copies)
{
    LLVMBasicBlockRef start = LLVMInsertBasicBlockInContext(ir->context, hub, ""), test = start;
    ARRAY_FOR_EACH(way, ways) {
        FOR_EACH_PHI(phi, way->to) {
            LLVMValueRef value =
                merge(ir, hub, ways, copies, way, clone_of(copies, ir_incoming(phi, way->from)));
            ir_add_incoming(phi, value, test);
        }
        if (way == &ways->items[ways->count - 1]) {
            ir_at_end(ir, test);
            LLVMBuildBr(ir->builder, way->to);
            break;
        }
        LLVMValueRef is_taken = merge(ir, hub, ways, copies, way, ir_int(ir->i1, 1));
        ir_at_end(ir, test);
        test = ir_new_block(ir, "");
        LLVMBuildCondBr(ir->builder, is_taken, way->to, test);
    }
    ir_at_end(ir, hub);
    LLVMBuildBr(ir->builder, start);
}

LLVMBasicBlockRef loop_copy(struct ir *ir, const struct cfg *cfg, int header,
                            LLVMBasicBlockRef way_in, struct map *copies)
{
    LLVMValueRef fn = LLVMGetBasicBlockParent(way_in);
    OWNED block_list blocks = {0};
    OWNED way_list ways = {0};
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        ARRAY_PUSH(&blocks, cfg->blocks[i].ref);
    map_put(copies, cfg_preheader(cfg, header), way_in);
    clone_blocks(ir, fn, blocks.items, blocks.count, copies);
    ir_at_end(ir, way_in);
    LLVMBuildBr(ir->builder, map_get(copies, cfg->blocks[header].ref));
    LLVMBasicBlockRef hub = LLVMAppendBasicBlockInContext(ir->context, fn, "hub");
    ARRAY_FOR_EACH(block, &blocks) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(*block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            if (map_get(copies, LLVMGetSuccessor(branch, i)))
                continue;
            struct way_out way = {*block, LLVMGetSuccessor(branch, i)};
            LLVMSetSuccessor(map_get(copies, branch), i, hub);
            ARRAY_PUSH(&ways, way);
        }
    }
    fan_out(ir, hub, &ways, copies);
    return hub;
}

void loops_normalise(struct ir *ir, LLVMValueRef fn)
{
    ir_run(ir, fn,
           cfg_is_reducible(fn) ? "lower-switch,unreachableblockelim,loop-simplify,lcssa"
                                : "lower-switch,unreachableblockelim," LLVM_MAKE_REDUCIBLE
                                  ",loop-simplify,lcssa");
}

LLVMValueRef loop_value_after(struct ir *ir, const struct cfg *cfg, int header, LLVMValueRef value,
                              LLVMValueRef iterations)
{
    struct counter counter;
    if (!cfg_is_in_loop(cfg, header, cfg_block_of(cfg, value)))
        return value;
    if (loop_find_counter(cfg, value, &counter)) {
        LLVMValueRef steps = ir_resize(ir, iterations, LLVMTypeOf(value));
        return LLVMIsNull(steps) ? counter.start
                                 : ir_binary(ir, LLVMAdd, counter.start,
                                             ir_binary(ir, LLVMMul, steps, counter.step));
    }
    /* Built anew, without the flags that hold only where the loop computes the value. */
    LLVMOpcode opcode = ir_is_sum(value) ? LLVMAdd : LLVMGetInstructionOpcode(value);
    LLVMValueRef left = loop_value_after(ir, cfg, header, LLVMGetOperand(value, 0), iterations);
    if (LLVMIsACastInst(value))
        return LLVMBuildCast(ir->builder, opcode, left, LLVMTypeOf(value), "");
    return ir_binary(ir, opcode, left,
                     loop_value_after(ir, cfg, header, LLVMGetOperand(value, 1), iterations));
}

LLVMValueRef loop_count_repeats(struct ir *ir, const struct cfg *cfg, int header,
                                const struct loop_limit *limit)
{
    LLVMTypeRef type = ir_int_bits(LLVMTypeOf(limit->value)) > 32 ? ir->i64 : ir->i32;
    LLVMValueRef zero = LLVMConstNull(type),
                 first = loop_value_after(ir, cfg, header, limit->value, zero);
    LLVMValueRef distance = limit->stride > 0 ? ir_binary(ir, LLVMSub, limit->bound, first)
                                              : ir_binary(ir, LLVMSub, first, limit->bound);
    distance = ir_resize(ir, distance, type);
    int64_t step = llabs(limit->stride);
    LLVMValueRef repeats = ir_binary_int(ir, LLVMAdd, distance, step - !limit->is_inclusive);
    repeats = step > 1 ? ir_binary_int(ir, LLVMUDiv, repeats, step) : repeats;
    return ir_select(ir, ir_compare(ir, limit->predicate, first, limit->bound), repeats, zero);
}
