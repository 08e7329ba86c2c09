#include "compiler/analysis/points_to.h"

#include <string.h>

#include "base/alloc.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"

/* The most instructions that are visited, over all rounds: about a second's work. Each pointer has
 * a bit for each referent, so with many of those a visit counts as several. */
enum { MAX_VISITS = 8 << 20, REFERENTS_PER_VISIT = 512 };

/* One call of a function. */
struct call_frame {
    LLVMValueRef fn;
    struct map pointees; /* by instruction or parameter */
    struct map callees;  /* struct call_frame, by call */
    struct pointee result;
};

static const struct offsets no_step;

static void join(struct points_to *analysis, struct pointee *into, const struct pointee *from)
{
    analysis->contents.has_grown |= pointee_join(into, from, no_step);
}

static void make_unknown(struct points_to *analysis, struct pointee *pointee)
{
    analysis->contents.has_grown |= pointee_add(pointee, REFERENT_UNKNOWN);
}

static size_t add_referent(struct points_to *analysis, LLVMValueRef value, bool is_open)
{
    ARRAY_PUSH(&analysis->contents.referents,
               (struct referent){.value = value, .is_open = is_open});
    analysis->contents.has_grown = true;
    return analysis->contents.referents.count - 1;
}

static struct offsets step_of(const struct ir *ir, LLVMValueRef gep)
{
    OWNED struct gep_sum sum = gep_decompose(ir, gep);
    struct offsets step = {.base = (int64_t)sum.constant};
    ARRAY_FOR_EACH(term, &sum.terms)
        step = offsets_add(step, (struct offsets){.stride = term->stride_bytes});
    return step;
}

/* ---- Constants ---- */

static struct pointee *pointee_of_constant(struct points_to *analysis, LLVMValueRef constant);

/* For one that is used as data. */
static void expose_constant(struct points_to *analysis, LLVMValueRef constant)
{
    if (ir_is_pointer(constant))
        contents_expose(&analysis->contents, pointee_of_constant(analysis, constant));
    else if (constant_names_variable(constant))
        for (unsigned i = 0; i < ir_operand_count(constant); i++)
            expose_constant(analysis, LLVMGetOperand(constant, i));
}

/* The elements of an array share their cells. */
static void put_initialiser(struct points_to *analysis, size_t referent, struct offsets at,
                            LLVMValueRef constant)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(analysis->ir->module);
    LLVMTypeRef type = LLVMTypeOf(constant);
    struct extent extent = {at, LLVMStoreSizeOfType(layout, type)};
    if (ir_is_pointer(constant)) {
        contents_put(&analysis->contents, referent, extent,
                     pointee_of_constant(analysis, constant));
    } else if (LLVMIsAConstantStruct(constant) || LLVMIsAConstantArray(constant)) {
        for (unsigned i = 0; i < ir_operand_count(constant); i++) {
            struct offsets step = {0};
            if (LLVMIsAConstantStruct(constant))
                step.base = (int64_t)LLVMOffsetOfElement(layout, type, i);
            else
                step.stride = LLVMABISizeOfType(layout, LLVMGetElementType(type));
            put_initialiser(analysis, referent, offsets_add(at, step), LLVMGetOperand(constant, i));
        }
    } else if (!LLVMIsUndef(constant)) {
        expose_constant(analysis, constant);
        uint64_t bit = 1U << (LLVMIsNull(constant) ? REFERENT_NULL : REFERENT_UNKNOWN);
        contents_put(&analysis->contents, referent, extent,
                     &(struct pointee){.referents = {&bit, 1, 1}});
    }
}

/* Other launches can reach what stays external. See ir/linkage.h. */
static void add_global(struct points_to *analysis, LLVMValueRef global, struct pointee *pointee)
{
    bool is_external = LLVMGetLinkage(global) == LLVMExternalLinkage;
    bool is_open = is_external || ir_space(global) == SPACE_GLOBAL;
    size_t referent = add_referent(analysis, global, is_open);
    pointee_add(pointee, referent);
    if (LLVMGetInitializer(global))
        put_initialiser(analysis, referent, no_step, LLVMGetInitializer(global));
}

static struct pointee *pointee_of_constant(struct points_to *analysis, LLVMValueRef constant)
{
    LLVMOpcode opcode = ir_opcode(constant);
    bool is_derived = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast;
    /* The variable comes first, since its initialiser may hold this very constant. */
    const struct pointee *source =
        is_derived ? pointee_of_constant(analysis, LLVMGetOperand(constant, 0)) : NULL;
    struct pointee *pointee = map_get(&analysis->constants, constant);
    if (pointee)
        return pointee;
    pointee = alloc_zeroed(sizeof *pointee);
    map_put(&analysis->constants, constant, pointee);
    if (source)
        pointee_join(pointee, source,
                     opcode == LLVMGetElementPtr ? step_of(analysis->ir, constant) : no_step);
    else if (LLVMIsAGlobalVariable(constant))
        add_global(analysis, constant, pointee);
    else if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        pointee_add(pointee, REFERENT_NULL);
    else
        pointee_add(pointee, REFERENT_UNKNOWN);
    if (opcode == LLVMIntToPtr)
        expose_constant(analysis, LLVMGetOperand(constant, 0));
    return pointee;
}

/* ---- Instructions ---- */

static struct pointee *pointee_in(struct points_to *analysis, struct call_frame *frame,
                                  LLVMValueRef pointer)
{
    if (LLVMIsAConstant(pointer))
        return pointee_of_constant(analysis, pointer);
    struct pointee *pointee = map_get(&frame->pointees, pointer);
    if (!pointee) {
        pointee = alloc_zeroed(sizeof *pointee);
        map_put(&frame->pointees, pointer, pointee);
        if (LLVMIsAAllocaInst(pointer))
            pointee_add(pointee, add_referent(analysis, pointer, false));
    }
    return pointee;
}

static struct pointee *operand_in(struct points_to *analysis, struct call_frame *frame,
                                  LLVMValueRef inst, unsigned index)
{
    return pointee_in(analysis, frame, LLVMGetOperand(inst, index));
}

static void expose(struct points_to *analysis, struct call_frame *frame, LLVMValueRef value)
{
    if (ir_is_pointer(value))
        contents_expose(&analysis->contents, pointee_in(analysis, frame, value));
}

/* An array that is declared with one element, or none, is meant to go on past its struct. */
static bool is_bounded_array_of_scalars(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind || LLVMGetArrayLength2(type) <= 1)
        return false;
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) != LLVMStructTypeKind;
}

LLVMValueRef points_to_whole_array(const struct ir *ir, LLVMValueRef pointer, uint64_t *bytes)
{
    uint64_t offset;
    while (LLVMIsAGetElementPtrInst(pointer) && ir_operand_count(pointer) > 2 &&
           LLVMIsNull(LLVMGetOperand(pointer, 1)) &&
           is_bounded_array_of_scalars(LLVMGetGEPSourceElementType(pointer)) &&
           !gep_is_constant(ir, pointer, &offset)) {
        *bytes = MAX(*bytes, ir_store_bytes(ir, LLVMGetGEPSourceElementType(pointer)));
        pointer = LLVMGetOperand(pointer, 0);
    }
    return pointer;
}

static void access_data(struct points_to *analysis, struct call_frame *frame, LLVMValueRef pointer,
                        LLVMTypeRef type, LLVMValueRef stored)
{
    uint64_t bytes = ir_store_bytes(analysis->ir, type);
    pointer = points_to_whole_array(analysis->ir, pointer, &bytes);
    const struct pointee *through = pointee_in(analysis, frame, pointer);
    if (stored)
        contents_store_data(&analysis->contents, through, bytes, LLVMIsNull(stored));
    else
        contents_load_data(&analysis->contents, through, bytes);
}

static void visit_memory_intrinsic(struct points_to *analysis, struct call_frame *frame,
                                   LLVMValueRef call)
{
    int64_t bytes = INT64_MAX;
    ir_is_constant_int(LLVMGetOperand(call, 2), &bytes);
    const struct pointee *to = operand_in(analysis, frame, call, 0);
    if (LLVMIsAMemSetInst(call))
        contents_store_data(&analysis->contents, to, (uint64_t)bytes,
                            op_is_zero(LLVMGetOperand(call, 1)));
    else
        contents_copy(&analysis->contents, to, operand_in(analysis, frame, call, 1),
                      (uint64_t)bytes);
}

static struct call_frame *add_frame(struct points_to *analysis, LLVMValueRef fn)
{
    struct call_frame *frame = alloc_zeroed(sizeof *frame);
    frame->fn = fn;
    ARRAY_PUSH(&analysis->frames, frame);
    return frame;
}

static struct call_frame *frame_of_call(struct points_to *analysis, struct call_frame *caller,
                                        LLVMValueRef call)
{
    bool takes_pointer = false;
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        takes_pointer |= ir_is_pointer(LLVMGetOperand(call, i));
    LLVMValueRef fn = LLVMGetCalledValue(call), key = takes_pointer ? call : fn;
    struct map *frames = takes_pointer ? &caller->callees : &analysis->shared_frames;
    if (!map_get(frames, key))
        map_put(frames, key, add_frame(analysis, fn));
    return map_get(frames, key);
}

static void visit_defined_call(struct points_to *analysis, struct call_frame *frame,
                               LLVMValueRef call)
{
    struct call_frame *callee = frame_of_call(analysis, frame, call);
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if (ir_is_pointer(LLVMGetOperand(call, i)))
            join(analysis, pointee_in(analysis, callee, LLVMGetParam(callee->fn, i)),
                 operand_in(analysis, frame, call, i));
    if (ir_is_pointer(call))
        join(analysis, pointee_in(analysis, frame, call), &callee->result);
}

/* Any other instruction sees pointers as data, and makes them from data. */
static void visit_other(struct points_to *analysis, struct call_frame *frame, LLVMValueRef inst)
{
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        expose(analysis, frame, LLVMGetOperand(inst, i));
    if (ir_is_pointer(inst))
        make_unknown(analysis, pointee_in(analysis, frame, inst));
}

static bool ignores_pointers(LLVMValueRef call)
{
    static const char *const primitives[] = {"address_space", "image_info", "image_fault"};
    for (size_t i = 0; i < COUNT(primitives); i++)
        if (!strcmp(primitive_name(call), primitives[i]))
            return true;
    return op_of(call) == OP_MARK || ir_is_intrinsic(call, "llvm.lifetime") ||
           ir_is_intrinsic(call, "llvm.prefetch");
}

static void visit_call(struct points_to *analysis, struct call_frame *frame, LLVMValueRef call)
{
    LLVMValueRef fn = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (LLVMIsAMemIntrinsic(call)) {
        visit_memory_intrinsic(analysis, frame, call);
    } else if (fn && !LLVMIsDeclaration(fn) && LLVMCountParams(fn) == ir_operand_count(call) &&
               LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(fn)) {
        visit_defined_call(analysis, frame, call);
    } else if (!ignores_pointers(call)) {
        visit_other(analysis, frame, call);
        struct referent *unknown = &analysis->contents.referents.items[REFERENT_UNKNOWN];
        for (unsigned i = 0; i < ir_operand_count(call); i++)
            if (ir_is_pointer(LLVMGetOperand(call, i))) {
                unknown->is_read = true;
                unknown->is_written |= strcmp(primitive_name(call), "printf") != 0;
            }
    }
}

static void visit_load(struct points_to *analysis, struct call_frame *frame, LLVMValueRef load)
{
    if (ir_is_pointer(load))
        contents_load_pointer(&analysis->contents, operand_in(analysis, frame, load, 0),
                              pointee_in(analysis, frame, load));
    else
        access_data(analysis, frame, LLVMGetOperand(load, 0), LLVMTypeOf(load), NULL);
}

static void visit_store(struct points_to *analysis, struct call_frame *frame, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    if (ir_is_pointer(value))
        contents_store_pointer(&analysis->contents, operand_in(analysis, frame, store, 1),
                               pointee_in(analysis, frame, value));
    else
        access_data(analysis, frame, LLVMGetOperand(store, 1), LLVMTypeOf(value), value);
}

static void visit_atomic(struct points_to *analysis, struct call_frame *frame, LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(inst, 1));
    access_data(analysis, frame, LLVMGetOperand(inst, 0), type, NULL);
    access_data(analysis, frame, LLVMGetOperand(inst, 0), type, inst);
    for (unsigned i = 1; i < ir_operand_count(inst); i++)
        expose(analysis, frame, LLVMGetOperand(inst, i));
    if (ir_is_pointer(inst))
        make_unknown(analysis, pointee_in(analysis, frame, inst));
}

static bool is_arithmetic_on_pointers(LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    return ir_is_pointer(inst) &&
           (opcode == LLVMAddrSpaceCast || opcode == LLVMBitCast || opcode == LLVMFreeze ||
            opcode == LLVMSelect || opcode == LLVMPHI);
}

static bool is_before(struct offsets one, struct offsets other)
{
    return !one.stride && !other.stride && one.base < other.base;
}

/* The array that a GEP's result points into, if its operand points as `from` does. It is a member
 * of a struct, and not the first, which may stand for the whole. A step back from its start, or by
 * more than one element, may be meant to reach the struct too. */
static struct extent array_after(const struct ir *ir, LLVMValueRef gep, const struct pointee *from)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    struct offsets place = offsets_add(from->offsets, step_of(ir, gep));
    int64_t index;
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind && ir_operand_count(gep) == 3 &&
        ir_is_constant_int(LLVMGetOperand(gep, 2), &index) && index &&
        is_bounded_array_of_scalars(ir_member_type(type, (unsigned)index)))
        return (struct extent){place, ir_store_bytes(ir, ir_member_type(type, (unsigned)index))};
    bool steps_back = ir_operand_count(gep) > 1 &&
                      ir_is_constant_int(LLVMGetOperand(gep, 1), &index) && index < -1;
    return steps_back || is_before(place, from->array.start) ? (struct extent){0} : from->array;
}

static void visit_gep(struct points_to *analysis, struct call_frame *frame, LLVMValueRef gep)
{
    struct pointee from = *operand_in(analysis, frame, gep, 0);
    from.array = array_after(analysis->ir, gep, &from);
    analysis->contents.has_grown |=
        pointee_join(pointee_in(analysis, frame, gep), &from, step_of(analysis->ir, gep));
}

static void visit_arithmetic(struct points_to *analysis, struct call_frame *frame,
                             LLVMValueRef inst)
{
    struct pointee *result = pointee_in(analysis, frame, inst);
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (ir_is_pointer(LLVMGetOperand(inst, i)))
            join(analysis, result, operand_in(analysis, frame, inst, i));
}

static void visit(struct points_to *analysis, struct call_frame *frame, LLVMValueRef inst)
{
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (!ir_is_pointer(LLVMGetOperand(inst, i)))
            expose_constant(analysis, LLVMGetOperand(inst, i));
    if (LLVMIsAGetElementPtrInst(inst) && ir_is_pointer(inst))
        visit_gep(analysis, frame, inst);
    else if (is_arithmetic_on_pointers(inst))
        visit_arithmetic(analysis, frame, inst);
    else if (LLVMIsALoadInst(inst))
        visit_load(analysis, frame, inst);
    else if (LLVMIsAStoreInst(inst))
        visit_store(analysis, frame, inst);
    else if (LLVMIsAAtomicRMWInst(inst) || LLVMIsAAtomicCmpXchgInst(inst))
        visit_atomic(analysis, frame, inst);
    else if (LLVMIsACallInst(inst))
        visit_call(analysis, frame, inst);
    else if (LLVMIsAReturnInst(inst) && ir_operand_count(inst) &&
             ir_is_pointer(LLVMGetOperand(inst, 0)))
        join(analysis, &frame->result, operand_in(analysis, frame, inst, 0));
    else if (!LLVMIsAICmpInst(inst) && !LLVMIsAAllocaInst(inst))
        visit_other(analysis, frame, inst);
}

bool points_to_is_needed(LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsALoadInst(inst) && ir_is_pointer(inst))
            return true;
    return false;
}

bool points_to_find(struct points_to *analysis, const struct ir *ir, LLVMValueRef kernel)
{
    *analysis = (struct points_to){.ir = ir};
    for (size_t i = 0; i < REFERENT_FIRST_OBJECT; i++)
        add_referent(analysis, NULL, false);
    struct call_frame *first = add_frame(analysis, kernel);
    FOR_EACH_PARAM(param, kernel) {
        bool is_local = ir_is_pointer(param) && ir_space(param) == SPACE_LOCAL;
        pointee_add(pointee_in(analysis, first, param), add_referent(analysis, param, !is_local));
    }
    for (size_t visits = 0; analysis->contents.has_grown;) {
        analysis->contents.has_grown = false;
        /* A pointer that had one referent in an earlier round may have more by now. */
        ARRAY_FOR_EACH(referent, &analysis->contents.referents)
            referent->is_surely_written = false;
        for (size_t i = 0; i < analysis->frames.count; i++) {
            FOR_EACH_INST(inst, analysis->frames.items[i]->fn) {
                visit(analysis, analysis->frames.items[i], inst);
                visits += 1 + analysis->contents.referents.count / REFERENTS_PER_VISIT;
            }
            if (visits > MAX_VISITS)
                return false;
        }
        contents_settle(&analysis->contents);
    }
    return true;
}

const struct pointee *points_to_get(struct points_to *analysis, LLVMValueRef pointer)
{
    return pointee_in(analysis, analysis->frames.items[0], pointer);
}

static void free_pointees(struct map *pointees)
{
    MAP_FOR_EACH(entry, pointees) {
        ARRAY_FREE(&((struct pointee *)entry->value)->referents);
        free(entry->value);
    }
    map_free(pointees);
}

void points_to_free(struct points_to *analysis)
{
    ARRAY_FOR_EACH(frame, &analysis->frames) {
        free_pointees(&(*frame)->pointees);
        map_free(&(*frame)->callees);
        ARRAY_FREE(&(*frame)->result.referents);
        free(*frame);
    }
    ARRAY_FREE(&analysis->frames);
    free_pointees(&analysis->constants);
    map_free(&analysis->shared_frames);
    contents_free(&analysis->contents);
}
