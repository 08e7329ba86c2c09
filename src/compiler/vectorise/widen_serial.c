/* Runs a loop for one lane after another, or one team after another, inside vector code, where
 * pass_hoist_checks has chosen to. */
#include "compiler/edit/clone.h"
#include "compiler/edit/loops.h"
#include "compiler/vectorise/loop_cost.h"
#include "compiler/vectorise/teams.h"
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

/* One copy of a loop, which runs for a team or, if its size is 1, for a lane. */
struct serial_copy {
    int header, exit;
    const value_list *inputs;
    unsigned first_result; /* its buffer */
    unsigned size;
    struct map copies[MAX_TEAM];
    LLVMValueRef lanes[MAX_TEAM];
};

static void store_results(struct widener *w, const struct serial_copy *copy)
{
    struct ir *ir = w->ir;
    value_list results[MAX_TEAM] = {0};
    for (unsigned member = 0; member < copy->size; member++)
        FOR_EACH_PHI(phi, w->shapes.cfg.blocks[copy->exit].ref) {
            LLVMValueRef result = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
            for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
                ir_add_incoming(result,
                                team_value(copy->copies, member, LLVMGetIncomingValue(phi, i)),
                                map_get(&copy->copies[0], LLVMGetIncomingBlock(phi, i)));
            ARRAY_PUSH(&results[member], result);
        }
    for (unsigned member = 0; member < copy->size; member++) {
        unsigned buffer = copy->first_result;
        ARRAY_FOR_EACH(result, &results[member])
            lanes_store_value(w, *result, &buffer, copy->lanes[member]);
        ARRAY_FREE(&results[member]);
    }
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

/* Builds the copy, and runs it from each active lane. */
static void run_copy(struct widener *w, struct serial_copy copy)
{
    struct ir *ir = w->ir;
    const struct cfg *cfg = &w->shapes.cfg;
    struct map *first = &copy.copies[0];
    struct lane_loop loop = lanes_begin_counting(w);
    LLVMValueRef bits[MAX_TEAM];
    for (unsigned member = 0; member < copy.size; member++) {
        unsigned buffer = 0;
        copy.lanes[member] = ir_binary_int(ir, LLVMAdd, loop.lane, member);
        bits[member] = ir_binary(ir, LLVMShl, ir_i64(ir, 1), copy.lanes[member]);
        ARRAY_FOR_EACH(input, copy.inputs)
            map_put(&copy.copies[member], *input,
                    lanes_load_value(w, *input, &buffer, copy.lanes[member]));
    }
    prefetch_later_rows(w, copy.header, first);
    LLVMValueRef all_bits = ir_binary(ir, LLVMShl, ir_i64(ir, (1U << copy.size) - 1), loop.lane);
    LLVMBasicBlockRef start = ir_here(ir), done = ir_new_block(ir, "lane_done");
    map_put(first, cfg_preheader(cfg, copy.header), start);
    map_put(first, cfg->blocks[copy.exit].ref, done);
    OWNED block_list blocks = {0};
    for (int i = copy.header; i < copy.exit; i++)
        ARRAY_PUSH(&blocks, cfg->blocks[i].ref);
    clone_blocks(ir, LLVMGetBasicBlockParent(start), blocks.items, blocks.count, first);
    ARRAY_FOR_EACH(block, &blocks)
        FOR_EACH_INST_IN(inst, (LLVMBasicBlockRef)map_get(first, *block))
            op_set_lanes(inst, all_bits);
    if (copy.size > 1)
        team_interleave(ir, &w->shapes, copy.header, copy.exit, copy.copies, bits, copy.size);
    ir_at_end(ir, start);
    ir_jump(ir, map_get(first, cfg->blocks[copy.header].ref), done);
    store_results(w, &copy);
    lanes_end(w, loop);
    for (unsigned member = 0; member < copy.size; member++)
        map_free(&copy.copies[member]);
}

/* Runs each team whose lanes are all active. Returns the mask of the lanes that are left. */
static LLVMValueRef run_teams(struct widener *w, struct serial_copy copy)
{
    struct ir *ir = w->ir;
    LLVMValueRef active = w->mask, whole = active ? active : ir_int(w->mask_type, -1);
    int indices[ABI_MAX_LANES];
    for (unsigned distance = 1; distance < copy.size; distance *= 2) {
        for (unsigned i = 0; i < w->width; i++)
            indices[i] = (int)(i ^ distance);
        whole = ir_both(ir, whole, wide_shuffle(w, whole, NULL, indices, w->width));
    }
    LLVMValueRef places = ir_binary_int(ir, LLVMAnd, wide_steps(w, ir->i32, 1), copy.size - 1);
    w->mask = ir_both(ir, whole, mask_of(w, ir_compare_int(ir, LLVMIntEQ, places, 0)));
    run_copy(w, copy);
    w->mask = active;
    return active ? ir_binary(ir, LLVMXor, active, whole) : LLVMConstNull(w->mask_type);
}

void widen_serial_loop(struct widener *w, int header, int exit)
{
    const struct cfg *cfg = &w->shapes.cfg;
    OWNED value_list inputs = {0};
    OWNED struct map seen = {0};
    for (int i = header; i < exit; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            add_inputs(cfg, header, inst, &inputs, &seen);
    FOR_EACH_PHI(phi, cfg->blocks[exit].ref)
        add_inputs(cfg, header, phi, &inputs, &seen);
    struct serial_copy copy = {.header = header,
                               .exit = exit,
                               .inputs = &inputs,
                               .size = team_choose_size(&w->shapes, header)};
    ARRAY_FOR_EACH(input, &inputs)
        lanes_spill_value(w, *input, &copy.first_result);
    LLVMValueRef active = w->mask;
    w->unit->has_teams |= copy.size > 1;
    if (copy.size > 1)
        w->mask = run_teams(w, copy);
    copy.size = 1;
    if (!w->mask || !LLVMIsNull(w->mask))
        run_copy(w, copy);
    w->mask = active;
    FOR_EACH_PHI(phi, cfg->blocks[exit].ref)
        lanes_fill_value(w, phi, &copy.first_result);
}
