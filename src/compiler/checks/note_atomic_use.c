/* Finds out whether what a kernel writes can depend on the order in which its atomic operations
 * happen, for --compare. It cannot if they are all of one arithmetic family, and nothing looks at
 * the values that they return.
 * Needs: accesses as operations, and no dead code. Keeps: everything. */
#include "compiler/checks/passes.h"
#include "compiler/ir/ops.h"

/* Operations of one family give the same result in any order. */
static unsigned family_of(unsigned atomic)
{
    return atomic == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : atomic;
}

void pass_note_atomic_use(struct unit *unit)
{
    unsigned family = 0;
    struct access access;
    FOR_EACH_INST(inst, unit->fn) {
        if (!access_read(inst, &access) ||
            (access.op != OP_ATOMIC && !(access.flags & ACCESS_ATOMIC)))
            continue;
        bool commutes = access.op == OP_ATOMIC && atomic_is_arithmetic(access.atomic) &&
                        !LLVMGetFirstUse(inst) &&
                        (unit->atomic_use == ATOMIC_USE_NONE || family == family_of(access.atomic));
        unit->atomic_use = commutes ? ATOMIC_USE_COMMUTING : ATOMIC_USE_ORDERED;
        family = family_of(access.atomic);
        if (!commutes)
            return;
    }
}
