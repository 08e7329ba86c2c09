#include "compiler/ir/ops.h"

#include <assert.h>
#include <string.h>

#define PREFIX "belay."

/* Each operation has a calling convention of its own, by which one look at a call tells what it is.
 * LLVM gives numbers from here on no meaning. */
enum { FIRST_CONVENTION = 900 };

enum effect {
    EFFECT_NONE,   /* may be merged, moved and removed */
    EFFECT_READS,  /* its object. It may be merged with an earlier one, but never removed. */
    EFFECT_WRITES, /* its object */
    EFFECT_HIDDEN, /* on nothing that the kernel can see */
    EFFECT_ANY,
    EFFECT_MEETS, /* any, and it matters which work-items arrive together */
};

static const struct {
    const char *name;
    enum effect effect;
    int lanes_operand;
} ops[OP_COUNT] = {
    [OP_NONE] = {"", EFFECT_ANY, -1},
    [OP_LOAD] = {"load", EFFECT_READS, 4},
    [OP_VOLATILE_LOAD] = {"volatile_load", EFFECT_ANY, 4},
    [OP_STORE] = {"store", EFFECT_WRITES, 4},
    [OP_ATOMIC] = {"atomic", EFFECT_ANY, 4},
    [OP_ADDRESS] = {"address", EFFECT_NONE, 1},
    [OP_FIND] = {"find", EFFECT_NONE, -1},
    [OP_SPACE] = {"space", EFFECT_NONE, -1},
    [OP_IMAGE_INFO] = {"image_info", EFFECT_NONE, -1},
    [OP_IMAGE_FAULT] = {"image_fault", EFFECT_HIDDEN, 2},
    [OP_PRINT] = {"print", EFFECT_ANY, 1},
    [OP_ARG] = {"arg", EFFECT_NONE, -1},
    [OP_QUERY] = {"query", EFFECT_NONE, -1},
    [OP_OPAQUE] = {"opaque", EFFECT_NONE, -1},
    [OP_DIVIDE] = {"divide", EFFECT_NONE, -1},
    [OP_CALL] = {"call", EFFECT_NONE, -1},
    [OP_BARRIER] = {"barrier", EFFECT_MEETS, -1},
    [OP_LANE_BARRIER] = {"lane_barrier", EFFECT_MEETS, -1},
    [OP_BALLOT] = {"ballot", EFFECT_MEETS, -1},
    [OP_SHUFFLE] = {"shuffle", EFFECT_MEETS, -1},
    [OP_POLL] = {"poll", EFFECT_HIDDEN, 1},
    [OP_SPIN] = {"spin", EFFECT_HIDDEN, 1},
    [OP_FACT] = {"fact", EFFECT_HIDDEN, -1},
    [OP_FEW] = {"few", EFFECT_MEETS, -1},
    [OP_ALONE] = {"alone", EFFECT_HIDDEN, -1},
    [OP_ENCODE] = {"encode", EFFECT_NONE, -1},
    [OP_DECODE_NUMBER] = {"decode_number", EFFECT_NONE, -1},
    [OP_DECODE_OFFSET] = {"decode_offset", EFFECT_NONE, -1},
    [OP_DECODE_SET_OFFSET] = {"decode_set_offset", EFFECT_NONE, -1},
    [OP_NUMBERED] = {"numbered", EFFECT_NONE, -1},
    [OP_MARK] = {"mark", EFFECT_HIDDEN, -1},
    [OP_MISUSE] = {"misuse", EFFECT_HIDDEN, 1},
    [OP_UNSET] = {"unset", EFFECT_NONE, -1},
    [OP_ENTER] = {"enter", EFFECT_HIDDEN, -1},
    [OP_LEAVE] = {"leave", EFFECT_HIDDEN, -1},
    [OP_PIXEL] = {"pixel", EFFECT_NONE, -1},
    [OP_SUSPECT] = {"suspect", EFFECT_HIDDEN, 1},
    [OP_WATCH] = {"watch", EFFECT_HIDDEN, 3},
    [OP_SYNC] = {"sync", EFFECT_HIDDEN, 0},
    [OP_MADE] = {"made", EFFECT_NONE, -1},
    [OP_PAINT] = {"paint", EFFECT_HIDDEN, -1},
    [OP_NOTICE] = {"notice", EFFECT_HIDDEN, NOTICE_LANES},
    [OP_CARRIED] = {"carried", EFFECT_NONE, -1},
    [OP_CARRY] = {"carry", EFFECT_HIDDEN, -1},
    [OP_CONTINUE] = {"continue", EFFECT_HIDDEN, -1},
    [OP_BASE] = {"base", EFFECT_NONE, -1},
    [OP_FIELD] = {"field", EFFECT_NONE, -1},
    [OP_SETTING] = {"setting", EFFECT_NONE, -1},
    [OP_FRAME] = {"frame", EFFECT_NONE, -1},
    [OP_TRANSFER] = {"transfer", EFFECT_ANY, 2},
    [OP_PARAMETER] = {"parameter", EFFECT_NONE, -1},
    [OP_RESULT] = {"result", EFFECT_HIDDEN, -1},
};

const char *primitive_name(LLVMValueRef value)
{
    static const char prefix[] = "__belay_";
    const char *name = ir_callee_name(value);
    return strncmp(name, prefix, sizeof prefix - 1) ? "" : name + sizeof prefix - 1;
}

enum op op_of(LLVMValueRef value)
{
    unsigned convention = LLVMIsACallInst(value) ? LLVMGetInstructionCallConv(value) : 0;
    return convention - FIRST_CONVENTION < OP_COUNT ? convention - FIRST_CONVENTION : OP_NONE;
}

unsigned op_convention(enum op op)
{
    return FIRST_CONVENTION + op;
}

bool op_is_access(enum op op)
{
    return op >= OP_LOAD && op <= OP_ATOMIC;
}

bool op_is_pure(enum op op)
{
    return ops[op].effect == EFFECT_NONE;
}

int op_lanes_operand(enum op op)
{
    return ops[op].lanes_operand;
}

void op_set_lanes(LLVMValueRef inst, LLVMValueRef lanes)
{
    int operand = op_lanes_operand(op_of(inst));
    if (operand >= 0)
        LLVMSetOperand(inst, (unsigned)operand, lanes);
}

static void describe_effect(struct ir *ir, LLVMValueRef fn, enum effect effect)
{
    /* LLVM packs "memory" as a read and a write bit for each of: arguments, inaccessible, others.
     */
    static const uint64_t memory[] = {
        [EFFECT_NONE] = 0, [EFFECT_READS] = 1, [EFFECT_WRITES] = 3, [EFFECT_HIDDEN] = 3 << 2};
    ir_add_attribute(ir, fn, "nounwind", 0);
    if (effect < EFFECT_ANY)
        ir_add_attribute(ir, fn, "memory", memory[effect]);
    if (effect == EFFECT_NONE) {
        ir_add_attribute(ir, fn, "willreturn", 0);
        ir_add_attribute(ir, fn, "speculatable", 0);
    } else {
        ir_add_attribute(ir, fn, "nomerge", 0); /* or a site could become a phi */
    }
    if (effect == EFFECT_MEETS)
        ir_add_attribute(ir, fn, "convergent", 0);
}

static void append_type(struct text *name, LLVMTypeRef type)
{
    char *printed = LLVMPrintTypeToString(type);
    text_puts(name, ".");
    for (const char *c = printed; *c; c++)
        if (!strchr("<> ", *c))
            text_append(name, c, 1);
    LLVMDisposeMessage(printed);
}

static LLVMValueRef call_overload(struct unit *unit, enum op op, LLVMTypeRef overload,
                                  LLVMTypeRef type, LLVMValueRef *args, unsigned count)
{
    struct ir *ir = &unit->ir;
    OWNED struct text name = {0};
    text_printf(&name, PREFIX "%s", ops[op].name);
    append_type(&name, overload);
    LLVMValueRef fn = LLVMGetNamedFunction(ir->module, name.bytes);
    if (!fn) {
        fn = LLVMAddFunction(ir->module, name.bytes, type);
        LLVMSetFunctionCallConv(fn, op_convention(op));
        describe_effect(ir, fn, ops[op].effect);
        /* Or LLVM may copy it into the branches before it, whose lanes then go one after another.
         */
        if (unit->variant.is_lock_step && op_is_access(op) && op != OP_LOAD)
            ir_add_attribute(ir, fn, "convergent", 0);
    }
    LLVMValueRef call = ir_call(ir, fn, args, count);
    LLVMSetInstructionCallConv(call, op_convention(op));
    return call;
}

LLVMValueRef op_build(struct unit *unit, enum op op, LLVMTypeRef result, LLVMValueRef *args,
                      unsigned count)
{
    LLVMTypeRef types[8];
    assert(count <= COUNT(types));
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(args[i]);
    /* An operation is overloaded on its result or, without one, on its last operand. */
    return call_overload(unit, op, result == unit->ir.none ? types[count - 1] : result,
                         LLVMFunctionType(result, types, count, false), args, count);
}

LLVMValueRef op_build_variadic(struct unit *unit, enum op op, LLVMTypeRef result,
                               LLVMValueRef *args, unsigned count)
{
    return call_overload(unit, op, result, LLVMFunctionType(result, NULL, 0, true), args, count);
}

LLVMValueRef op_build_query(struct unit *unit, unsigned what, unsigned dim, LLVMTypeRef type)
{
    LLVMValueRef args[] = {ir_i32(&unit->ir, what), ir_i32(&unit->ir, dim)};
    return op_build(unit, OP_QUERY, type, args, COUNT(args));
}

uint64_t op_constant(LLVMValueRef call, unsigned operand)
{
    LLVMValueRef value = LLVMGetOperand(call, operand);
    assert(LLVMIsAConstantInt(value));
    return LLVMConstIntGetZExtValue(value);
}

void op_wrap_condition(struct unit *unit, enum op op, LLVMValueRef branch)
{
    LLVMValueRef condition = LLVMGetCondition(branch);
    ir_before(&unit->ir, branch);
    LLVMSetCondition(branch, op_build(unit, op, unit->ir.i1, &condition, 1));
}

void op_remove_opaque(LLVMValueRef fn, LLVMTypeRef type)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMTypeOf(inst) == type && op_of(inst) == OP_OPAQUE)
            ir_replace(inst, LLVMGetOperand(inst, 0));
}

bool handle_is_only_accessed(LLVMValueRef handle)
{
    FOR_EACH_USE(use, handle)
        if (!op_is_access(op_of(LLVMGetUser(use))))
            return false;
    return true;
}

LLVMValueRef op_decode(struct ir *ir, enum op op, LLVMValueRef word)
{
    enum { NUMBER_BITS = 64 - ENCODED_OFFSET_BITS };
    if (op == OP_DECODE_SET_OFFSET) {
        LLVMValueRef number = op_decode(ir, OP_DECODE_NUMBER, word);
        LLVMValueRef offset = op_decode(ir, OP_DECODE_OFFSET, word);
        return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, number, OBJECT_NONE),
                         ir_int(ir->i64, ABI_UNSET_OFFSET), offset);
    }
    if (op == OP_DECODE_OFFSET)
        return ir_binary_int(ir, LLVMAShr, ir_binary_int(ir, LLVMShl, word, NUMBER_BITS),
                             NUMBER_BITS);
    LLVMValueRef rounded =
        ir_binary_int(ir, LLVMAdd, word, INT64_C(1) << (ENCODED_OFFSET_BITS - 1));
    return ir_binary_int(ir, LLVMLShr, rounded, ENCODED_OFFSET_BITS);
}

LLVMValueRef op_restore_division(struct ir *ir, LLVMValueRef division)
{
    if (!ir_is_harmless_divisor(LLVMGetOperand(division, 1)))
        return NULL;
    ir_before(ir, division);
    return ir_binary(ir, (LLVMOpcode)op_constant(division, 2), LLVMGetOperand(division, 0),
                     LLVMGetOperand(division, 1));
}

static const struct {
    unsigned opcode; /* an LLVMOpcode, or 0 */
    const char *intrinsic;
} arithmetic[] = {
    [LLVMAtomicRMWBinOpAdd] = {LLVMAdd, NULL},   [LLVMAtomicRMWBinOpSub] = {LLVMSub, NULL},
    [LLVMAtomicRMWBinOpAnd] = {LLVMAnd, NULL},   [LLVMAtomicRMWBinOpOr] = {LLVMOr, NULL},
    [LLVMAtomicRMWBinOpXor] = {LLVMXor, NULL},   [LLVMAtomicRMWBinOpMax] = {0, "llvm.smax"},
    [LLVMAtomicRMWBinOpMin] = {0, "llvm.smin"},  [LLVMAtomicRMWBinOpUMax] = {0, "llvm.umax"},
    [LLVMAtomicRMWBinOpUMin] = {0, "llvm.umin"},
};

bool atomic_is_arithmetic(unsigned atomic)
{
    return atomic < COUNT(arithmetic) &&
           (arithmetic[atomic].opcode || arithmetic[atomic].intrinsic);
}

LLVMValueRef atomic_apply(struct ir *ir, unsigned atomic, LLVMValueRef old, LLVMValueRef operand)
{
    if (!atomic_is_arithmetic(atomic))
        return NULL;
    if (arithmetic[atomic].opcode)
        return ir_binary(ir, arithmetic[atomic].opcode, old, operand);
    return ir_intrinsic(ir, arithmetic[atomic].intrinsic, (LLVMValueRef[]){old, operand}, 2);
}

/* The flags operand holds a byte each for the flags, the alignment's logarithm, the space and the
 * atomic operation. */
enum { SITE_OPERAND = 2, FLAGS_OPERAND = 3 };

bool access_read(LLVMValueRef inst, struct access *access)
{
    enum op op = op_of(inst);
    if (!op_is_access(op))
        return false;
    unsigned packed = (unsigned)op_constant(inst, FLAGS_OPERAND);
    LLVMValueRef value = op == OP_STORE || op == OP_ATOMIC ? LLVMGetOperand(inst, 5) : NULL;
    *access = (struct access){
        .op = op,
        .handle = LLVMGetOperand(inst, 0),
        .offset = LLVMGetOperand(inst, 1),
        .site = (unsigned)op_constant(inst, SITE_OPERAND),
        .lanes = LLVMGetOperand(inst, 4),
        .value = value,
        .expected = op == OP_ATOMIC ? LLVMGetOperand(inst, 6) : NULL,
        .type = LLVMTypeOf(value ? value : inst),
        .flags = packed & 255,
        .alignment = 1U << (packed >> 8 & 255),
        .space = packed >> 16 & 255,
        .atomic = packed >> 24,
    };
    return true;
}

bool access_only_reads(const struct access *access)
{
    if (access->op != OP_ATOMIC)
        return !access->value;
    if (access->atomic == ATOMIC_COMPARE_EXCHANGE)
        return access->expected == access->value;
    return LLVMIsNull(access->value) &&
           (access->atomic == LLVMAtomicRMWBinOpAdd || access->atomic == LLVMAtomicRMWBinOpOr);
}

LLVMValueRef access_build(struct unit *unit, const struct access *access)
{
    struct ir *ir = &unit->ir;
    unsigned packed = access->flags | ir_trailing_zeros(access->alignment) << 8 |
                      access->space << 16 | access->atomic << 24;
    LLVMValueRef args[] = {access->handle,
                           access->offset,
                           ir_i32(ir, access->site),
                           ir_i32(ir, packed),
                           access->lanes ? access->lanes : ir_i64(ir, 1),
                           access->value,
                           access->expected ? access->expected : LLVMConstNull(access->type)};
    unsigned count = 5U + (access->value != NULL) + (access->op == OP_ATOMIC);
    return op_build(unit, access->op, access->op == OP_STORE ? ir->none : access->type, args,
                    count);
}

struct access access_component(struct ir *ir, const struct access *whole, unsigned index)
{
    struct access part = *whole;
    part.type = LLVMGetElementType(whole->type);
    part.alignment = (unsigned)ir_store_bytes(ir, part.type);
    part.offset = ir_binary_int(ir, LLVMAdd, whole->offset, (int64_t)index * part.alignment);
    part.value = whole->value ? ir_component(ir, whole->value, index) : NULL;
    return part;
}

enum space access_space(const struct unit *unit, const struct access *access)
{
    const struct object *object = unit_object(unit, access->handle);
    return object ? object->space : access->space;
}

void access_add_flags(struct unit *unit, LLVMValueRef inst, unsigned flags)
{
    LLVMSetOperand(inst, FLAGS_OPERAND,
                   ir_i32(&unit->ir, op_constant(inst, FLAGS_OPERAND) | flags));
}

struct object *access_object(const struct unit *unit, const struct access *access)
{
    struct object *object = unit_object(unit, access->handle);
    uint64_t family = unit->sites.items[access->site].family;
    return object || !family ? object : &unit->objects.items[family];
}

/* Unrolling may have copied the access, and each copy has a handle of its own. */
void access_set_family(struct unit *unit, LLVMValueRef inst, unsigned object)
{
    struct abi_site site = unit->sites.items[op_constant(inst, SITE_OPERAND)];
    site.family = object;
    LLVMSetOperand(inst, SITE_OPERAND, ir_i32(&unit->ir, unit->sites.count));
    ARRAY_PUSH(&unit->sites, site);
}

bool access_is_constant_within(const struct unit *unit, const struct access *access,
                               const struct object *object)
{
    int64_t offset;
    uint64_t bytes = ir_store_bytes(&unit->ir, access->type);
    return ir_is_constant_int(access->offset, &offset) && bytes <= object->size_bytes &&
           (uint64_t)offset <= object->size_bytes - bytes && offset % access->alignment == 0;
}

bool access_is_looked_up(const struct unit *unit, const struct access *access)
{
    const struct object *object = unit_object(unit, access->handle);
    return object ? object == &unit->objects.items[OBJECT_NONE]
                  : unit->sites.items[access->site].is_looked_up;
}

bool access_may_be_private(const struct unit *unit, const struct access *access)
{
    const struct object *object = access_object(unit, access);
    if (object)
        return object->home == HOME_PRIVATE;
    return unit->has_loose_private &&
           (access->space == SPACE_PRIVATE || access->space == SPACE_GENERIC ||
            (access->space == SPACE_LOCAL && unit_has_private_locals(unit)));
}

unsigned access_add_site(struct unit *unit, const struct access *access)
{
    struct abi_site site = unit->sites.items[access->site];
    /* A load may have borrowed its site, as that of an atomic's shadow does. The slow way goes by
     * the site's kind, and would store. */
    if (access->op == OP_LOAD || access->op == OP_VOLATILE_LOAD)
        site.kind = SITE_LOAD;
    site.component_count = ir_is_vector(access->type) ? LLVMGetVectorSize(access->type) : 1;
    site.component_bytes = ir_store_bytes(&unit->ir, access->type) / site.component_count;
    site.alignment = access->alignment;
    site.is_looked_up = access_is_looked_up(unit, access);
    site.is_checked = !(access->flags & ACCESS_UNCHECKED);
    ARRAY_PUSH(&unit->sites, site);
    return (unsigned)unit->sites.count - 1;
}
