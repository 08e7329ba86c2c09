/* Tells a kernel that computes with an argument's fields, as the types that it declares, from one
 * that only moves them or works on their bits. The second sort may rightly be given anything.
 *
 * It follows the parameter to its accesses, through calls and private copies, and each value that
 * is read to the first instructions that do more than move it. What it loses sight of counts as no
 * use, and the host then has nothing to object to. */
#include <string.h>

#include "base/map.h"
#include "compiler/front/layouts.h"
#include "compiler/ir/address.h"

enum {
    MAX_VISITS = 8192, /* of values, for one parameter: it bounds the time for a huge kernel */
    MAX_DEPTH = 64,    /* of a chain of moves */
    MAX_ORIGIN_DEPTH = 4,
    MAX_STAGED_ACCESSES = 64,
    SMALL_NUMBER = 1 << 16, /* below the bits of any float that is not denormal */
};

struct trace {
    const struct ir *ir;
    struct layout *layout;
    bool is_by_value;
    struct map seen;
    unsigned depth;
};

struct layout_field field_of_type(const struct ir *ir, LLVMTypeRef type)
{
    uint32_t lanes = ir_is_vector(type) ? LLVMGetVectorSize(type) : 1;
    LLVMTypeRef scalar = ir_is_vector(type) ? LLVMGetElementType(type) : type;
    LLVMTypeKind kind = LLVMGetTypeKind(scalar);
    unsigned bits = ir_int_bits(scalar);
    bool is_real =
        kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    if (!is_real && bits != 16 && bits != 32 && bits != 64)
        return (struct layout_field){
            .count = (uint32_t)ir_store_bytes(ir, type), .scalar_bytes = 1, .lanes = 1};
    return (struct layout_field){.count = lanes,
                                 .scalar_bytes = (uint8_t)ir_store_bytes(ir, scalar),
                                 .lanes = (uint8_t)lanes,
                                 .sort = is_real ? FIELD_REAL : FIELD_SIGNED};
}

/* ---- Values ---- */

/* The name of a built-in function as the source has it, with its mangled parameters; or NULL. */
static const char *built_in_name(LLVMValueRef call)
{
    const char *name = ir_callee_name(call);
    if (text_has_prefix(name, "llvm."))
        return name;
    return text_has_prefix(name, "_Z") ? name + 2 + strspn(name + 2, "0123456789") : NULL;
}

static bool has_any_prefix(const char *name, const char *const *prefixes)
{
    while (*prefixes && !text_has_prefix(name, *prefixes))
        prefixes++;
    return *prefixes;
}

#define IS_ANY(name, ...) has_any_prefix(name, (const char *const[]){__VA_ARGS__, NULL})

static bool is_real(const struct trace *trace, LLVMValueRef value)
{
    return field_of_type(trace->ir, LLVMTypeOf(value)).sort == FIELD_REAL;
}

/* What `inst` shows of `value`, which is one of its operands or itself: `as_number`, USE_BITS or
 * nothing. */
static unsigned classify(const struct trace *trace, LLVMValueRef inst, LLVMValueRef value,
                         unsigned as_number)
{
    const char *name = LLVMIsACallInst(inst) ? built_in_name(inst) : NULL;
    if (name && IS_ANY(name, "rotate", "popcount", "clz", "ctz", "upsample", "bit", "mul_hi"))
        return USE_BITS;
    if (name && IS_ANY(name, "vload", "vstore", "select", "shuffle", "sub_group", "work_group"))
        return 0;
    if (name)
        return is_real(trace, value) || IS_ANY(name, "convert_", "get_", "mul24", "mad24")
                   ? as_number
                   : 0;
    LLVMOpcode opcode = ir_opcode(inst);
    if (opcode >= LLVMShl && opcode <= LLVMAShr && LLVMGetOperand(inst, 1) == value)
        return as_number;
    if (opcode == LLVMBitCast || (opcode >= LLVMShl && opcode <= LLVMXor))
        return USE_BITS;
    bool is_arithmetic = (opcode >= LLVMAdd && opcode <= LLVMFRem) || opcode == LLVMFNeg ||
                         opcode == LLVMFCmp || opcode == LLVMGetElementPtr;
    return is_arithmetic || (opcode >= LLVMFPToUI && opcode <= LLVMFPExt) ? as_number : 0;
}

static bool is_move(LLVMValueRef inst)
{
    LLVMOpcode opcode = ir_opcode(inst);
    return opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMFreeze ||
           opcode == LLVMExtractElement || opcode == LLVMInsertElement ||
           opcode == LLVMShuffleVector || opcode == LLVMSExt || opcode == LLVMZExt ||
           opcode == LLVMTrunc;
}

static bool enter(struct trace *trace, LLVMValueRef value)
{
    bool is_entered =
        trace->depth < MAX_DEPTH && trace->seen.count < MAX_VISITS && map_add(&trace->seen, value);
    trace->depth += is_entered;
    return is_entered;
}

/* The parameter of one of the program's functions that a use passes its value to, or NULL. */
static LLVMValueRef receiver_of(LLVMUseRef use)
{
    LLVMValueRef call = LLVMGetUser(use);
    LLVMValueRef callee = LLVMIsACallInst(call) ? LLVMGetCalledValue(call) : NULL;
    if (!callee || !LLVMIsAFunction(callee) || built_in_name(call))
        return NULL;
    for (unsigned i = 0; i < MIN(LLVMCountParams(callee), ir_operand_count(call)); i++)
        if (LLVMGetOperandUse(call, i) == use)
            return LLVMGetParam(callee, i);
    return NULL;
}

static void list_accesses(LLVMValueRef pointer, LLVMOpcode opcode, value_list *accesses)
{
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (accesses->count == MAX_STAGED_ACCESSES)
            return;
        if (ir_opcode(user) == LLVMGetElementPtr)
            list_accesses(user, opcode, accesses);
        else if (ir_opcode(user) == opcode)
            ARRAY_PUSH(accesses, user);
    }
}

/* Kernels pass their data through tiles. This gives the loads or the stores of the local or private
 * array that `pointer` is in, or none for other memory. The caller frees the list. */
static value_list list_staged(LLVMValueRef pointer, LLVMOpcode opcode)
{
    value_list accesses = {0};
    while (ir_opcode(pointer) == LLVMGetElementPtr)
        pointer = LLVMGetOperand(pointer, 0);
    if (ir_space(pointer) == SPACE_LOCAL || LLVMIsAAllocaInst(pointer))
        list_accesses(pointer, opcode, &accesses);
    return accesses;
}

/* The bits of reals are sorted as integers, so not every comparison shows a number. */
static unsigned classify_comparison(const struct trace *trace, LLVMValueRef inst)
{
    int64_t constant;
    if (trace->is_by_value && LLVMGetICmpPredicate(inst) > LLVMIntNE)
        return USE_OPERAND | USE_BOUND;
    return ir_is_constant_int(LLVMGetOperand(inst, 1), &constant) && constant > 0 &&
                   constant < SMALL_NUMBER
               ? USE_OPERAND
               : 0;
}

static unsigned follow_value(struct trace *trace, LLVMValueRef value)
{
    if (!enter(trace, value))
        return 0;
    unsigned uses = 0;
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use), receiver = receiver_of(use);
        if (receiver || is_move(user)) {
            uses |= follow_value(trace, receiver ? receiver : user);
        } else if (LLVMIsAStoreInst(user)) {
            OWNED value_list loads = list_staged(LLVMGetOperand(user, 1), LLVMLoad);
            ARRAY_FOR_EACH(load, &loads)
                uses |= LLVMTypeOf(*load) == LLVMTypeOf(value) ? follow_value(trace, *load) : 0;
        } else {
            uses |= LLVMIsAICmpInst(user) ? classify_comparison(trace, user)
                                          : classify(trace, user, value, USE_OPERAND);
        }
    }
    trace->depth--;
    return uses;
}

static unsigned find_origin(const struct trace *trace, LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAConstantFP(value))
        return LLVMIsNull(value) ? 0 : USE_RESULT;
    if (LLVMIsACallInst(value) && !built_in_name(value))
        return is_real(trace, value) ? USE_RESULT : 0;
    unsigned uses = 0, first = LLVMIsASelectInst(value) ? 1 : 0;
    if (LLVMIsALoadInst(value) && depth) {
        OWNED value_list stores = list_staged(LLVMGetOperand(value, 0), LLVMStore);
        ARRAY_FOR_EACH(store, &stores)
            if (LLVMTypeOf(LLVMGetOperand(*store, 0)) == LLVMTypeOf(value))
                uses |= find_origin(trace, LLVMGetOperand(*store, 0), 0);
    }
    if (!is_move(value))
        return uses | classify(trace, value, value, USE_RESULT);
    for (unsigned i = first; depth && i < MIN(ir_operand_count(value), first + 2); i++)
        uses |= find_origin(trace, LLVMGetOperand(value, i), depth - 1);
    return uses;
}

/* ---- Pointers ---- */

/* Gives `uses` to the field at `offset`, which is accessed as `type`. */
static void note_access(struct trace *trace, uint64_t offset, LLVMTypeRef type, unsigned uses)
{
    struct layout *layout = trace->layout;
    struct layout_field as = field_of_type(trace->ir, type);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        struct layout_field *field = &layout->fields[i];
        bool is_alike = field->sort == as.sort && field->scalar_bytes == as.scalar_bytes;
        if (!layout->is_struct ||
            (field->offset < offset + field_end(&as) && offset < field_end(field)))
            field->uses |= (uint8_t)(is_alike ? uses : USE_BITS);
    }
}

static void note_read(struct trace *trace, uint64_t offset, LLVMValueRef value)
{
    note_access(trace, offset, LLVMTypeOf(value), USE_READ | follow_value(trace, value));
}

static void note_write(struct trace *trace, uint64_t offset, LLVMValueRef value)
{
    note_access(trace, offset, LLVMTypeOf(value),
                USE_WRITTEN | find_origin(trace, value, MAX_ORIGIN_DEPTH));
}

static void follow_pointer(struct trace *trace, LLVMValueRef pointer, uint64_t offset);

/* An index into an array inside the element counts as 0. One that counts bytes may lead anywhere.
 */
static void follow_step(struct trace *trace, LLVMValueRef gep, uint64_t offset)
{
    struct layout *layout = trace->layout;
    OWNED struct gep_sum sum = gep_decompose(trace->ir, gep);
    int64_t size_bytes = layout->size_bytes;
    offset =
        (offset + (uint64_t)((int64_t)sum.constant % size_bytes + size_bytes)) % layout->size_bytes;
    const struct layout_field *field = layout_find(layout, offset);
    ARRAY_FOR_EACH(term, &sum.terms) {
        layout->is_indexed |= term->stride_bytes == layout->size_bytes;
        if (term->stride_bytes == 1 && !(field && field->sort == FIELD_OPAQUE))
            for (uint32_t i = 0; i < layout->field_count; i++)
                layout->fields[i].uses |= USE_BITS;
    }
    follow_pointer(trace, gep, offset);
}

static void follow_built_in(struct trace *trace, LLVMValueRef call, const char *name,
                            LLVMValueRef pointer, uint64_t offset)
{
    struct layout_field *first = trace->layout->fields;
    if (text_has_prefix(name, "llvm.memcpy")) {
        LLVMValueRef other = LLVMGetOperand(call, LLVMGetOperand(call, 0) == pointer);
        if (LLVMIsAAllocaInst(other))
            follow_pointer(trace, other, offset);
    } else if (IS_ANY(name, "vload_half", "vloada_half", "vstore_half", "vstorea_half")) {
        unsigned uses = name[1] == 'l' ? USE_READ | USE_OPERAND : USE_WRITTEN | USE_RESULT;
        bool is_half = first->sort == FIELD_REAL && first->scalar_bytes == 2;
        if (!trace->layout->is_struct)
            first->uses |= (uint8_t)(is_half ? uses : USE_BITS);
    } else if (text_has_prefix(name, "vload")) {
        note_read(trace, offset, call);
    } else if (text_has_prefix(name, "vstore")) {
        note_write(trace, offset, LLVMGetOperand(call, 0));
    } else if (text_has_prefix(name, "atom") && ir_int_bits(LLVMTypeOf(call))) {
        bool is_sum = strstr(name, "_add") || strstr(name, "_sub") || strstr(name, "_inc");
        note_access(trace, offset, LLVMTypeOf(call),
                    USE_READ | USE_WRITTEN | (is_sum ? USE_OPERAND | USE_RESULT : USE_BITS));
    }
}

static void follow_pointer(struct trace *trace, LLVMValueRef pointer, uint64_t offset)
{
    if (!enter(trace, pointer))
        return;
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use), receiver = receiver_of(use);
        if (receiver || ir_is_choice(user) || LLVMIsAAddrSpaceCastInst(user))
            follow_pointer(trace, receiver ? receiver : user, offset);
        else if (LLVMIsAGetElementPtrInst(user))
            follow_step(trace, user, offset);
        else if (LLVMIsALoadInst(user))
            note_read(trace, offset, user);
        else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
            note_write(trace, offset, LLVMGetOperand(user, 0));
        else if (LLVMIsACallInst(user) && built_in_name(user))
            follow_built_in(trace, user, built_in_name(user), pointer, offset);
    }
    trace->depth--;
}

void field_uses_find(const struct ir *ir, LLVMValueRef param, bool is_by_value,
                     struct layout *layout)
{
    struct trace trace = {.ir = ir, .layout = layout, .is_by_value = is_by_value};
    if (ir_is_pointer(param))
        follow_pointer(&trace, param, 0);
    else
        note_read(&trace, 0, param);
    /* What it has not seen may have taken the fields apart. */
    for (uint32_t i = 0; trace.seen.count >= MAX_VISITS && i < layout->field_count; i++)
        layout->fields[i].uses |= USE_BITS;
    map_free(&trace.seen);
}
