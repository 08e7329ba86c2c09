/* Makes numbers of the events of asynchronous copies, which are pointers to Clang, and turns each
 * wait into one mark for each event that it names. OpenCL C keeps events only in private variables
 * and arrays. If one goes anywhere else, a wait for it could be missed, so every wait then counts
 * as one for all copies. So it does if an array of events would have to stay in memory, unless
 * speed does not matter. Needs: a flattened kernel. Keeps: the control-flow graph. Leaves: null for
 * each pointer. */
#include "compiler/ir/address.h"
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"

enum { MAX_WAITED_EVENTS = 32, EVENT_BYTES = 8 }; /* a wait for more counts as one for all */

struct numbering {
    struct unit *unit;
    struct ir *ir;
    struct map numbers; /* by event */
    struct map places;  /* the set of pointers into variables that hold events */
    value_list stores;  /* of events */
    value_list loads;   /* of numbers */
    bool is_lost;
};

static bool is_derived(LLVMValueRef pointer)
{
    return LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
           ir_is_choice(pointer);
}

/* Adds every other pointer into the same variables too, and finds the stores through them. */
static void add_place(struct numbering *pass, LLVMValueRef place)
{
    if (!map_add(&pass->places, place))
        return;
    uint64_t offset;
    bool is_chosen = ir_is_choice(place) || (LLVMIsAGetElementPtrInst(place) &&
                                             !gep_is_constant(pass->ir, place, &offset));
    if ((!is_derived(place) && !LLVMIsAAllocaInst(place)) ||
        (is_chosen && !unit_follows_all_copies(pass->unit))) {
        pass->is_lost = true;
        return;
    }
    for (unsigned i = 0; i < ir_operand_count(place); i++)
        if (ir_is_pointer(LLVMGetOperand(place, i)))
            add_place(pass, LLVMGetOperand(place, i));
    FOR_EACH_USE(use, place) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_derived(user))
            add_place(pass, user);
        else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != place)
            ARRAY_PUSH(&pass->stores, user);
        else if (!LLVMIsALoadInst(user) && !LLVMIsAMemSetInst(user) && mark_of(user) != MARK_WAIT &&
                 !(LLVMIsAMemCpyInst(user) && LLVMIsAConstant(LLVMGetOperand(user, 1))))
            pass->is_lost = true;
    }
}

static LLVMValueRef load_number(struct numbering *pass, LLVMValueRef place)
{
    LLVMValueRef load = LLVMBuildLoad2(pass->ir->builder, pass->ir->i64, place, "");
    ARRAY_PUSH(&pass->loads, load);
    return load;
}

static LLVMValueRef number_of(struct numbering *pass, LLVMValueRef event)
{
    struct ir *ir = pass->ir;
    bool is_unset = op_of(LLVMIsAGetElementPtrInst(event) && LLVMIsNull(LLVMGetOperand(event, 0))
                              ? LLVMGetOperand(event, 1)
                              : event) == OP_UNSET;
    if (LLVMIsAConstant(event) || is_unset)
        return ir_i64(ir, 0);
    LLVMValueRef number = LLVMIsAIntToPtrInst(event) && mark_of(LLVMGetOperand(event, 0))
                              ? LLVMGetOperand(event, 0)
                              : map_get(&pass->numbers, event);
    if (number)
        return number;
    if (!ir_is_pointer(event) || !(LLVMIsALoadInst(event) || ir_is_choice(event))) {
        pass->is_lost = true;
        return ir_i64(ir, 0);
    }
    ir_before(ir, event);
    if (LLVMIsALoadInst(event)) {
        add_place(pass, LLVMGetOperand(event, 0));
        number = load_number(pass, LLVMGetOperand(event, 0));
    } else if (LLVMIsAPHINode(event)) {
        number = LLVMBuildPhi(ir->builder, ir->i64, "");
        map_put(&pass->numbers, event, number);
        for (unsigned i = 0; i < LLVMCountIncoming(event); i++)
            ir_add_incoming(number, number_of(pass, LLVMGetIncomingValue(event, i)),
                            LLVMGetIncomingBlock(event, i));
    } else {
        LLVMValueRef yes = number_of(pass, LLVMGetOperand(event, 1)),
                     no = number_of(pass, LLVMGetOperand(event, 2));
        ir_before(ir, event);
        number = ir_select(ir, LLVMGetOperand(event, 0), yes, no);
    }
    map_put(&pass->numbers, event, number);
    return number;
}

static void mark_waited(struct numbering *pass, enum mark sort, LLVMValueRef number)
{
    mark_build(pass->unit, sort, NULL, (LLVMValueRef[MARK_OPERAND_COUNT]){number});
}

/* How many events a wait may name; 0 if that is not known. */
static uint64_t most_events(const struct ir *ir, LLVMValueRef events, LLVMValueRef count)
{
    uint64_t offset = 0;
    if (LLVMIsAConstantInt(count))
        return LLVMConstIntGetZExtValue(count);
    while (LLVMIsAAddrSpaceCastInst(events) ||
           (LLVMIsAGetElementPtrInst(events) && gep_is_constant(ir, events, &offset) && !offset))
        events = LLVMGetOperand(events, 0);
    return LLVMIsAAllocaInst(events) ? variable_bytes(ir, events) / EVENT_BYTES : 0;
}

static void expand_wait(struct numbering *pass, LLVMValueRef wait)
{
    struct ir *ir = pass->ir;
    LLVMValueRef events = LLVMGetOperand(wait, MARK_HANDLE),
                 count = LLVMGetOperand(wait, MARK_OPERAND);
    uint64_t most = most_events(ir, events, count);
    ir_before(ir, wait);
    if (LLVMIsNull(count))
        return;
    if (!most || most > MAX_WAITED_EVENTS || LLVMIsAConstant(events)) {
        mark_waited(pass, MARK_WAITED_ALL, NULL);
        return;
    }
    add_place(pass, events);
    for (uint64_t i = 0; i < most; i++) {
        LLVMValueRef number = load_number(pass, ir_offset(ir, events, ir_i64(ir, i * EVENT_BYTES)));
        if (!LLVMIsAConstantInt(count))
            number = ir_select(ir, ir_compare_int(ir, LLVMIntSGT, count, (int64_t)i), number,
                               ir_i64(ir, 0));
        mark_waited(pass, MARK_WAITED, number);
    }
}

static void number_given_event(struct numbering *pass, LLVMValueRef copy)
{
    LLVMValueRef given = LLVMGetOperand(copy, COPY_EVENT);
    if (LLVMIsAPtrToIntInst(given))
        LLVMSetOperand(copy, COPY_EVENT, number_of(pass, LLVMGetOperand(given, 0)));
}

static void clear_pointers(struct numbering *pass, LLVMValueRef copy)
{
    FOR_EACH_USE(use, copy)
        if (LLVMIsAIntToPtrInst(LLVMGetUser(use)))
            LLVMReplaceAllUsesWith(LLVMGetUser(use), LLVMConstNull(pass->ir->ptr));
}

static bool stores_event(const struct numbering *pass, LLVMValueRef store)
{
    return ir_store_bytes(pass->ir, LLVMTypeOf(LLVMGetOperand(store, 0))) == EVENT_BYTES;
}

static void replace_events(struct numbering *pass)
{
    ARRAY_FOR_EACH(store, &pass->stores)
        if (stores_event(pass, *store))
            LLVMSetOperand(*store, 0, number_of(pass, LLVMGetOperand(*store, 0)));
    MAP_FOR_EACH(entry, &pass->numbers)
        ir_replace((LLVMValueRef)entry->key, LLVMConstNull(pass->ir->ptr));
}

static void forget_events(struct numbering *pass)
{
    struct ir *ir = pass->ir;
    ARRAY_FOR_EACH(load, &pass->loads)
        ir_replace(*load, ir_i64(ir, 0));
    FOR_EACH_INST(inst, pass->unit->fn)
        if (mark_of(inst) == MARK_WAITED)
            LLVMSetOperand(inst, MARK_SORT, ir_i32(ir, MARK_WAITED_ALL));
}

void pass_number_events(struct unit *unit)
{
    struct numbering pass = {.unit = unit, .ir = &unit->ir};
    OWNED value_list marks = {0};
    FOR_EACH_INST(inst, unit->fn)
        if (mark_of(inst) == MARK_COPY || mark_of(inst) == MARK_WAIT)
            ARRAY_PUSH(&marks, inst);
    if (!marks.count)
        return;
    ARRAY_FOR_EACH(mark, &marks)
        (mark_of(*mark) == MARK_COPY ? number_given_event : expand_wait)(&pass, *mark);
    for (size_t i = 0; i < pass.stores.count; i++)
        if (stores_event(&pass, pass.stores.items[i]))
            number_of(&pass, LLVMGetOperand(pass.stores.items[i], 0));
    (pass.is_lost ? forget_events : replace_events)(&pass);
    ARRAY_FOR_EACH(mark, &marks)
        if (mark_of(*mark) == MARK_COPY)
            clear_pointers(&pass, *mark);
        else
            LLVMInstructionEraseFromParent(*mark);
    /* An unused cast would still count as taking or looking up an address. */
    FOR_EACH_INST(inst, unit->fn)
        if ((LLVMIsAIntToPtrInst(inst) || LLVMIsAPtrToIntInst(inst)) && !LLVMGetFirstUse(inst))
            LLVMInstructionEraseFromParent(inst);
    map_free(&pass.numbers);
    map_free(&pass.places);
    ARRAY_FREE(&pass.stores);
    ARRAY_FREE(&pass.loads);
}
