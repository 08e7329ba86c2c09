/* Under lock-step, each load from memory that work-items share must see what the other lanes have
 * stored up to that point of the source. Programs that rely on this often leave `volatile` out, so
 * every such load becomes an operation that is neither merged nor moved. It does not get
 * ACCESS_VOLATILE, which stays the sign that the program may be waiting for something.
 * Needs: checks. Keeps: the control-flow graph. */
#include "compiler/checks/passes.h"
#include "compiler/ir/ops.h"

static bool may_be_written_by_others(const struct unit *unit, const struct access *load)
{
    enum space space = access_space(unit, load);
    if (space == SPACE_PRIVATE || space == SPACE_CONSTANT)
        return false;
    const struct arg_info *arg = unit_argument(unit, unit_object(unit, load->handle));
    return !arg || arg->may_be_written || !unit_has(unit, VARIANT_DISJOINT);
}

void pass_order_shared_loads(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn) {
        struct access load;
        if (op_of(inst) != OP_LOAD || !access_read(inst, &load) ||
            !may_be_written_by_others(unit, &load))
            continue;
        load.op = OP_VOLATILE_LOAD;
        ir_before(&unit->ir, inst);
        ir_replace(inst, access_build(unit, &load));
    }
}
