#include "compiler/portable/vendor.h"

#include <string.h>

#include "compiler/ir/ops.h"

#define PREFIX "vendor."
#define WITHOUT_POINTERS ".plain"

/* The library's versions are used of those that move memory, since each access must be checked, and
 * of those that tell a work-item its place, since a slice must answer for the whole launch. */
static const char *const library_prefixes[] = {
    "vload",          "vstore",       "async_work_group_", "wait_group_events",
    "prefetch",       "get_fence",    "get_global_",       "get_local_",
    "get_num_groups", "get_group_id", "get_work_dim",
};

/* These give the same on every device, and loop bounds and indices are made with them. */
static bool is_integer_choice(const struct signature *signature)
{
    static const char *const names[] = {"min", "max", "clamp"}, *const types[] = {"int", "uint",
                                                                                  "long", "ulong"};
    bool has_name = false, has_type = false;
    for (size_t i = 0; i < COUNT(names); i++)
        has_name |= !strcmp(signature->name, names[i]);
    for (size_t i = 0; has_name && i < COUNT(types); i++)
        has_type |= signature->count && !strcmp(signature->parameters[0].type, types[i]);
    return has_type;
}

static bool is_vendors(const char *symbol)
{
    struct signature signature;
    if (!mangled_read(symbol, &signature))
        return !strcmp(symbol, "printf") ||
               (text_has_prefix(symbol, "_Z") && strstr(symbol, "sub_group_"));
    for (size_t i = 0; i < COUNT(library_prefixes); i++)
        if (text_has_prefix(signature.name, library_prefixes[i]))
            return false;
    return !is_integer_choice(&signature);
}

void vendor_set_aside(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION(fn, module)
        if (LLVMIsDeclaration(fn) && is_vendors(ir_name(fn)))
            ir_rename(fn, "__belay_" PREFIX "%s", ir_name(fn));
}

bool vendor_is_printf(LLVMValueRef inst)
{
    return !strcmp(primitive_name(inst), PREFIX "printf");
}

bool vendor_read_call(LLVMValueRef inst, struct signature *signature)
{
    const char *name = primitive_name(inst);
    if (!text_has_prefix(name, PREFIX))
        return false;
    name += strlen(PREFIX);
    OWNED char *symbol = text_format("%.*s", (int)strcspn(name, "."), name);
    return mangled_read(symbol, signature);
}

bool vendor_is_atomic(const struct signature *signature)
{
    return text_has_prefix(signature->name, "atom") && signature->parameters[0].is_pointer;
}

bool vendor_is_stand_in(LLVMValueRef access)
{
    struct signature signature;
    LLVMUseRef use = LLVMGetFirstUse(access);
    return use && vendor_read_call(LLVMGetUser(use), &signature) && vendor_is_atomic(&signature) &&
           LLVMGetOperand(LLVMGetUser(use), 0) == access;
}

static LLVMTypeRef pointee_type(struct ir *ir, const struct parameter *parameter)
{
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, 8 * parameter->component_bytes);
    if (!strcmp(parameter->type, "float"))
        type = LLVMFloatTypeInContext(ir->context);
    else if (!strcmp(parameter->type, "double"))
        type = LLVMDoubleTypeInContext(ir->context);
    else if (!strcmp(parameter->type, "half"))
        type = LLVMHalfTypeInContext(ir->context);
    return parameter->width > 1 ? LLVMVectorType(type, parameter->width) : type;
}

static LLVMValueRef build_stand_in(struct ir *ir, const struct signature *signature,
                                   LLVMValueRef pointer)
{
    LLVMTypeRef type =
        LLVMIntTypeInContext(ir->context, 8 * signature->parameters[0].component_bytes);
    LLVMValueRef access =
        text_has_prefix(signature->name, "atomic_load")
            ? LLVMBuildLoad2(ir->builder, type, pointer, "")
            : LLVMBuildAtomicRMW(ir->builder, LLVMAtomicRMWBinOpXchg, pointer, LLVMConstNull(type),
                                 LLVMAtomicOrderingMonotonic, false);
    LLVMSetVolatile(access, true);
    return access;
}

/* The calls must not be merged: their tokens and stand-ins could become phis. */
static LLVMValueRef call_without_pointers(struct ir *ir, LLVMValueRef call, LLVMTypeRef result,
                                          LLVMValueRef *args, unsigned count)
{
    OWNED char *name = text_format("%s" WITHOUT_POINTERS, ir_callee_name(call));
    LLVMValueRef fn = LLVMGetNamedFunction(ir->module, name);
    if (!fn) {
        LLVMTypeRef types[MANGLED_MAX_PARAMETERS];
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(args[i]);
        fn = LLVMAddFunction(ir->module, name, LLVMFunctionType(result, types, count, false));
        ir_add_attribute(ir, fn, "nounwind", 0);
        ir_add_attribute(ir, fn, "nomerge", 0);
        ir_add_attribute(ir, fn, "convergent", 0);
    }
    return ir_call(ir, fn, args, count);
}

static void rewrite_call(struct ir *ir, LLVMValueRef call, const struct signature *signature)
{
    LLVMValueRef args[MANGLED_MAX_PARAMETERS], second = NULL;
    LLVMTypeRef result = LLVMTypeOf(call);
    ir_before(ir, call);
    for (unsigned i = signature->count; i-- > 0;) {
        const struct parameter *parameter = &signature->parameters[i];
        args[i] = LLVMGetOperand(call, i);
        if (i == 0 && vendor_is_atomic(signature)) {
            args[i] = build_stand_in(ir, signature, args[i]);
        } else if (parameter->is_pointer) {
            LLVMTypeRef type = pointee_type(ir, parameter);
            second = args[i];
            args[i] = vendor_is_atomic(signature) ? LLVMBuildLoad2(ir->builder, type, second, "")
                                                  : LLVMConstNull(type);
            result = LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){result, type}, 2, false);
        } else if (ir_is_pointer(args[i])) {
            args[i] = LLVMBuildPtrToInt(ir->builder, args[i], ir->i64, "");
        }
    }
    LLVMValueRef answer = call_without_pointers(ir, call, result, args, signature->count);
    if (second)
        LLVMBuildStore(ir->builder, ir_component(ir, answer, 1), second);
    ir_replace(call, second ? ir_component(ir, answer, 0) : answer);
}

/* Whether it has pointers, and they are of the kinds that rewrite_call() knows. */
static bool wants_rewriting(LLVMValueRef call, const struct signature *signature)
{
    unsigned pointers = 0, results = 0;
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        pointers += ir_is_pointer(LLVMGetOperand(call, i));
    for (unsigned i = vendor_is_atomic(signature); i < signature->count; i++)
        results += signature->parameters[i].is_pointer;
    bool has_result = LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMVoidTypeKind;
    return pointers && ir_operand_count(call) == signature->count && results <= has_result &&
           !strstr(signature->name, "block_");
}

static LLVMValueRef token(struct ir *ir, size_t index, LLVMTypeRef type)
{
    return LLVMConstIntToPtr(ir_i64(ir, VENDOR_TOKEN + index), type);
}

static void replace_strings(struct ir *ir, LLVMValueRef call, value_list *strings)
{
    for (unsigned i = 0; i < ir_operand_count(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        LLVMValueRef text = LLVMIsAGlobalVariable(operand) ? LLVMGetInitializer(operand) : NULL;
        if (text && LLVMIsGlobalConstant(operand) &&
            (LLVMIsNull(text) || (LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text)))) {
            LLVMSetOperand(call, i, token(ir, strings->count, LLVMTypeOf(operand)));
            ARRAY_PUSH(strings, operand);
        }
    }
}

void pass_remove_vendor_pointers(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    for (unsigned i = 0; i < unit->info->arg_count; i++) {
        enum arg_class arg_class = unit->info->args[i].arg_class;
        LLVMValueRef param = LLVMGetParam(unit->fn, i);
        if ((arg_class == ARG_IMAGE || arg_class == ARG_SAMPLER) && ir_is_pointer(param))
            LLVMReplaceAllUsesWith(param, token(ir, i, LLVMTypeOf(param)));
    }
    FOR_EACH_INST(inst, unit->fn) {
        struct signature signature;
        if (vendor_is_printf(inst)) {
            ir_add_attribute(ir, LLVMGetCalledValue(inst), "nomerge", 0);
            replace_strings(ir, inst, &unit->printed_strings);
        } else if (vendor_read_call(inst, &signature) && wants_rewriting(inst, &signature)) {
            rewrite_call(ir, inst, &signature);
        }
    }
}
