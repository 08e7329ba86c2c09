/* Carries a pointer's origin through memory. An address does not tell which object a pointer came
 * from: the end of one sub-buffer is the start of the next, and `a - 1` may lie in anything. So
 * where the program cannot see the bits of a stored pointer, memory holds its object's number and
 * its offset instead, and a load chooses among the few objects that can be there. Other pointers
 * are stored as addresses, and pass_insert_checks() has them looked up.
 * Needs: bound objects, copies not yet expanded. Keeps: the control-flow graph. */
#include "base/alloc.h"
#include "compiler/analysis/points_to.h"
#include "compiler/checks/passes.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"

/* With more constants than this to choose from, as in a table of strings, the number itself becomes
 * the handle. */
enum { MAX_CHOSEN_CONSTANTS = 8 };

struct encoder {
    struct unit *unit;
    struct ir *ir;
    struct points_to analysis;
};

static LLVMValueRef value_of(const struct encoder *encoder, size_t referent)
{
    return encoder->analysis.contents.referents.items[referent].value;
}

static int64_t number_of(const struct encoder *encoder, LLVMValueRef variable)
{
    const struct object *object = unit_object(encoder->unit, variable);
    return object ? object - encoder->unit->objects.items : OBJECT_NONE;
}

/* The analysis sees to it that all objects which one access may reach agree on this. */
static bool is_encoded(struct encoder *encoder, LLVMValueRef address)
{
    const struct pointee *through = points_to_get(&encoder->analysis, address);
    size_t first = pointee_next(through, REFERENT_FIRST_OBJECT);
    return first != SIZE_MAX && !encoder->analysis.contents.referents.items[first].shows_addresses;
}

/* A constant pointer in a table is a variable or null, with steps and casts applied. */
static LLVMValueRef encode_constant(struct encoder *encoder, LLVMValueRef constant)
{
    struct ir *ir = encoder->ir;
    if (!ir_is_pointer(constant)) {
        if (!constant_names_variable(constant) ||
            (!LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant)))
            return constant;
        unsigned count = ir_operand_count(constant);
        OWNED LLVMValueRef *members = alloc_array(count, sizeof *members);
        for (unsigned i = 0; i < count; i++)
            members[i] = encode_constant(encoder, LLVMGetOperand(constant, i));
        LLVMTypeRef type = LLVMTypeOf(constant);
        constant = LLVMIsAConstantStruct(constant)
                       ? LLVMConstNamedStruct(type, members, count)
                       : LLVMConstArray2(LLVMGetElementType(type), members, count);
        return constant;
    }
    uint64_t word = 0, step;
    LLVMValueRef root = constant;
    for (; ir_opcode(root) == LLVMGetElementPtr || ir_opcode(root) == LLVMAddrSpaceCast;
         root = LLVMGetOperand(root, 0))
        if (ir_opcode(root) == LLVMGetElementPtr && gep_is_constant(ir, root, &step))
            word += step;
    word += (uint64_t)number_of(encoder, root) << ENCODED_OFFSET_BITS;
    return LLVMConstIntToPtr(ir_i64(ir, word), LLVMTypeOf(constant));
}

static LLVMValueRef made_like(LLVMValueRef access, LLVMValueRef original)
{
    LLVMSetAlignment(access, LLVMGetAlignment(original));
    LLVMSetVolatile(access, LLVMGetVolatile(original));
    LLVMSetOrdering(access, LLVMGetOrdering(original));
    return access;
}

static void encode_store(struct encoder *encoder, LLVMValueRef store)
{
    struct ir *ir = encoder->ir;
    ir_before(ir, store);
    LLVMValueRef args[] = {LLVMBuildPointerCast(ir->builder, LLVMGetOperand(store, 0), ir->ptr, ""),
                           ir_i64(ir, 0)};
    LLVMSetOperand(store, 0, op_build(encoder->unit, OP_ENCODE, ir->i64, args, COUNT(args)));
}

/* The start of the object with a number, if that lies among those of the constants in `options`;
 * for any other number null. NULL if they are few enough to be chosen one by one. */
static LLVMValueRef choose_constant(struct encoder *encoder, const struct pointee *options,
                                    LLVMValueRef number)
{
    struct ir *ir = encoder->ir;
    int64_t low = INT64_MAX, high = 0, count = 0;
    FOR_EACH_OBJECT(referent, options) {
        int64_t own = number_of(encoder, value_of(encoder, referent));
        if (encoder->unit->objects.items[own].home == HOME_CONSTANT) {
            low = MIN(low, own);
            high = MAX(high, own);
            count++;
        }
    }
    if (count <= MAX_CHOSEN_CONSTANTS)
        return NULL;
    for (int64_t own = low; own <= high; own++)
        encoder->unit->objects.items[own].is_named_by_data = true;
    LLVMValueRef is_among =
        ir_compare_int(ir, LLVMIntULE, ir_binary_int(ir, LLVMSub, number, low), high - low);
    number = ir_select(ir, is_among, number, ir_i64(ir, OBJECT_NONE));
    return op_build(encoder->unit, OP_NUMBERED, ir->ptr, &number, 1);
}

static bool may_be_null(const struct pointee *options)
{
    return pointee_has(options, REFERENT_NULL) || !pointee_has_object(options);
}

/* Whatever a faulty program has made of the word, the result is one of `options`. */
static LLVMValueRef choose_object(struct encoder *encoder, const struct pointee *options,
                                  LLVMValueRef word)
{
    struct ir *ir = encoder->ir;
    LLVMValueRef number = op_build(encoder->unit, OP_DECODE_NUMBER, ir->i64, &word, 1);
    LLVMValueRef numbered = choose_constant(encoder, options, number), chosen = numbered;
    if (!chosen && may_be_null(options))
        chosen = LLVMConstNull(ir->ptr);
    FOR_EACH_OBJECT(referent, options) {
        int64_t own = number_of(encoder, value_of(encoder, referent));
        if (numbered && encoder->unit->objects.items[own].home == HOME_CONSTANT)
            continue;
        LLVMValueRef start =
            LLVMBuildPointerCast(ir->builder, value_of(encoder, referent), ir->ptr, "");
        chosen = chosen ? ir_select(ir, ir_compare_int(ir, LLVMIntEQ, number, own), start, chosen)
                        : start;
    }
    return chosen;
}

static void decode_load(struct encoder *encoder, LLVMValueRef load)
{
    struct ir *ir = encoder->ir;
    ir_before(ir, load);
    LLVMValueRef word =
        made_like(LLVMBuildLoad2(ir->builder, ir->i64, LLVMGetOperand(load, 0), ""), load);
    const struct pointee *options = points_to_get(&encoder->analysis, load);
    LLVMValueRef start = choose_object(encoder, options, word);
    /* A pointer that was never stored gets an object too, and must stay out of it. */
    enum op op = may_be_null(options) ? OP_DECODE_OFFSET : OP_DECODE_SET_OFFSET;
    LLVMValueRef pointer = ir_offset(ir, start, op_build(encoder->unit, op, ir->i64, &word, 1));
    /* A pointer that comes straight from a cast is taken to be in the space that it was cast from.
     */
    pointer = LLVMBuildPointerCast(ir->builder, pointer, LLVMTypeOf(load), "");
    LLVMReplaceAllUsesWith(load, ir_offset(ir, pointer, ir_i64(ir, 0)));
}

static void encode_all(struct encoder *encoder)
{
    OWNED value_list loads = {0}, stores = {0};
    FOR_EACH_INST(inst, encoder->unit->fn)
        if (LLVMIsALoadInst(inst) && ir_is_pointer(inst) &&
            is_encoded(encoder, LLVMGetOperand(inst, 0)))
            ARRAY_PUSH(&loads, inst);
        else if (LLVMIsAStoreInst(inst) && ir_is_pointer(LLVMGetOperand(inst, 0)) &&
                 is_encoded(encoder, LLVMGetOperand(inst, 1)))
            ARRAY_PUSH(&stores, inst);
    ARRAY_FOR_EACH(load, &loads)
        decode_load(encoder, *load);
    ARRAY_FOR_EACH(load, &loads)
        LLVMInstructionEraseFromParent(*load);
    ARRAY_FOR_EACH(store, &stores)
        encode_store(encoder, *store);
    ARRAY_FOR_EACH(referent, &encoder->analysis.contents.referents)
        if (LLVMIsAGlobalVariable(referent->value) && !referent->shows_addresses &&
            constant_names_variable(LLVMGetInitializer(referent->value)))
            LLVMSetInitializer(referent->value,
                               encode_constant(encoder, LLVMGetInitializer(referent->value)));
}

/* The objects whose addresses are still in initialisers may be looked up by them. */
static void note_named_objects(struct unit *unit, LLVMValueRef constant)
{
    struct object *object = LLVMIsAGlobalVariable(constant) ? unit_object(unit, constant) : NULL;
    if (object)
        object->is_named_by_data = object->is_exposed = true;
    else if (!LLVMIsAGlobalValue(constant))
        for (unsigned i = 0; i < ir_operand_count(constant); i++)
            note_named_objects(unit, LLVMGetOperand(constant, i));
}

void pass_encode_pointers(struct unit *unit)
{
    /* A debugger expects addresses. */
    if (!unit->variables.count && unit->objects.count < ENCODED_MAX_OBJECTS &&
        points_to_is_needed(unit->fn)) {
        struct encoder encoder = {.unit = unit, .ir = &unit->ir};
        if (points_to_find(&encoder.analysis, encoder.ir, unit->fn))
            encode_all(&encoder);
        points_to_free(&encoder.analysis);
    }
    ARRAY_FOR_EACH(object, &unit->objects)
        if (object->variable)
            note_named_objects(unit, LLVMGetInitializer(object->variable));
}

static LLVMValueRef lower(struct unit *unit, LLVMValueRef inst, enum op op)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef first = LLVMGetOperand(inst, 0);
    if (op == OP_NUMBERED)
        return LLVMBuildIntToPtr(ir->builder, first, ir->ptr, "");
    if (op != OP_ENCODE)
        return op_decode(ir, op, first);
    const struct object *object = unit_object(unit, first);
    LLVMValueRef number = object ? ir_i64(ir, unit_number(unit, object))
                                 : LLVMBuildPtrToInt(ir->builder, first, ir->i64, "");
    return ir_binary(ir, LLVMAdd, ir_binary_int(ir, LLVMShl, number, ENCODED_OFFSET_BITS),
                     LLVMGetOperand(inst, 1));
}

/* They stay operations while pass_fold_operations() may still match a store's with a load's. */
void pass_lower_encoding(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn) {
        enum op op = op_of(inst);
        if (op >= OP_ENCODE && op <= OP_NUMBERED) {
            ir_before(&unit->ir, inst);
            ir_replace(inst, lower(unit, inst, op));
        }
    }
}
