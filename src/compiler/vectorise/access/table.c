/* A table is taken as 32-bit words, whatever its elements are, since those are what the lanes'
 * indices are and what the widest shuffles move. Each shuffle looks in one or two registers of it,
 * and the high bits of the index choose among the results. */
#include "compiler/vectorise/access/table.h"

#include "compiler/analysis/range.h"
#include "compiler/ir/address.h"
#include "compiler/target/cost.h"

enum {
    MAX_FACTOR = 64, /* bytes between the entries of a table */
    MAX_REGISTERS = 32,
    WORD_BYTES = 4,
};

/* ---- Finding tables ---- */

static bool is_small(const struct shapes *shapes, const struct access *access, uint64_t count)
{
    const struct unit *unit = shapes->unit;
    uint64_t bytes = ir_store_bytes(&unit->ir, access->type);
    LLVMTypeRef component = ir_component_type(access->type, 0);
    bool is_word_sized =
        ir_is_vector(access->type) ? bytes == WORD_BYTES && ir_int_bits(component) : bytes <= 8;
    return unit->target->permute && access->op == OP_LOAD && is_word_sized &&
           !(access->flags & (ACCESS_VOLATILE | ACCESS_RACY | ACCESS_ATOMIC)) &&
           !access_may_be_private(unit, access) && shape_is_uniform(shapes, access->handle) &&
           count && count * bytes <= MAX_REGISTERS * WORD_BYTES * unit->target->lanes &&
           cost_permuting(unit, access, count) <
               MIN(unit->target->lanes, shapes->width) *
                   cost_access_in_lanes(unit, access, SPACING_APART);
}

/* The operand through which lanes differ, if `inst` is a straight line of it. */
static LLVMValueRef follow(const struct shapes *shapes, LLVMValueRef inst, struct table *table)
{
    int64_t number;
    LLVMOpcode opcode = ir_opcode(inst);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return LLVMTypeOf(inst) == shapes->unit->ir.i64 &&
                       LLVMTypeOf(LLVMGetOperand(inst, 0)) == shapes->unit->ir.i32
                   ? LLVMGetOperand(inst, 0)
                   : NULL;
    for (unsigned i = 0; ir_is_sum(inst) && i < 2; i++)
        if (shape_is_uniform(shapes, LLVMGetOperand(inst, i)))
            return LLVMGetOperand(inst, !i);
    if ((opcode != LLVMMul && opcode != LLVMShl) ||
        !ir_is_constant_int(LLVMGetOperand(inst, 1), &number) || number < 1 ||
        number > (opcode == LLVMMul ? MAX_FACTOR : ir_trailing_zeros(MAX_FACTOR)) ||
        table->factor > MAX_FACTOR)
        return NULL;
    table->factor *= opcode == LLVMMul ? number : INT64_C(1) << number;
    return LLVMGetOperand(inst, 0);
}

bool table_find(const struct shapes *shapes, const struct access *access, struct table *table)
{
    int64_t bytes = (int64_t)ir_store_bytes(&shapes->unit->ir, access->type);
    *table = (struct table){.factor = 1, .key = access->offset};
    for (LLVMValueRef next;
         table->depth < COUNT(table->path) && (next = follow(shapes, table->key, table));
         table->key = next)
        table->path[table->depth++] = table->key;
    struct range range = range_of(shapes->unit, table->key);
    unsigned zeros = MIN(known_zeros(table->key), ir_trailing_zeros((uint64_t)range.low));
    if (range_spread(range) > UINT16_MAX ||
        (table->factor << MIN(zeros, 8)) % MAX(bytes, access->alignment))
        return false;
    table->low = range.low;
    table->high = range.high;
    table->count = (unsigned)((range.high - range.low) * table->factor / bytes + 1);
    return is_small(shapes, access, table->count);
}

unsigned table_fill_object(const struct shapes *shapes, const struct access *access)
{
    const struct object *object = access_object(shapes->unit, access);
    uint64_t bytes = ir_store_bytes(&shapes->unit->ir, access->type);
    bool is_aligned = access->alignment >= bytes &&
                      (!(access->flags & ACCESS_UNCHECKED) || (access->flags & ACCESS_ALIGNED));
    return object_is_static(object) && is_aligned &&
                   is_small(shapes, access, object->size_bytes / bytes)
               ? (unsigned)(object->size_bytes / bytes)
               : 0;
}

unsigned table_count_entries(const struct shapes *shapes, const struct access *access)
{
    struct table table;
    return table_find(shapes, access, &table) ? table.count : table_fill_object(shapes, access);
}

/* ---- Testing a table as a whole ---- */

static LLVMValueRef offset_for(struct widener *w, const struct table *table, int64_t key)
{
    LLVMValueRef value = ir_int(LLVMTypeOf(table->key), key), below = table->key;
    for (unsigned i = table->depth; i-- > 0; below = table->path[i]) {
        LLVMValueRef inst = table->path[i];
        value =
            LLVMIsACastInst(inst)
                ? LLVMBuildCast(w->ir->builder, ir_opcode(inst), value, LLVMTypeOf(inst), "")
                : ir_binary(w->ir, shape_opcode(inst), value,
                            wide_first(w, LLVMGetOperand(inst, LLVMGetOperand(inst, 0) == below)));
    }
    return value;
}

LLVMValueRef table_test(const struct move *move, const struct table *table, LLVMValueRef *offset)
{
    struct ir *ir = move->w->ir;
    struct access access = in_vector_code(move);
    int64_t way = (table->high - table->low) * table->factor;
    *offset = offset_for(move->w, table, table->low);
    LLVMValueRef is_straight = ir_compare(ir, LLVMIntEQ, offset_for(move->w, table, table->high),
                                          ir_binary_int(ir, LLVMAdd, *offset, way));
    LLVMValueRef limit = memory_limit(move->w->unit, &access, (uint64_t)(way + move->bytes));
    return ir_both(ir, ir_both(ir, is_straight, ir_compare(ir, LLVMIntULT, *offset, limit)),
                   is_checked(move) ? memory_is_aligned(move->w->unit, &access, *offset) : NULL);
}

LLVMValueRef table_indices(const struct move *move, const struct table *table)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef keys = LLVMBuildIntCast2(ir->builder, wide_part(w, table->key, 0),
                                          wide_part_type(w, ir->i32), true, "");
    int64_t shared = MIN(table->factor & -table->factor, move->bytes);
    keys = ir_binary_int(ir, LLVMMul, ir_binary_int(ir, LLVMSub, keys, (int32_t)table->low),
                         table->factor / shared);
    return ir_binary_int(ir, LLVMLShr, keys, ir_trailing_zeros((uint64_t)(move->bytes / shared)));
}

/* ---- Looking up ---- */

struct registers {
    LLVMValueRef of[MAX_REGISTERS];
    unsigned count;
};

static struct registers load_table(struct widener *w, LLVMValueRef start, unsigned size_bytes)
{
    struct ir *ir = w->ir;
    struct registers table = {0};
    unsigned lanes = w->unit->target->lanes, register_bytes = WORD_BYTES * lanes;
    for (unsigned at = 0; at < size_bytes; at += register_bytes) {
        LLVMTypeRef type = LLVMVectorType(ir->i8, MIN(register_bytes, size_bytes - at));
        LLVMValueRef bytes = ir_load(ir, type, ir_offset(ir, start, ir_i64(ir, at)));
        /* Bytes that were never set must not spoil the rest of their word. */
        bytes = LLVMBuildFreeze(ir->builder, wide_slice(w, bytes, 0, register_bytes), "");
        table.of[table.count++] =
            LLVMBuildBitCast(ir->builder, bytes, LLVMVectorType(ir->i32, lanes), "");
    }
    return table;
}

/* For one register of lanes, among the `span` registers from `first` on. That is a power of two. */
static LLVMValueRef search(struct widener *w, const struct registers *table, unsigned first,
                           unsigned span, LLVMValueRef indices)
{
    struct ir *ir = w->ir;
    const struct target *target = w->unit->target;
    if (span == target->permuted_registers) {
        LLVMValueRef args[] = {table->of[first], indices,
                               table->of[MIN(first + 1, table->count - 1)]};
        return ir_call(ir, ir_declare_intrinsic(ir, target->permute, NULL, 0), args, 1 + span);
    }
    LLVMValueRef low = search(w, table, first, span / 2, indices);
    if (first + span / 2 >= table->count)
        return low;
    LLVMValueRef high = search(w, table, first + span / 2, span / 2, indices);
    unsigned bit = ir_trailing_zeros(span / 2 * target->lanes);
    LLVMValueRef is_high =
        w->has_mask_registers
            ? ir_compare_int(ir, LLVMIntNE, ir_binary_int(ir, LLVMAnd, indices, 1 << bit), 0)
            : ir_compare_int(ir, LLVMIntSLT, ir_binary_int(ir, LLVMShl, indices, 31 - bit), 0);
    return ir_select(ir, is_high, high, low);
}

static LLVMValueRef look_up_words(struct widener *w, const struct registers *table,
                                  LLVMValueRef indices)
{
    unsigned lanes = w->unit->target->lanes, count = DIVIDE_UP(w->width, lanes),
             span = w->unit->target->permuted_registers;
    while (span < table->count)
        span *= 2;
    LLVMValueRef pieces[ABI_MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        pieces[i] = search(w, table, 0, span, wide_slice(w, indices, i * lanes, lanes));
    return wide_slice(w, wide_concat(w, pieces, count), 0, w->width);
}

void move_from_table(struct move *move, LLVMValueRef start, unsigned count, LLVMValueRef indices)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct registers table = load_table(w, start, count * (unsigned)move->bytes);
    LLVMTypeRef type =
        wide_part_type(w, LLVMIntTypeInContext(ir->context, 8 * (unsigned)move->bytes));
    LLVMValueRef found;
    if (move->bytes > WORD_BYTES) {
        indices = ir_binary_int(ir, LLVMShl, indices, 1);
        LLVMValueRef high = look_up_words(w, &table, ir_binary_int(ir, LLVMOr, indices, 1));
        high = ir_binary_int(ir, LLVMShl, ir_resize(ir, high, type), 32);
        found = ir_binary(ir, LLVMOr, high, ir_resize(ir, look_up_words(w, &table, indices), type));
    } else {
        unsigned shift = ir_trailing_zeros((uint64_t)(WORD_BYTES / move->bytes));
        LLVMValueRef bits =
            ir_binary_int(ir, LLVMAnd, ir_binary_int(ir, LLVMShl, indices, 5 - shift), 31);
        found = look_up_words(w, &table, ir_binary_int(ir, LLVMLShr, indices, shift));
        found = ir_resize(ir, shift ? ir_binary(ir, LLVMLShr, found, bits) : found, type);
    }
    if (move->count > 1)
        word_split(move, found);
    else
        move->parts[0] =
            LLVMBuildBitCast(ir->builder, found, wide_part_type(w, move->component), "");
}

/* ---- Private arrays ---- */

bool array_is_small(const struct move *move)
{
    const struct object *object = move->object;
    const struct unit *unit = move->w->unit;
    return is_private(move) && object->is_interleaved && move->count == 1 &&
           object->lane_bytes == (uint64_t)move->bytes && !(move->access.flags & ACCESS_VOLATILE) &&
           cost_trying_each(unit, &move->access, object->size_bytes / object->lane_bytes) <
               cost_access_in_lanes(unit, &move->access, SPACING_APART);
}

void move_in_array(struct move *move, LLVMValueRef base, LLVMValueRef places)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMTypeRef type = wide_part_type(w, move->component);
    places = ir_binary(ir, LLVMSub, places, wide_steps(w, ir->i32, move->bytes));
    if (move->access.value)
        places = mask_blend(w, w->mask, places, ir_int(LLVMTypeOf(places), -1));
    for (int64_t at = 0; at + move->bytes <= (int64_t)move->object->size_bytes; at += move->bytes) {
        LLVMValueRef address = ir_offset(ir, base, ir_int(ir->i64, at * w->width));
        LLVMValueRef row = ir_load(ir, type, address),
                     is_meant = ir_compare_int(ir, LLVMIntEQ, places, at * w->width);
        if (move->access.value)
            ir_store(ir, ir_select(ir, is_meant, move->parts[0], row), address);
        else
            move->parts[0] = at ? ir_select(ir, is_meant, row, move->parts[0]) : row;
    }
}
