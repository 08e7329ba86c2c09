/* Has a region run several rows of its work-group at once, where the rows load the same values, as
 * in the inner product of two tiles. What the rows have in common is then done once, and the rest
 * gives the CPU independent chains to overlap. This is unroll-and-jam, of the loop over rows. It
 * uses the vectoriser's analysis along that second dimension, and copies each instruction whose
 * result differs from row to row. Needs: proved regions on the vector path. Keeps: their control
 * flow. */
#include "compiler/analysis/shape.h"
#include "compiler/edit/clone.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/ops.h"
#include "compiler/target/cost.h"
#include "compiler/vectorise/passes.h"

enum {
    MAX_ROWS = 8,            /* that run together */
    MAX_REGISTERS = 8,       /* that one value may take over all those rows */
    MIN_SHARED_LOADS = 4,    /* that make it worth while; one inside a loop counts as enough */
    MAX_INSTRUCTIONS = 1000, /* of a region, since each row gets a copy */
};

/* The host is told the position of the first row only, so no row may have anything to report
 * but a notice, which names its row. */
static bool can_jam(const struct unit *unit, LLVMValueRef inst)
{
    struct access access;
    enum op op = op_of(inst);
    if (access_read(inst, &access))
        return (access.flags & ACCESS_UNCHECKED) && !access_may_be_private(unit, &access);
    return op == OP_NONE || op == OP_CARRY || op == OP_CONTINUE || op == OP_NOTICE ||
           (op_is_pure(op) && op != OP_ADDRESS);
}

/* How many rows should run together: at most the width of `down`, and 1 if it does not pay. */
static unsigned choose_rows(const struct shapes *down, LLVMValueRef fn)
{
    const struct unit *unit = down->unit;
    OWNED_SHAPES struct shapes across = shapes_find(unit, fn, unit->width, unit->lane_dim);
    unsigned shared = 0, size = 0, totals = 0, results = 0; /* the last two in registers */
    bool is_possible = true;
    for (int i = 0; i < down->cfg.count; i++) {
        is_possible &= !down->flow[i].is_divergent;
        FOR_EACH_INST_IN(inst, down->cfg.blocks[i].ref) {
            struct access access;
            is_possible &= can_jam(unit, inst) && ++size <= MAX_INSTRUCTIONS;
            if (LLVMIsAPHINode(inst) && cfg_is_header(&down->cfg, i) &&
                !shape_is_scalar(shape_of(&across, inst)))
                totals += cost_registers(unit, LLVMTypeOf(inst), unit->width);
            if (access_read(inst, &access) && access.value)
                results += cost_registers(unit, access.type, unit->width);
            if (op_of(inst) == OP_LOAD && shape_is_uniform(down, inst) &&
                !shape_is_uniform(&across, inst))
                shared += down->cfg.blocks[i].depth ? MIN_SHARED_LOADS : 1;
        }
    }
    /* The running totals must leave a quarter of the registers for what is added to them. */
    unsigned rows = is_possible && shared >= MIN_SHARED_LOADS ? down->width : 1;
    while (rows > 1 && MAX(4 * totals / 3, results) * rows > unit->target->registers)
        rows /= 2;
    return rows;
}

static LLVMValueRef copy_for_row(struct unit *unit, LLVMValueRef inst, unsigned row)
{
    struct ir *ir = &unit->ir;
    if (op_of(inst) == OP_QUERY) {
        uint64_t step =
            op_constant(inst, 0) == QUERY_ITEM_INDEX ? unit_extent(unit, unit->lane_dim) : 1;
        return ir_binary_int(ir, LLVMAdd, inst, (int64_t)(row * step));
    }
    return ir_insert(ir, LLVMInstructionClone(inst));
}

static void jam(struct unit *unit, const struct shapes *down, unsigned rows)
{
    struct map copies[MAX_ROWS] = {0};
    OWNED value_list own = {0};
    for (int i = 0; i < down->cfg.count; i++)
        FOR_EACH_INST_IN(inst, down->cfg.blocks[i].ref)
            if (!LLVMIsATerminatorInst(inst) && !shape_is_uniform(down, inst))
                ARRAY_PUSH(&own, inst);
    ARRAY_FOR_EACH(inst, &own) {
        ir_before(&unit->ir, LLVMGetNextInstruction(*inst));
        for (unsigned row = 1; row < rows; row++)
            map_put(&copies[row], *inst, copy_for_row(unit, *inst, row));
    }
    for (unsigned row = 1; row < rows; row++) {
        ARRAY_FOR_EACH(inst, &own)
            for (unsigned i = 0; op_of(*inst) != OP_QUERY && i < ir_operand_count(*inst); i++)
                LLVMSetOperand(map_get(&copies[row], *inst), i,
                               clone_of(&copies[row], LLVMGetOperand(*inst, i)));
        ARRAY_FOR_EACH(inst, &own)
            if (op_of(*inst) == OP_NOTICE)
                LLVMSetOperand(map_get(&copies[row], *inst), NOTICE_ROW, ir_i32(&unit->ir, row));
        map_free(&copies[row]);
    }
}

void pass_jam_rows(struct unit *unit, struct region *region)
{
    unsigned dim = abi_dimension(unit->lane_dim, 1),
             rows = MIN(MAX_ROWS, MAX_REGISTERS * unit->target->lanes / unit->width);
    uint64_t extent = unit_extent(unit, dim);
    rows = MIN(rows, (unsigned)(extent & -extent));
    if (rows < 2 || !unit_extent(unit, unit->lane_dim) || unit->private_item_bytes)
        return;
    loops_normalise(&unit->ir, region->fn);
    OWNED_SHAPES struct shapes down = shapes_find(unit, region->fn, rows, dim);
    rows = choose_rows(&down, region->fn);
    jam(unit, &down, rows);
    region->extra_rows = rows - 1;
}
