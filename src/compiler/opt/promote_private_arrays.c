/* Turns a private object into SSA values once each access to it is at a constant offset and in
 * bounds, as happens when loops are unrolled. Needs: checks. Keeps: the control-flow graph.
 *
 * The object is cut into equal cells, each a variable of its own. SROA
 * would do that too, but may give up on a piece when accesses of unlike types overlap. */
#include "compiler/edit/define_undef.h"
#include "compiler/edit/ssa.h"
#include "compiler/ir/ops.h"
#include "compiler/opt/passes.h"

struct cells {
    uint64_t cell_bytes;
    LLVMTypeRef type;
    struct map variables; /* by index + 1 */
};

/* Programs for GPUs make an index volatile to keep it in a register, and nothing else can see the
 * variable. Volatile still counts for reals, whose rounding it fixes, and for the counters and
 * constants of loops that are meant to take time. */
static bool is_index_set_once(const struct object *object)
{
    unsigned stores = 0;
    FOR_EACH_USE(use, object->handle) {
        struct access access;
        if (!access_read(LLVMGetUser(use), &access) || !ir_int_bits(access.type) ||
            (access.value && (LLVMIsAConstant(access.value) || ++stores > 1)))
            return false;
    }
    return stores == 1;
}

static bool is_promotable(const struct unit *unit, const struct object *object)
{
    unsigned barred = is_index_set_once(object) ? 0 : ACCESS_VOLATILE;
    FOR_EACH_USE(use, object->handle) {
        struct access access;
        if (!access_read(LLVMGetUser(use), &access) || access.op == OP_ATOMIC ||
            (access.flags & barred) || !access_is_constant_within(unit, &access, object))
            return false;
        LLVMTypeRef component = ir_component_type(access.type, 0);
        if (LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->ir.module), component) % 8)
            return false;
    }
    return LLVMGetFirstUse(object->handle);
}

/* An array of doubles that was cleared or copied as integers must not be cut into halves. */
static struct cells choose_words(const struct unit *unit, const struct object *object)
{
    FOR_EACH_USE(use, object->handle) {
        struct access access;
        access_read(LLVMGetUser(use), &access);
        if (!access.value &&
            (ir_store_bytes(&unit->ir, ir_component_type(access.type, 0)) != sizeof(uint64_t) ||
             LLVMConstIntGetZExtValue(access.offset) % sizeof(uint64_t)))
            return (struct cells){sizeof(uint32_t), unit->ir.i32, {0}};
    }
    return (struct cells){sizeof(uint64_t), unit->ir.i64, {0}};
}

/* A cell has the type of all accesses, or else of all their components, or else is a word. */
static struct cells choose_cells(const struct unit *unit, const struct object *object,
                                 bool by_component)
{
    struct cells cells = {.cell_bytes = 1};
    FOR_EACH_USE(use, object->handle) {
        struct access access;
        access_read(LLVMGetUser(use), &access);
        LLVMTypeRef type = by_component ? ir_component_type(access.type, 0) : access.type;
        cells.cell_bytes = ir_store_bytes(&unit->ir, type);
        if ((cells.type && cells.type != type) ||
            LLVMConstIntGetZExtValue(access.offset) % cells.cell_bytes)
            return by_component ? choose_words(unit, object) : choose_cells(unit, object, true);
        cells.type = type;
    }
    return cells;
}

static LLVMValueRef cell_at(struct ir *ir, struct cells *cells, uint64_t offset)
{
    const void *key = (void *)(uintptr_t)(offset / cells->cell_bytes + 1);
    if (!map_get(&cells->variables, key))
        map_put(&cells->variables, key, ir_variable(ir, cells->type));
    return map_get(&cells->variables, key);
}

/* The bits of `value` from bit `from` on, moved to bit `to` of a `type`. Those above are not
 * cleared. */
static LLVMValueRef move_bits(struct ir *ir, LLVMValueRef value, uint64_t from, uint64_t to,
                              LLVMTypeRef type)
{
    return ir_binary_int(ir, LLVMShl,
                         ir_resize(ir, ir_binary_int(ir, LLVMLShr, value, (int64_t)from), type),
                         (int64_t)to);
}

/* Stores the scalar `value` or, if that is NULL, loads and returns a `type`. */
static LLVMValueRef access_scalar(struct ir *ir, struct cells *cells, uint64_t offset,
                                  LLVMTypeRef type, LLVMValueRef value)
{
    if (type == cells->type && offset % cells->cell_bytes == 0)
        return value ? LLVMBuildStore(ir->builder, value, cell_at(ir, cells, offset))
                     : ir_get(ir, cell_at(ir, cells, offset));
    uint64_t bytes = ir_store_bytes(ir, type);
    LLVMTypeRef integer = LLVMIntTypeInContext(ir->context, 8 * (unsigned)bytes);
    LLVMValueRef bits =
        value ? LLVMBuildBitCast(ir->builder, value, integer, "") : LLVMConstNull(integer);
    for (uint64_t done = 0, taken; done < bytes; done += taken) {
        uint64_t within = (offset + done) % cells->cell_bytes;
        taken = MIN(bytes - done, cells->cell_bytes - within);
        int64_t field = (int64_t)(UINT64_MAX >> (64 - 8 * taken) << 8 * within);
        LLVMValueRef cell = cell_at(ir, cells, offset + done), old = ir_get(ir, cell);
        if (value) {
            LLVMValueRef piece = ir_binary_int(
                ir, LLVMAnd, move_bits(ir, bits, 8 * done, 8 * within, cells->type), field);
            ir_set(ir, cell, ir_binary(ir, LLVMOr, ir_binary_int(ir, LLVMAnd, old, ~field), piece));
        } else {
            bits = ir_binary(ir, LLVMOr, bits,
                             move_bits(ir, ir_binary_int(ir, LLVMAnd, old, field), 8 * within,
                                       8 * done, integer));
        }
    }
    return LLVMBuildBitCast(ir->builder, bits, type, "");
}

static LLVMValueRef access_cells(struct ir *ir, struct cells *cells, uint64_t offset,
                                 LLVMTypeRef type, LLVMValueRef value)
{
    if (type == cells->type || !ir_is_vector(type))
        return access_scalar(ir, cells, offset, type, value);
    LLVMTypeRef component = LLVMGetElementType(type);
    LLVMValueRef whole = LLVMConstNull(type);
    if (value && component != cells->type) /* padding is poison, and must not spoil its cell */
        value = LLVMBuildFreeze(ir->builder, value, "");
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++, offset += ir_store_bytes(ir, component))
        if (value)
            access_scalar(ir, cells, offset, component, ir_component(ir, value, i));
        else
            whole =
                ir_with_component(ir, whole, i, access_scalar(ir, cells, offset, component, NULL));
    return whole;
}

static void promote(struct unit *unit, const struct object *object)
{
    struct ir *ir = &unit->ir;
    struct cells cells = choose_cells(unit, object, false);
    while (LLVMGetFirstUse(object->handle)) {
        LLVMValueRef inst = LLVMGetUser(LLVMGetFirstUse(object->handle));
        struct access access;
        access_read(inst, &access);
        ir_before(ir, inst);
        ir_replace(inst, access_cells(ir, &cells, LLVMConstIntGetZExtValue(access.offset),
                                      access.type, access.value));
    }
    map_free(&cells.variables);
}

void pass_promote_private_arrays(struct unit *unit)
{
    if (unit->variables.count) /* a debugger looks for them in memory */
        return;
    unsigned before = unit->progress;
    ARRAY_FOR_EACH(object, &unit->objects)
        if (object->home == HOME_PRIVATE && is_promotable(unit, object)) {
            promote(unit, object);
            unit->progress++;
        }
    if (unit->progress == before)
        return;
    ssa_promote_if_large(&unit->ir, unit->fn);
    ir_run(&unit->ir, unit->fn, "mem2reg");
    pass_define_undef(unit);
}
