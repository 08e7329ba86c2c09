/* Reports the reads of a write-only buffer, and the accesses to a buffer that shares its memory
 * with an image. It comes before any optimisation, so that it sees the reads that the program
 * makes: also those that will be answered from a register, and none that a later pass invents.
 * Needs: checks. Keeps: the control-flow graph. */
#include <string.h>

#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"
#include "compiler/portable/vendor.h"

/* Whether a shuffle leaves each component that it takes from `vector` where it was. */
static bool keeps_places(LLVMValueRef shuffle, LLVMValueRef vector)
{
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(vector));
    for (int i = 0; i < (int)LLVMGetNumMaskElements(shuffle); i++) {
        int from = LLVMGetMaskValue(shuffle, (unsigned)i);
        if (from >= 0 && LLVMGetOperand(shuffle, from >= count) == vector && from % count != i)
            return false;
    }
    return true;
}

/* To assign to some components of a vector, Clang loads all of it and stores the others back. */
static bool is_only_stored_back(LLVMValueRef vector, const struct access *load)
{
    FOR_EACH_USE(use, vector) {
        LLVMValueRef user = LLVMGetUser(use);
        struct access store;
        bool passes_on = LLVMIsAInsertElementInst(user) ||
                         (LLVMIsAShuffleVectorInst(user) && keeps_places(user, vector));
        if (passes_on ? !is_only_stored_back(user, load)
                      : !access_read(user, &store) || store.handle != load->handle ||
                            store.offset != load->offset)
            return false;
    }
    return true;
}

/* An exchange whose result goes unused is how an atomic store is made. */
static bool is_atomic_store(LLVMValueRef inst, const struct access *access)
{
    struct signature signature;
    if (!vendor_is_stand_in(inst))
        return access->atomic == LLVMAtomicRMWBinOpXchg && !LLVMGetFirstUse(inst);
    LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(inst));
    vendor_read_call(call, &signature);
    return LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind ||
           (!LLVMGetFirstUse(call) &&
            (strstr(signature.name, "_xchg") || strstr(signature.name, "atomic_exchange")));
}

/* So that the guard can tell which launches need code with their flags. */
static void note_read(struct unit *unit, LLVMValueRef handle)
{
    OWNED value_list options = ir_list_options(handle);
    ARRAY_FOR_EACH(option, &options) {
        const struct object *object = unit_object(unit, *option);
        uint64_t arg = object ? (uint64_t)unit_number(unit, object) - OBJECT_FIRST_ARG : 0;
        if (!object)
            memset(unit->read_args, UINT8_MAX, sizeof unit->read_args);
        else if (arg < MIN(unit->info->arg_count, VARIANT_MAX_ARGS))
            variant_add_arg(unit->read_args, (unsigned)arg);
    }
}

static void instrument(struct unit *unit, LLVMValueRef inst, const struct access *access,
                       const int_list *buffers)
{
    struct ir *ir = &unit->ir;
    enum space space = access_space(unit, access);
    if (space == SPACE_PRIVATE || space == SPACE_LOCAL ||
        (!access->value && ir_is_vector(access->type) && is_only_stored_back(inst, access)))
        return;
    enum site_kind kind = !access->value                                            ? SITE_LOAD
                          : access->op == OP_STORE || is_atomic_store(inst, access) ? SITE_STORE
                                                                                    : SITE_ATOMIC;
    if (unit->is_portable && kind != SITE_STORE)
        note_read(unit, access->handle);
    if (!buffers->count)
        return;
    ir_before(ir, inst);
    LLVMValueRef number = handle_build_number(unit, access->handle);
    ARRAY_FOR_EACH(arg, buffers)
        misuse_build_for_argument(unit, inst, (unsigned)*arg,
                                  ir_compare_int(ir, LLVMIntEQ, number, *arg + OBJECT_FIRST_ARG),
                                  kind);
}

void pass_instrument_buffers(struct unit *unit)
{
    const struct variant_misuses *wanted = &unit->variant.misuses;
    OWNED int_list buffers = {0};
    for (unsigned i = 0; i < MIN(unit->info->arg_count, VARIANT_MAX_ARGS); i++)
        if (unit->info->args[i].arg_class != ARG_IMAGE &&
            (variant_has_arg(wanted->write_only, i) || variant_has_arg(wanted->aliased, i)))
            ARRAY_PUSH(&buffers, (int)i);
    if (!buffers.count && !(unit->is_portable && unit_looks_for(unit, KIND_WRITE_ONLY_READ)))
        return;
    struct access access;
    FOR_EACH_INST(inst, unit->fn)
        if (access_read(inst, &access))
            instrument(unit, inst, &access, &buffers);
}
