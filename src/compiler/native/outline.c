/* Cuts a very long kernel into functions. LLVM's loop passes and its register allocator take time
 * that grows with the square of a function's blocks, and a call for hundreds of blocks costs
 * nothing.
 *
 * A piece is a run of blocks that is entered only at the first. Values cross its border through
 * one block of memory, and it returns the number of the way out that it took. Needs:
 * no operation but divisions. */
#include <limits.h>
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/edit/ssa.h"
#include "compiler/native/passes.h"

/* Sizes are in blocks, where a long block counts as several. */
enum { MIN_KERNEL_SIZE = 600, MIN_PIECE_SIZE = 40, MIN_LOOP_SIZE = 8, MAX_PIECE_SIZE = 240 };
enum { USUAL_BLOCK_INSTRUCTIONS = 16, MAX_BLOCK_INSTRUCTIONS = 800, SLOT_ALIGNMENT = 64 };

struct outliner {
    struct ir *ir;
    LLVMValueRef kernel, memory; /* the latter stands for the memory until its size is known */
    uint64_t memory_bytes;
    struct map offsets; /* plus 1, by the value that is kept there */
};

static unsigned size_of(LLVMBasicBlockRef block)
{
    unsigned count = 0;
    FOR_EACH_INST_IN(inst, block)
        count++;
    return MAX(count / USUAL_BLOCK_INSTRUCTIONS, 1);
}

/* Any phi that is left then has blocks before it that lead nowhere else. */
static void remove_lone_phis(LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAPHINode(inst) && LLVMCountIncoming(inst) == 1)
            ir_replace(inst, LLVMGetIncomingValue(inst, 0));
}

static void split_long_blocks(struct ir *ir, LLVMValueRef fn)
{
    FOR_EACH_BLOCK(block, fn) {
        unsigned count = 0;
        FOR_EACH_INST_IN(inst, block)
            if (block != LLVMGetEntryBasicBlock(fn) && !LLVMIsAPHINode(inst) &&
                ++count % MAX_BLOCK_INSTRUCTIONS == 0)
                LLVMBuildBr(ir->builder, ir_split_before(ir, inst));
    }
}

/* Where a piece that starts at `first` should end: between loops, with few branches across. `first`
 * itself if it would be too small. */
static int choose_end(const struct cfg *cfg, const unsigned *sizes, int first)
{
    int best = first, last_pred = first, farthest = first;
    unsigned best_cost = UINT_MAX, size = 0;
    bool has_loop = false;
    for (int end = first + 1; end < cfg->count && size < MAX_PIECE_SIZE; end++) {
        const struct cfg_block *last = &cfg->blocks[end - 1], *next = &cfg->blocks[end];
        if (!last->succs.count)
            break; /* the kernel's own return stays */
        ARRAY_FOR_EACH(pred, &last->preds)
            if (end - 1 > first) {
                if (*pred < first)
                    return best;
                last_pred = MAX(last_pred, *pred);
            }
        ARRAY_FOR_EACH(succ, &last->succs)
            if (*succ < first + MAX_PIECE_SIZE)
                farthest = MAX(farthest, *succ);
        unsigned cost = 2 * next->depth + (farthest > end);
        size += sizes[end - 1];
        has_loop |= last->loop > first && cfg->blocks[last->loop].loop_end < end;
        if (last_pred < end && size >= (has_loop ? MIN_LOOP_SIZE : MIN_PIECE_SIZE) &&
            cost <= best_cost) {
            best = end;
            best_cost = cost;
        }
    }
    return best;
}

static LLVMValueRef owner_of(LLVMValueRef value)
{
    if (LLVMIsAInstruction(value))
        return LLVMGetBasicBlockParent(LLVMGetInstructionParent(value));
    return LLVMIsAArgument(value) ? LLVMGetParamParent(value) : NULL;
}

static LLVMValueRef slot_at(struct outliner *outliner, LLVMValueRef fn, uint64_t offset)
{
    LLVMValueRef memory = fn == outliner->kernel ? outliner->memory : LLVMGetParam(fn, 0);
    return ir_offset(outliner->ir, memory, ir_i64(outliner->ir, offset));
}

/* Stores `value` where it is defined, once. Returns the offset. */
static uint64_t keep(struct outliner *outliner, LLVMValueRef value)
{
    struct ir *ir = outliner->ir;
    uintptr_t known = (uintptr_t)map_get(&outliner->offsets, value);
    if (known)
        return known - 1;
    uint64_t bytes = ir_store_bytes(ir, LLVMTypeOf(value));
    uint64_t offset = ROUND_UP(outliner->memory_bytes, bytes > 8 ? SLOT_ALIGNMENT : 8);
    outliner->memory_bytes = offset + bytes;
    map_put(&outliner->offsets, value, (void *)(uintptr_t)(offset + 1));
    bool is_at_start = LLVMIsAArgument(value) || LLVMIsAAllocaInst(value);
    ir_before(ir, is_at_start
                      ? LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(outliner->kernel))
                      : ir_point_after(value));
    ir_store(ir, value, slot_at(outliner, owner_of(value), offset));
    return offset;
}

/* A piece loads on entry what has several uses. All else is loaded where it is used. */
static void fetch_operands(struct outliner *outliner, LLVMValueRef fn)
{
    struct ir *ir = outliner->ir;
    OWNED struct map loaded = {0};
    FOR_EACH_INST(inst, fn)
        for (unsigned i = 0; i < ir_operand_count(inst); i++) {
            LLVMValueRef value = LLVMGetOperand(inst, i), owner = owner_of(value);
            if (!owner || owner == fn)
                continue;
            if (fn == outliner->kernel || !map_get(&loaded, value)) {
                bool is_shared = !ir_has_one_use(value);
                uint64_t offset = keep(outliner, value);
                if (fn != outliner->kernel && is_shared)
                    ir_before(ir, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(fn)));
                else if (LLVMIsAPHINode(inst))
                    ir_before(ir, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(inst, i)));
                else
                    ir_before(ir, inst);
                map_put(&loaded, value,
                        ir_load(ir, LLVMTypeOf(value), slot_at(outliner, fn, offset)));
            }
            LLVMSetOperand(inst, i, map_get(&loaded, value));
        }
}

static LLVMValueRef new_piece(struct outliner *outliner)
{
    struct ir *ir = outliner->ir;
    LLVMValueRef fn = LLVMAddFunction(ir->module, ir_name(outliner->kernel),
                                      LLVMFunctionType(ir->i32, &ir->ptr, 1, false));
    LLVMSetLinkage(fn, LLVMInternalLinkage);
    ir_add_attribute(ir, fn, "noinline", 0);
    return fn;
}

/* Leaves in the kernel the first block's phis, and each branch out of the piece that leads to phis:
 * these name it. Returns the block that keeps the former, for the caller to terminate. */
static LLVMBasicBlockRef trim(struct ir *ir, block_list *blocks, struct map *members)
{
    ir_split_before(ir, ir_after_phis(blocks->items[0]));
    LLVMBasicBlockRef caller = ir_here(ir);
    ARRAY_FOR_EACH(block, blocks)
        map_put(members, *block, *block);
    ARRAY_FOR_EACH(block, blocks) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(*block);
        if (LLVMGetNumSuccessors(branch) != 1 || map_get(members, LLVMGetSuccessor(branch, 0)))
            continue;
        LLVMBuildBr(ir->builder, ir_split_before(ir, branch));
        map_remove(members, *block);
        *block = ir_here(ir);
        map_put(members, *block, *block);
    }
    return caller;
}

static LLVMValueRef extract(struct outliner *outliner, block_list *blocks)
{
    struct ir *ir = outliner->ir;
    OWNED struct map members = {0};
    LLVMValueRef fn = new_piece(outliner);
    LLVMBasicBlockRef caller = trim(ir, blocks, &members),
                      entry = LLVMAppendBasicBlockInContext(ir->context, fn, "entry");
    ir_at_end(ir, entry);
    LLVMBuildBr(ir->builder, blocks->items[0]);
    OWNED block_list ways_out = {0};
    ARRAY_FOR_EACH(block, blocks) {
        LLVMMoveBasicBlockAfter(*block, LLVMGetLastBasicBlock(fn));
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(*block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            if (map_get(&members, LLVMGetSuccessor(branch, i)))
                continue;
            ir_at_end(ir, LLVMAppendBasicBlockInContext(ir->context, fn, "leave"));
            LLVMBuildRet(ir->builder, ir_i32(ir, ways_out.count));
            ARRAY_PUSH(&ways_out, LLVMGetSuccessor(branch, i));
            LLVMSetSuccessor(branch, i, ir_here(ir));
        }
    }
    ir_at_end(ir, caller);
    LLVMValueRef way = ir_call(ir, fn, &outliner->memory, 1);
    if (ways_out.count) {
        LLVMValueRef choice =
            LLVMBuildSwitch(ir->builder, way, ways_out.items[0], (unsigned)ways_out.count);
        for (size_t i = 1; i < ways_out.count; i++)
            LLVMAddCase(choice, ir_i32(ir, i), ways_out.items[i]);
    } else {
        LLVMBuildRetVoid(ir->builder);
    }
    return fn;
}

/* Each function needs debug information of its own. It gets the lines of the kernel's file. */
static void describe_piece(struct ir *ir, LLVMDIBuilderRef builder, LLVMValueRef kernel,
                           LLVMValueRef fn)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMGetSubprogram(kernel));
    unsigned line = LLVMDISubprogramGetLine(LLVMGetSubprogram(kernel));
    LLVMMetadataRef own = LLVMDIBuilderCreateFunction(
        builder, file, ir_name(kernel), strlen(ir_name(kernel)), "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero), true, true, line,
        LLVMDIFlagZero, true);
    LLVMSetSubprogram(fn, own);
    LLVMInstructionSetDebugLoc(
        LLVMGetUser(LLVMGetFirstUse(fn)),
        LLVMDIBuilderCreateDebugLocation(ir->context, 0, 0, LLVMGetSubprogram(kernel), NULL));
    FOR_EACH_INST(inst, fn) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
        while (location && LLVMDILocationGetInlinedAt(location) &&
               LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) != file)
            location = LLVMDILocationGetInlinedAt(location);
        if (LLVMIsATerminatorInst(inst)) /* a loop's hints have locations too */
            LLVMSetMetadata(inst, ir_metadata_kind(ir, "llvm.loop"), NULL);
        if (location)
            LLVMInstructionSetDebugLoc(inst, LLVMDIBuilderCreateDebugLocation(
                                                 ir->context, LLVMDILocationGetLine(location),
                                                 LLVMDILocationGetColumn(location), own, NULL));
    }
}

static void describe_pieces(struct ir *ir, LLVMValueRef kernel, const value_list *pieces)
{
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
    LLVMDIBuilderCreateCompileUnit(
        builder, LLVMDWARFSourceLanguageOpenCL, LLVMDIScopeGetFile(LLVMGetSubprogram(kernel)), "",
        0, true, "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    ARRAY_FOR_EACH(piece, pieces)
        describe_piece(ir, builder, kernel, *piece);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}

static value_list cut(struct outliner *outliner)
{
    value_list pieces = {0};
    OWNED_CFG struct cfg cfg = cfg_build(outliner->kernel);
    OWNED unsigned *sizes = alloc_array((size_t)cfg.count, sizeof *sizes);
    for (int i = 0; i < cfg.count; i++)
        sizes[i] = size_of(cfg.blocks[i].ref);
    for (int first = 1, end; first < cfg.count; first = end) {
        end = choose_end(&cfg, sizes, first);
        if (end == first) {
            end = first + 1;
            continue;
        }
        OWNED block_list blocks = {0};
        for (int i = first; i < end; i++)
            ARRAY_PUSH(&blocks, cfg.blocks[i].ref);
        ARRAY_PUSH(&pieces, extract(outliner, &blocks));
    }
    return pieces;
}

static void outline(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    ir_run(ir, unit->fn, "unreachableblockelim");
    ssa_promote(ir, unit->fn);
    ir_run(ir, unit->fn, "break-crit-edges");
    remove_lone_phis(unit->fn);
    split_long_blocks(ir, unit->fn);
    ir_at_end(ir, LLVMGetEntryBasicBlock(unit->fn));
    struct outliner outliner = {.ir = ir, .kernel = unit->fn, .memory = ir_variable(ir, ir->i8)};
    OWNED value_list pieces = cut(&outliner);
    ARRAY_FOR_EACH(piece, &pieces)
        fetch_operands(&outliner, *piece);
    fetch_operands(&outliner, unit->fn);
    if (LLVMGetSubprogram(unit->fn))
        describe_pieces(ir, unit->fn, &pieces);
    ir_at_end(ir, LLVMGetEntryBasicBlock(unit->fn));
    LLVMValueRef memory = ir_variable(ir, LLVMArrayType2(ir->i8, outliner.memory_bytes));
    LLVMSetAlignment(memory, SLOT_ALIGNMENT);
    ir_replace(outliner.memory, memory);
    map_free(&outliner.offsets);
}

static unsigned size_of_function(LLVMValueRef fn)
{
    unsigned size = 0;
    FOR_EACH_BLOCK(block, fn)
        size += size_of(block);
    return size;
}

/* The calls of thousands of pieces are themselves a long kernel. */
void pass_outline(struct unit *unit)
{
    unsigned size = size_of_function(unit->fn), before;
    if (unit->variables.count || size < MIN_KERNEL_SIZE)
        return; /* a debugger looks for variables in the kernel's frame */
    do {
        outline(unit);
        before = size;
        size = size_of_function(unit->fn);
    } while (size >= MIN_KERNEL_SIZE && 2 * size < before);
}
