/* Makes an object of each argument and variable, and an operation of each scalar argument and each
 * of the library's primitives that takes no pointer. What the variant promises becomes constants.
 * Needs: a flattened kernel, its private memory split. Keeps: the control-flow graph. */
#include <string.h>

#include "base/alloc.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/passes.h"

static uint64_t reserve_value(struct unit *unit, uint64_t size_bytes)
{
    uint64_t alignment = UINT64_C(1) << ir_trailing_zeros(size_bytes | ABI_OBJECT_ALIGNMENT);
    uint64_t offset = ROUND_UP(unit->values_bytes, alignment);
    unit->values_bytes = offset + size_bytes;
    return offset;
}

static LLVMValueRef read_value(struct unit *unit, const struct object *object, LLVMTypeRef type)
{
    LLVMValueRef offset = ir_i32(&unit->ir, object->offset);
    return op_build(unit, OP_ARG, type, &offset, 1);
}

static void bind_value(struct unit *unit, LLVMValueRef param, const struct arg_info *arg,
                       uint32_t fact)
{
    struct ir *ir = &unit->ir;
    bool is_sampler = arg->arg_class == ARG_SAMPLER;
    struct object object = {.name = arg->name,
                            .home = HOME_VALUES,
                            .space = SPACE_PRIVATE,
                            .size_bytes = is_sampler ? sizeof(uint32_t) : arg->size_bytes};
    object.offset = reserve_value(unit, object.size_bytes);
    unsigned number = unit_add_object(unit, object, false);
    LLVMTypeRef type = LLVMTypeOf(param);
    if (param_by_value_type(param)) {
        unit_bind_object(unit, param, number);
    } else if (is_sampler && ir_is_pointer(param)) {
        LLVMValueRef bits = fact ? ir_i32(ir, fact) : read_value(unit, &object, ir->i32);
        LLVMReplaceAllUsesWith(
            param, LLVMBuildIntToPtr(ir->builder, ir_resize(ir, bits, ir->i64), type, ""));
    } else {
        LLVMValueRef value = read_value(unit, &object, type);
        if (fact == FACT_WHOLE_ROW && type == ir->i32)
            value = ir_binary_int(ir, LLVMAnd, value, -(int64_t)variant_widest(unit->variant.simd));
        LLVMReplaceAllUsesWith(param, value);
    }
}

static void bind_argument(struct unit *unit, unsigned index)
{
    const struct arg_info *arg = &unit->info->args[index];
    LLVMValueRef param = LLVMGetParam(unit->fn, index);
    uint32_t fact = index < VARIANT_MAX_ARGS ? unit->variant.arg_facts[index] : 0;
    if (arg->arg_class == ARG_VALUE || arg->arg_class == ARG_SAMPLER) {
        bind_value(unit, param, arg, fact);
        return;
    }
    struct object object = {.name = arg->name, .home = HOME_CALLER, .space = ir_space(param)};
    if (arg->arg_class == ARG_LOCAL)
        object.alignment = MAX(param_target_alignment(param), (unsigned)ABI_OBJECT_ALIGNMENT);
    if (arg->arg_class == ARG_LOCAL && fact) {
        object.home = HOME_ARENA;
        object.size_bytes = fact;
    }
    object.is_streamed = arg->arg_class == ARG_GLOBAL && fact == FACT_STREAMED;
    object.is_swept = arg->arg_class == ARG_GLOBAL && fact == FACT_SWEPT;
    bool may_alias = object.space != SPACE_LOCAL && !unit_has(unit, VARIANT_DISJOINT);
    unit_bind_object(unit, param, unit_add_object(unit, object, may_alias));
}

/* Clang calls a variable in a function "function.name" or "__const.function.name", and LLVM appends
 * suffixes such as ".i" and ".2" to the names of variables that it copies. */
static char *source_name(LLVMValueRef variable)
{
    const char *name = ir_name(variable);
    if (!strncmp(name, ".str", 4))
        return alloc_string("a string literal");
    if (LLVMIsAGlobalVariable(variable)) {
        name += strncmp(name, "__const.", 8) ? 0 : 8;
        const char *dot = strchr(name, '.');
        if (dot && !strchr("0123456789", dot[1]))
            name = dot + 1;
    }
    return alloc_copy(name, strcspn(name, "."));
}

static void bind_variable(struct unit *unit, LLVMValueRef variable, enum object_home home)
{
    struct object object = {
        .name = source_name(variable),
        .home = home,
        .space = ir_space(variable),
        .size_bytes = variable_bytes(&unit->ir, variable),
        .alignment = LLVMGetAlignment(variable),
        .variable = home == HOME_CONSTANT || home == HOME_PROGRAM ? variable : NULL,
    };
    unit_bind_object(unit, variable, unit_add_object(unit, object, false));
    free(object.name);
}

static enum object_home home_of_global(const struct unit *unit, LLVMValueRef global)
{
    if (ir_space(global) == SPACE_LOCAL)
        return unit_has_private_locals(unit) ? HOME_PRIVATE : HOME_ARENA;
    return LLVMGetLinkage(global) == LLVMExternalLinkage ? HOME_PROGRAM : HOME_CONSTANT;
}

static bool is_constant_query(const struct unit *unit, unsigned what, unsigned dim, uint64_t *value)
{
    *value = 0;
    switch (what) {
    case QUERY_LOCAL_ID:
        return unit_extent(unit, dim) == 1;
    case QUERY_GLOBAL_SIZE:
        return unit_has(unit, VARIANT_GLOBAL_SIZES) &&
               (*value = unit->variant.local_size[dim]) != 0;
    case QUERY_GLOBAL_OFFSET:
        return unit_has(unit, VARIANT_NO_OFFSET);
    case QUERY_LOCAL_SIZE:
        return (*value = unit_local_size(unit, dim)) != 0;
    case QUERY_ENQUEUED_LOCAL_SIZE:
        return (*value = unit->variant.local_size[dim]) != 0;
    case QUERY_SUB_GROUP_WIDTH:
        *value = variant_sub_group_width(&unit->variant);
        return true;
    default:
        return false;
    }
}

/* Ids are 32-bit where they can be, so that `int i = get_global_id(0)` leaves no conversion behind.
 */
static LLVMValueRef build_query(struct unit *unit, unsigned what, unsigned dim)
{
    struct ir *ir = &unit->ir;
    uint64_t value;
    if (is_constant_query(unit, what, dim, &value))
        return ir_i64(ir, value);
    if (what == QUERY_LANE)
        return ir_binary_int(ir, LLVMAnd, build_query(unit, QUERY_LOCAL_ID, 0),
                             variant_sub_group_width(&unit->variant) - 1);
    bool is_size = what == QUERY_LOCAL_SIZE || what == QUERY_ENQUEUED_LOCAL_SIZE;
    bool is_local = is_size || what == QUERY_LOCAL_ID;
    if (!is_local && !unit_has(unit, VARIANT_NARROW_IDS))
        return op_build_query(unit, what, dim, ir->i64);
    uint64_t low = is_size || what == QUERY_GLOBAL_SIZE || what == QUERY_GROUP_COUNT;
    uint64_t extent = unit_max_extent(unit, is_size && unit_has_flat_groups(unit) ? 0 : dim);
    uint64_t high = is_local ? extent + is_size : VARIANT_NARROW_LIMIT + 1;
    LLVMValueRef query = op_build_query(unit, what, dim, ir->i32);
    LLVMAddCallSiteAttribute(
        query, LLVMAttributeReturnIndex,
        LLVMCreateConstantRangeAttribute(ir->context, ir_attribute_kind("range"), 32, &low, &high));
    return ir_resize(ir, query, ir->i64);
}

/* What a kernel that runs in other groups than it was launched in is told about the latter. */
static LLVMValueRef pretend(struct unit *unit, unsigned what, unsigned dim)
{
    struct ir *ir = &unit->ir;
    int64_t size = unit->variant.pretended_size[dim];
    if (size && (what == QUERY_LOCAL_SIZE || what == QUERY_ENQUEUED_LOCAL_SIZE))
        return ir_int(ir->i64, size);
    if (size && what == QUERY_GROUP_COUNT)
        return ir_binary_int(ir, LLVMUDiv, build_query(unit, QUERY_GLOBAL_SIZE, dim), size);
    if (!size || (what != QUERY_LOCAL_ID && what != QUERY_GROUP_ID))
        return build_query(unit, what, dim);
    LLVMValueRef id = build_query(unit, QUERY_GLOBAL_ID, dim);
    LLVMValueRef index = ir_binary(ir, LLVMSub, id, build_query(unit, QUERY_GLOBAL_OFFSET, dim));
    return ir_binary_int(ir, what == QUERY_LOCAL_ID ? LLVMURem : LLVMUDiv, index, size);
}

static LLVMValueRef narrow_query(struct unit *unit, unsigned what, unsigned dim)
{
    return ir_resize(&unit->ir, build_query(unit, what, dim), unit->ir.i32);
}

/* A local or a global id, in a group that runs as one row. */
static LLVMValueRef unflatten_id(struct unit *unit, unsigned what, unsigned dim)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef id = narrow_query(unit, QUERY_LOCAL_ID, 0);
    for (unsigned lower = 0; lower < dim; lower++)
        id = ir_binary(ir, LLVMUDiv, id, narrow_query(unit, QUERY_LOCAL_SIZE, lower));
    id = ir_resize(ir, ir_binary(ir, LLVMURem, id, narrow_query(unit, QUERY_LOCAL_SIZE, dim)),
                   ir->i64);
    if (what == QUERY_LOCAL_ID)
        return id;
    LLVMValueRef group = build_query(unit, QUERY_GROUP_ID, dim);
    LLVMValueRef start =
        ir_binary(ir, LLVMMul, group, build_query(unit, QUERY_ENQUEUED_LOCAL_SIZE, dim));
    start = ir_binary(ir, LLVMAdd, start, build_query(unit, QUERY_GLOBAL_OFFSET, dim));
    return ir_binary(ir, LLVMAdd, start, id);
}

/* Any row that has another after it is whole sub-groups. Keeping the two terms apart shows the
 * vectoriser that all lanes get the same answer. */
static LLVMValueRef build_sub_group_id(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    unsigned shift = ir_trailing_zeros(variant_sub_group_width(&unit->variant));
    LLVMValueRef plane = build_query(unit, QUERY_LOCAL_ID, 2);
    LLVMValueRef row = ir_binary(ir, LLVMMul, plane, build_query(unit, QUERY_LOCAL_SIZE, 1));
    row = ir_binary(ir, LLVMAdd, row, build_query(unit, QUERY_LOCAL_ID, 1));
    LLVMValueRef in_row =
        ir_binary_int(ir, LLVMLShr, build_query(unit, QUERY_LOCAL_SIZE, 0), shift);
    LLVMValueRef before = ir_binary(ir, LLVMMul, row, in_row);
    return ir_binary(ir, LLVMAdd, before,
                     ir_binary_int(ir, LLVMLShr, build_query(unit, QUERY_LOCAL_ID, 0), shift));
}

static LLVMValueRef answer_query(struct unit *unit, unsigned what, unsigned dim)
{
    if (what == QUERY_SUB_GROUP_ID)
        return build_sub_group_id(unit);
    if (unit_has_flat_groups(unit) && (what == QUERY_LOCAL_ID || what == QUERY_GLOBAL_ID))
        return unflatten_id(unit, what, dim);
    return pretend(unit, what, dim);
}

static LLVMValueRef build_primitive(struct unit *unit, LLVMValueRef call, const char *name)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef args[2] = {0};
    for (unsigned i = 0; i < MIN(ir_operand_count(call), COUNT(args)); i++)
        args[i] = LLVMGetOperand(call, i);
    if (!strcmp(name, "query") && LLVMIsAConstantInt(args[0]) && LLVMIsAConstantInt(args[1]))
        return answer_query(unit, (unsigned)op_constant(call, 0),
                            (unsigned)op_constant(call, 1) % 3);
    if (!strcmp(name, "barrier"))
        return op_build(
            unit, OP_BARRIER, ir->none,
            (LLVMValueRef[]){ir_i32(ir, unit_add_site(unit, call, SITE_BARRIER)), args[0]}, 2);
    if (!strcmp(name, "sub_group_barrier"))
        return op_build(unit, OP_LANE_BARRIER, ir->none, args, 1);
    if (!strcmp(name, "ballot"))
        return op_build(unit, OP_BALLOT, ir->i32,
                        (LLVMValueRef[]){ir_compare_int(ir, LLVMIntNE, args[0], 0)}, 1);
    if (!strcmp(name, "shuffle32") || !strcmp(name, "shuffle64"))
        return op_build(unit, OP_SHUFFLE, LLVMTypeOf(call), args, 2);
    return NULL;
}

static void bind_instructions(struct unit *unit)
{
    unsigned scratch = OBJECT_NONE;
    FOR_EACH_INST(inst, unit->fn) {
        const char *name = primitive_name(inst);
        if (LLVMIsAAllocaInst(inst)) {
            bind_variable(unit, inst, HOME_PRIVATE);
        } else if (!strcmp(name, "group_scratch")) {
            struct object object = {.name = "scratch",
                                    .home = HOME_ARENA,
                                    .space = SPACE_LOCAL,
                                    .size_bytes = GROUP_SCRATCH_BYTES,
                                    .is_trusted = true};
            scratch = scratch ? scratch : unit_add_object(unit, object, false);
            unit_bind_object(unit, inst, scratch);
        } else if (*name) {
            ir_before(&unit->ir, inst);
            LLVMValueRef op = build_primitive(unit, inst, name);
            if (op)
                ir_replace(inst, op);
        }
    }
}

void pass_bind_objects(struct unit *unit)
{
    unit_add_object(unit, (struct object){.name = "", .home = HOME_CALLER, .space = SPACE_GENERIC},
                    true);
    ir_before(&unit->ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->fn)));
    for (unsigned i = 0; i < unit->info->arg_count; i++)
        bind_argument(unit, i);
    FOR_EACH_GLOBAL(global, unit->ir.module)
        if (!LLVMIsDeclaration(global))
            bind_variable(unit, global, home_of_global(unit, global));
    bind_instructions(unit);
}
