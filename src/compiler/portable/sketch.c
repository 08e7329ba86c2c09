/* The sketch's blocks, loops and claims. It is drawn from a copy of the kernel in LLVM's normal
 * form for loops, where each has one way in and one way round, and values leave it only through
 * phis. */
#include "base/alloc.h"
#include "compiler/analysis/loop.h"
#include "compiler/edit/clone.h"
#include "compiler/portable/sketcher.h"

/* The host would give up on a larger kernel anyway. */
enum { MOST_BLOCKS = 4000, MOST_CLAIMS = 20000 };
/* Of the `and`s and `or`s in a loop's test, and of the sums around its counter. */
enum { MAX_TEST_DEPTH = 4 };

static uint32_t number_in_sketch(int block)
{
    return (uint32_t)block + 1;
}

static void describe_claim(struct sketcher *sketcher, const struct writer *writer,
                           LLVMValueRef fact)
{
    uint32_t number = (uint32_t)op_constant(fact, 0);
    const struct claim *claim = &writer->claims.items[number];
    const struct object *object = &sketcher->unit->objects.items[claim->object];
    uint32_t arg = claim->object - OBJECT_FIRST_ARG;
    struct sketch_step step = {
        .op = claim->kind == CLAIM_ALIGNED ? SKETCH_ALIGNED : SKETCH_INSIDE,
        .result = number,
        .a = sketcher_slot(sketcher, LLVMGetOperand(fact, 1), claim->component),
        .number = MAX(claim->bytes, 1U)};
    if (claim->kind == CLAIM_COORDINATE) {
        step.b = sketcher_input(sketcher, 64,
                                (struct sketch_input){SOURCE_EXTENT, arg, claim->dimension});
    } else if (claim->kind == CLAIM_UNREACHED) {
        step.b = sketcher_constant(sketcher, 64, 0); /* nothing is inside that */
    } else if (object_is_static(object)) {
        step.b = sketcher_constant(sketcher, 64, (int64_t)object->size_bytes);
    } else {
        step.b = sketcher_input(sketcher, 64, (struct sketch_input){SOURCE_SIZE, arg, 0});
        if (writer->flags & PORTABLE_ENTRIES)
            step.a = sketcher_combine(
                sketcher, fact, SKETCH_ADD, 64, step.a,
                sketcher_input(sketcher, 64, (struct sketch_input){SOURCE_ENTRY, arg, 0}));
    }
    sketcher_add_step(sketcher, fact, step);
}

static bool is_invariant(const struct cfg *cfg, int header, LLVMValueRef value)
{
    return !cfg_is_in_loop(cfg, header, cfg_block_of(cfg, value));
}

/* What each iteration of the loop adds to a value, if that is a counter of its header; or NULL. */
static LLVMValueRef step_of(const struct cfg *cfg, int header, LLVMValueRef value)
{
    struct counter counter;
    return loop_find_counter(cfg, value, &counter) && counter.header == header &&
                   is_invariant(cfg, header, counter.step) && ir_int_bits(LLVMTypeOf(value)) <= 64
               ? counter.step
               : NULL;
}

static void describe_phi(struct sketcher *sketcher, struct scalar scalar)
{
    const struct cfg *cfg = &sketcher->cfg;
    LLVMValueRef phi = scalar.value, step = step_of(cfg, cfg_block_of(cfg, phi), phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (cfg_number(cfg, LLVMGetIncomingBlock(phi, i)) != NO_BLOCK)
            sketcher_slot(sketcher, LLVMGetIncomingValue(phi, i), scalar.component);
    sketcher_add_step(
        sketcher, phi,
        (struct sketch_step){.op = SKETCH_PHI,
                             .bits = (uint16_t)ir_int_bits(leaf_type(LLVMTypeOf(phi), 0)),
                             .result = sketcher_slot(sketcher, phi, scalar.component),
                             .b = step ? sketcher_slot(sketcher, step, 0) : 0});
}

/* That the loop goes on only while `value` is to `bound` in one of the orders. */
static void add_limit(struct sketcher *sketcher, int header, LLVMValueRef value, LLVMValueRef bound,
                      struct sketch_step limit)
{
    const struct cfg *cfg = &sketcher->cfg;
    limit.is_counter_signed = LLVMIsASExtInst(value) != NULL;
    if (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value))
        value = LLVMGetOperand(value, 0);
    LLVMValueRef leads[MAX_TEST_DEPTH];
    unsigned count = 0, bits = ir_int_bits(LLVMTypeOf(value));
    while (count < COUNT(leads) && ir_is_sum(value)) {
        unsigned side = is_invariant(cfg, header, LLVMGetOperand(value, 0));
        if (!is_invariant(cfg, header, LLVMGetOperand(value, !side)))
            return;
        leads[count++] = LLVMGetOperand(value, !side);
        value = LLVMGetOperand(value, side);
    }
    if (!step_of(cfg, header, value) || !is_invariant(cfg, header, bound) ||
        ir_int_bits(LLVMTypeOf(bound)) > 64)
        return;
    limit.a = sketcher_slot(sketcher, value, 0);
    limit.b = sketcher_slot(sketcher, bound, 0);
    limit.c = sketcher_constant(sketcher, bits, 0);
    LLVMValueRef before = cfg_terminator(cfg, cfg->blocks[header].dominator);
    for (unsigned i = 0; i < count; i++)
        limit.c = sketcher_combine(sketcher, before, SKETCH_ADD, bits, limit.c,
                                   sketcher_slot(sketcher, leads[i], 0));
    sketcher_add_step(sketcher, LLVMBasicBlockAsValue(cfg->blocks[header].ref), limit);
}

/* For a loop that goes on only while `test` equals `truth`. */
static void find_limits(struct sketcher *sketcher, int header, LLVMValueRef test, bool truth,
                        unsigned depth)
{
    LLVMValueRef settled = ir_int(LLVMTypeOf(test), !truth);
    unsigned rest = truth ? 1 : 2;
    if (LLVMIsAICmpInst(test)) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
        unsigned orders = orders_of_predicate(predicate) ^ (truth ? 0U : ORDER_ANY);
        struct sketch_step limit = {
            .op = SKETCH_LIMIT, .is_signed = predicate >= LLVMIntSGT, .number = orders};
        add_limit(sketcher, header, LLVMGetOperand(test, 0), LLVMGetOperand(test, 1), limit);
        limit.number = orders_mirror(orders);
        add_limit(sketcher, header, LLVMGetOperand(test, 1), LLVMGetOperand(test, 0), limit);
    } else if (depth && LLVMIsAInstruction(test) && ir_opcode(test) == (truth ? LLVMAnd : LLVMOr)) {
        find_limits(sketcher, header, LLVMGetOperand(test, 0), truth, depth - 1);
        find_limits(sketcher, header, LLVMGetOperand(test, 1), truth, depth - 1);
    } else if (depth && LLVMIsASelectInst(test) && LLVMGetOperand(test, 3 - rest) == settled) {
        find_limits(sketcher, header, LLVMGetOperand(test, 0), truth, depth - 1);
        find_limits(sketcher, header, LLVMGetOperand(test, rest), truth, depth - 1);
    }
}

/* Whether every way round the block's loop passes through it. */
static bool runs_every_iteration(const struct cfg *cfg, int block)
{
    int header = cfg->blocks[block].loop;
    ARRAY_FOR_EACH(pred, &cfg->blocks[header].preds)
        if (*pred >= header && !cfg_dominates(cfg, block, *pred))
            return false;
    return true;
}

static void describe_branch(struct sketcher *sketcher, int block)
{
    const struct cfg *cfg = &sketcher->cfg;
    LLVMValueRef branch = cfg_terminator(cfg, block);
    int header = cfg->blocks[block].loop;
    if (!ir_is_conditional(branch))
        return;
    sketcher_slot(sketcher, LLVMGetCondition(branch), 0);
    for (unsigned way = 0; header != NO_BLOCK && way < 2; way++)
        if (!cfg_is_in_loop(cfg, header, cfg_number(cfg, LLVMGetSuccessor(branch, way))) &&
            runs_every_iteration(cfg, block))
            find_limits(sketcher, header, LLVMGetCondition(branch), way, MAX_TEST_DEPTH);
}

/* The header of the outermost loop that holds `from` but not `to`, or NO_BLOCK. */
static int find_left_loop(const struct cfg *cfg, int from, int to)
{
    int left = NO_BLOCK;
    for (int loop = cfg->blocks[from].loop; loop != NO_BLOCK && !cfg_is_in_loop(cfg, loop, to);
         loop = cfg->blocks[loop].outer_loop)
        left = loop;
    return left;
}

static void put_steps(struct sketcher *sketcher, LLVMValueRef owner)
{
    const step_list *steps = map_get(&sketcher->steps, owner);
    for (size_t i = 0; steps && i < steps->count; i++)
        ARRAY_PUSH(&sketcher->sketch->steps, steps->items[i]);
}

static void put_jump(struct sketcher *sketcher, int from, unsigned way)
{
    const struct cfg *cfg = &sketcher->cfg;
    LLVMValueRef branch = cfg_terminator(cfg, from);
    int to = cfg_number(cfg, LLVMGetSuccessor(branch, way));
    int repeated = to <= from ? to : find_left_loop(cfg, from, to);
    struct sketch_step jump = {.op = SKETCH_JUMP, .result = number_in_sketch(to), .number = !way};
    if (ir_is_conditional(branch))
        jump.c = sketcher_slot(sketcher, LLVMGetCondition(branch), 0);
    ARRAY_PUSH(&sketcher->sketch->steps, jump);
    FOR_EACH_PHI(phi, cfg->blocks[to].ref) {
        const uint32_t *slots = map_get(&sketcher->slots, phi);
        for (unsigned i = 0; slots && i < leaf_count(LLVMTypeOf(phi)); i++)
            if (slots[i])
                ARRAY_PUSH(
                    &sketcher->sketch->steps,
                    (struct sketch_step){
                        .op = SKETCH_MOVE,
                        .result = slots[i],
                        .a = sketcher_slot(sketcher, ir_incoming(phi, cfg->blocks[from].ref), i),
                        .b = repeated == NO_BLOCK ? UINT32_MAX : number_in_sketch(repeated)});
    }
}

static bool is_uneven(const struct sketcher *sketcher, int header)
{
    const struct cfg *cfg = &sketcher->cfg;
    FOR_EACH_PHI(phi, cfg->blocks[header].ref)
        if (map_get(&sketcher->slots, phi) && !step_of(cfg, header, phi))
            return true;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header) {
        LLVMOpcode opcode = ir_opcode(inst);
        if ((opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) &&
            map_get(&sketcher->slots, inst) && !is_invariant(cfg, header, LLVMGetOperand(inst, 1)))
            return true;
    }
    return false;
}

/* The host keeps facts on a stack, of which `path` lists the blocks. What was learnt in a loop is
 * gone once the loop has ended. */
static void choose_parent(struct sketcher *sketcher, int number, int_list *path,
                          struct sketch_block *block)
{
    const struct cfg *cfg = &sketcher->cfg;
    for (; path->count; path->count--) {
        int above = path->items[path->count - 1];
        if (cfg_dominates(cfg, above, number) && find_left_loop(cfg, above, number) == NO_BLOCK)
            break;
    }
    int parent = path->count ? path->items[path->count - 1] : NO_BLOCK;
    block->parent = number_in_sketch(parent);
    ARRAY_PUSH(path, number);
    const int_list *preds = &cfg->blocks[number].preds;
    if (preds->count != 1 || preds->items[0] != parent)
        return;
    LLVMValueRef branch = cfg_terminator(cfg, parent);
    if (ir_is_conditional(branch) && LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1)) {
        block->condition = sketcher_slot(sketcher, LLVMGetCondition(branch), 0);
        block->truth = LLVMGetSuccessor(branch, 0) == cfg->blocks[number].ref;
    }
}

static void put_block(struct sketcher *sketcher, int number, int_list *path)
{
    const struct cfg *cfg = &sketcher->cfg;
    struct sketch *sketch = sketcher->sketch;
    struct sketch_block block = {.first_step = (uint32_t)sketch->steps.count};
    choose_parent(sketcher, number, path, &block);
    if (cfg_is_header(cfg, number)) {
        block.loop_end = number_in_sketch(cfg->blocks[number].loop_end);
        block.iterations = sketcher_add_slot(sketcher);
        block.is_uneven = is_uneven(sketcher, number);
    }
    FOR_EACH_INST_IN(inst, cfg->blocks[number].ref)
        put_steps(sketcher, inst);
    put_steps(sketcher, LLVMBasicBlockAsValue(cfg->blocks[number].ref));
    for (unsigned way = 0; way < LLVMGetNumSuccessors(cfg_terminator(cfg, number)); way++)
        put_jump(sketcher, number, way);
    block.step_count = (uint32_t)sketch->steps.count - block.first_step;
    ARRAY_PUSH(&sketch->blocks, block);
}

static void draw(struct sketcher *sketcher, const struct writer *writer)
{
    struct sketch *sketch = sketcher->sketch;
    for (int i = 0; i < sketcher->cfg.count; i++) {
        FOR_EACH_INST_IN(inst, sketcher->cfg.blocks[i].ref)
            if (op_of(inst) == OP_FACT)
                describe_claim(sketcher, writer, inst);
        describe_branch(sketcher, i);
    }
    while (sketcher->open.count) {
        struct scalar scalar = sketcher->open.items[--sketcher->open.count];
        (LLVMIsAPHINode(scalar.value) ? describe_phi : sketcher_describe)(sketcher, scalar);
    }
    ARRAY_FOR_EACH(given, &sketcher->givens)
        ARRAY_PUSH(&sketch->steps, *given);
    ARRAY_PUSH(&sketch->blocks, (struct sketch_block){.step_count = (uint32_t)sketch->steps.count});
    OWNED int_list path = {0};
    for (int i = 0; i < sketcher->cfg.count; i++)
        put_block(sketcher, i, &path);
}

void sketch_draw(const struct writer *writer, struct sketch *sketch)
{
    struct unit *unit = writer->unit;
    struct ir *ir = &unit->ir;
    *sketch = (struct sketch){.counts = {.slots = 1, .claims = (uint32_t)writer->claims.count}};
    if (!writer->claims.count || writer->claims.count > MOST_CLAIMS ||
        LLVMCountBasicBlocks(unit->fn) > MOST_BLOCKS || !cfg_is_reducible(unit->fn))
        return;
    OWNED struct map copies = {0};
    LLVMValueRef copy = clone_new_function(ir, "");
    clone_function(ir, copy, unit->fn, &copies);
    for (size_t i = 0; i < writer->claims.count; i++) {
        const struct claim *claim = &writer->claims.items[i];
        ir_before(ir, map_get(&copies, claim->inst));
        op_build(unit, OP_FACT, ir->none,
                 (LLVMValueRef[]){ir_i64(ir, i), clone_of(&copies, claim->position)}, 2);
    }
    ir_run(ir, copy, "lower-switch,unreachableblockelim,loop-simplify,lcssa");
    struct sketcher sketcher = {.unit = unit, .cfg = cfg_build(copy), .sketch = sketch};
    if (cfg_deepest(&sketcher.cfg) <= SKETCH_MAX_DEPTH)
        draw(&sketcher, writer);
    cfg_free(&sketcher.cfg);
    LLVMDeleteFunction(copy);
}
