/* A vector such as uchar3, uchar4 or ushort2 moves as one 32-bit word for each lane. Shifts take a
 * word apart for less than shuffles would sort the components. Where a kernel treats all components
 * alike between a load and a store, that arithmetic is redone on the words, and no shift is left.
 */
#include "base/alloc.h"
#include "compiler/vectorise/access/move.h"

enum {
    WORD_BYTES = 4,
    QUAD = 4, /* words that one shuffle of bytes can arrange */
    QUAD_BYTES = 16,
    MAX_DEPTH = 256, /* of instructions that are redone on whole words, for the stack's sake */
};

bool is_word(const struct move *move)
{
    return move->count > 1 && ir_int_bits(move->component) && !move->w->unit->has_whole_vectors &&
           (move->bytes == WORD_BYTES || move->bytes == WORD_BYTES - 1);
}

void word_split(struct move *move, LLVMValueRef word)
{
    struct ir *ir = move->w->ir;
    for (unsigned c = 0; c < move->count; c++)
        move->parts[c] =
            ir_resize(ir, ir_binary_int(ir, LLVMLShr, word, 8 * move->component_bytes * c),
                      wide_part_type(move->w, move->component));
}

/* The parts of a word, of which those that are NULL may be anything. */
struct parts {
    LLVMValueRef of[WORD_BYTES];
    LLVMValueRef word;
};

struct packer {
    const struct move *move;
    struct map known; /* struct parts, by the first */
};

/* The word that word_split() made a part from, or NULL. */
static LLVMValueRef source_of(const struct move *move, LLVMValueRef part, unsigned c)
{
    if (!LLVMIsATruncInst(part) ||
        LLVMTypeOf(LLVMGetOperand(part, 0)) != wide_part_type(move->w, move->w->ir->i32))
        return NULL;
    LLVMValueRef word = LLVMGetOperand(part, 0);
    if (ir_opcode(word) == LLVMLShr &&
        LLVMGetOperand(word, 1) == ir_int(LLVMTypeOf(word), 8 * move->component_bytes * c))
        return LLVMGetOperand(word, 0);
    return c ? NULL : word;
}

static LLVMValueRef assemble(const struct move *move, const LLVMValueRef *parts)
{
    struct ir *ir = move->w->ir;
    LLVMValueRef word = NULL;
    for (unsigned c = 0; c < move->count; c++) {
        if (!parts[c])
            continue;
        /* A component that was never set must not spoil the others. */
        LLVMValueRef part = ir_resize(ir, LLVMBuildFreeze(ir->builder, parts[c], ""),
                                      wide_part_type(move->w, ir->i32));
        part = ir_binary_int(ir, LLVMShl, part, 8 * move->component_bytes * c);
        word = word ? ir_binary(ir, LLVMOr, word, part) : part;
    }
    return word;
}

/* The intrinsic's name, "" for a plain instruction, and NULL unless it suits whole words. */
static const char *packed_form(LLVMValueRef inst)
{
    static const char *const names[] = {"llvm.umin",     "llvm.umax",     "llvm.smin",
                                        "llvm.smax",     "llvm.uadd.sat", "llvm.usub.sat",
                                        "llvm.sadd.sat", "llvm.ssub.sat"};
    LLVMOpcode opcode = LLVMIsAInstruction(inst) ? LLVMGetInstructionOpcode(inst) : 0;
    for (size_t i = 0; opcode == LLVMCall && i < COUNT(names); i++)
        if (ir_is_intrinsic(inst, names[i]))
            return names[i];
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMAnd || opcode == LLVMOr ||
                   opcode == LLVMXor
               ? ""
               : NULL;
}

static LLVMValueRef pack(struct packer *packer, struct parts parts, unsigned depth);

static LLVMValueRef pack_operation(struct packer *packer, struct parts parts, unsigned depth)
{
    const struct move *move = packer->move;
    struct ir *ir = move->w->ir;
    LLVMValueRef lead = parts.of[0], words[2];
    const char *name = packed_form(lead);
    for (unsigned i = 0; name && i < 2; i++) {
        struct parts operands = {0};
        for (unsigned c = 0; c < move->count; c++) {
            if (!parts.of[c])
                continue;
            if (ir_opcode(parts.of[c]) != ir_opcode(lead) || packed_form(parts.of[c]) != name)
                return NULL;
            operands.of[c] = LLVMGetOperand(parts.of[c], i);
        }
        if (!(words[i] = pack(packer, operands, depth + 1)))
            return NULL;
    }
    if (!name)
        return NULL;
    ir_before(ir, lead);
    LLVMTypeRef type = LLVMTypeOf(words[0]),
                narrow = LLVMVectorType(move->component, WORD_BYTES * move->w->width /
                                                             (unsigned)move->component_bytes);
    for (unsigned i = 0; i < 2; i++)
        words[i] = LLVMBuildBitCast(ir->builder, words[i], narrow, "");
    return LLVMBuildBitCast(ir->builder,
                            *name ? ir_intrinsic(ir, name, words, 2)
                                  : ir_binary(ir, ir_opcode(lead), words[0], words[1]),
                            type, "");
}

static LLVMValueRef pack_constants(const struct move *move, struct parts parts)
{
    LLVMTypeRef type = wide_part_type(move->w, move->w->ir->i32);
    uint64_t word = 0;
    for (unsigned c = 0; c < move->count; c++) {
        LLVMValueRef first = parts.of[c] && LLVMIsAConstant(parts.of[c])
                                 ? LLVMGetAggregateElement(parts.of[c], 0)
                                 : NULL;
        if (first && LLVMIsAConstantInt(first) &&
            parts.of[c] == ir_int(LLVMTypeOf(parts.of[c]), LLVMConstIntGetSExtValue(first)))
            word |= LLVMConstIntGetZExtValue(first) << 8 * move->component_bytes * c;
        else if (parts.of[c])
            return NULL;
    }
    return ir_int(type, (int32_t)word);
}

/* Where all parts come from words through the same operations, does those on the words. Returns
 * NULL otherwise, and what it has built by then is dead. */
static LLVMValueRef pack(struct packer *packer, struct parts parts, unsigned depth)
{
    const struct move *move = packer->move;
    if (LLVMIsAConstant(parts.of[0]))
        return pack_constants(move, parts);
    const struct parts *known = map_get(&packer->known, parts.of[0]);
    parts.word = known ? known->word : source_of(move, parts.of[0], 0);
    for (unsigned c = 1; c < move->count; c++)
        if (known ? known->of[c] != parts.of[c]
                  : parts.word && parts.of[c] && source_of(move, parts.of[c], c) != parts.word)
            return NULL;
    if (parts.word || known || depth == MAX_DEPTH)
        return parts.word;
    struct parts *noted = alloc_zeroed(sizeof *noted);
    *noted = parts;
    map_put(&packer->known, parts.of[0], noted);
    return noted->word = pack_operation(packer, parts, depth);
}

LLVMValueRef word_join(const struct move *move, const LLVMValueRef *parts)
{
    struct ir *ir = move->w->ir;
    struct packer packer = {.move = move};
    struct parts computed = {.of = {parts[0]}}, fixed = {0};
    uint64_t kept = 0, ones = (UINT64_C(1) << 8 * move->component_bytes) - 1;
    for (unsigned c = 0; c < move->count; c++) {
        (c && LLVMIsAConstant(parts[c]) ? &fixed : &computed)->of[c] = parts[c];
        kept |= computed.of[c] ? ones << 8 * move->component_bytes * c : 0;
    }
    LLVMBasicBlockRef here = ir_here(ir);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(ir->builder);
    LLVMValueRef word = pack(&packer, computed, 0);
    map_free_with_values(&packer.known);
    ir_at_end(ir, here);
    LLVMSetCurrentDebugLocation2(ir->builder, location);
    if (!word)
        return assemble(move, parts);
    LLVMValueRef rest = assemble(move, fixed.of);
    return rest ? ir_binary(ir, LLVMOr, ir_binary_int(ir, LLVMAnd, word, (int32_t)kept), rest)
                : word;
}

bool words_can_be_row(const struct move *move, int64_t stride)
{
    bool fits = move->count == 1 ? move->bytes == WORD_BYTES : is_word(move);
    return !move->access.value && fits && stride > 0 && stride < WORD_BYTES &&
           move->w->width >= QUAD && stride * (move->w->width - 1) + move->bytes >= QUAD_BYTES;
}

/* The last load starts early, so as not to pass the end of the row. */
LLVMValueRef words_load_row(const struct move *move, LLVMValueRef start, int64_t stride)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef quads[ABI_MAX_LANES / QUAD];
    int indices[WORD_BYTES * ABI_MAX_LANES];
    int64_t last = stride * (w->width - 1) + move->bytes - QUAD_BYTES;
    for (unsigned q = 0; q < w->width / QUAD; q++) {
        int64_t at = MIN(stride * QUAD * q, last);
        quads[q] = ir_load(ir, LLVMVectorType(ir->i8, QUAD_BYTES),
                           ir_offset(ir, start, ir_int(ir->i64, at)));
        LLVMSetVolatile(quads[q], (move->access.flags & ACCESS_VOLATILE) != 0);
        for (unsigned i = QUAD_BYTES * q; i < QUAD_BYTES * (q + 1); i++)
            indices[i] = (int)(QUAD_BYTES * q + i / WORD_BYTES * stride - at +
                               MIN(i % WORD_BYTES, move->bytes - 1));
    }
    LLVMValueRef bytes = ir_fence(ir, wide_concat(w, quads, w->width / QUAD));
    return LLVMBuildBitCast(ir->builder,
                            wide_shuffle(w, bytes, NULL, indices, WORD_BYTES * w->width),
                            wide_part_type(w, ir->i32), "");
}

/* First within each quad, and then by whole words, since no shuffle of bytes spans a register. */
LLVMValueRef words_close_up(struct widener *w, LLVMValueRef words)
{
    struct ir *ir = w->ir;
    int indices[WORD_BYTES * ABI_MAX_LANES];
    for (unsigned i = 0; i < WORD_BYTES * w->width; i++) {
        unsigned within = MIN(i % QUAD_BYTES, 3 * QUAD - 1);
        indices[i] = (int)(i - i % QUAD_BYTES + within / 3 * WORD_BYTES + within % 3);
    }
    LLVMValueRef bytes = LLVMBuildBitCast(ir->builder, ir_fence(ir, words),
                                          LLVMVectorType(ir->i8, WORD_BYTES * w->width), "");
    bytes = ir_fence(ir, wide_shuffle(w, bytes, NULL, indices, WORD_BYTES * w->width));
    for (unsigned i = 0; i < 3 * w->width / QUAD; i++)
        indices[i] = (int)(i / 3 * QUAD + i % 3);
    return wide_shuffle(w, LLVMBuildBitCast(ir->builder, bytes, LLVMTypeOf(words), ""), NULL,
                        indices, 3 * w->width / QUAD);
}
