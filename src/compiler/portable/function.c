/* The kernel's blocks, as labels and gotos. */
#include "base/alloc.h"
#include "compiler/portable/vendor.h"
#include "compiler/portable/writer.h"

enum { MAX_BODY_BYTES = 32 << 20 };
/* What is written twice takes the vendor's compiler twice as long. */
enum { MOST_COPIED_INSTRUCTIONS = 4000 };

struct function {
    struct writer *writer;
    struct cfg cfg;
    unsigned copied; /* instructions */
    /* Of the loop that is being written twice, if one is. */
    int header;
    const char *label;
};

static const char *spell_goto(const struct function *function, int block)
{
    if (function->header == NO_BLOCK || !cfg_is_in_loop(&function->cfg, function->header, block))
        return text_format("goto block%d;", block);
    return block == function->header ? "continue;"
                                     : text_format("goto %s%d;", function->label, block);
}

static const char *spell_jump(struct function *function, LLVMValueRef terminator, unsigned index)
{
    LLVMBasicBlockRef from = LLVMGetInstructionParent(terminator);
    LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, index);
    struct text jump = {0};
    text_puts(&jump, "{ ");
    FOR_EACH_PHI(phi, to)
        for (unsigned i = 0; i < leaf_count(LLVMTypeOf(phi)); i++)
            text_printf(&jump, "%s = %s; ", phi_inbox(function->writer, phi, i),
                        leaf_of(function->writer, ir_incoming(phi, from), i));
    text_printf(&jump, "%s }", spell_goto(function, cfg_number(&function->cfg, to)));
    return text_take(&jump);
}

static void write_terminator(struct function *function, LLVMValueRef inst)
{
    struct writer *writer = function->writer;
    unsigned count = LLVMGetNumSuccessors(inst);
    if (LLVMIsASwitchInst(inst)) {
        writer_line(writer, "switch (%s) {", leaf_of(writer, LLVMGetOperand(inst, 0), 0));
        for (unsigned i = 1; i < count; i++)
            writer_line(writer, "case %s: %s", leaf_of(writer, LLVMGetSwitchCaseValue(inst, i), 0),
                        spell_jump(function, inst, i));
        writer_line(writer, "default: %s }", spell_jump(function, inst, 0));
    } else if (count == 2) {
        writer_line(writer, "if (%s) %s else %s", leaf_of(writer, LLVMGetCondition(inst), 0),
                    spell_jump(function, inst, 0), spell_jump(function, inst, 1));
    } else {
        writer_line(writer, "%s", count ? spell_jump(function, inst, 0) : "goto end;");
    }
}

/* printf is given an address as a pointer, and reads the integer behind it. */
static bool is_only_printed(LLVMValueRef inst)
{
    if (!LLVMIsAIntToPtrInst(inst))
        return false;
    FOR_EACH_USE(use, inst)
        if (!vendor_is_printf(LLVMGetUser(use)))
            return false;
    return true;
}

static void write_instruction(struct function *function, LLVMValueRef inst)
{
    struct writer *writer = function->writer;
    if (LLVMIsAPHINode(inst)) {
        for (unsigned i = 0; i < leaf_count(LLVMTypeOf(inst)); i++)
            leaf_assign(writer, inst, i, phi_inbox(writer, inst, i));
    } else if (LLVMIsATerminatorInst(inst)) {
        write_terminator(function, inst);
    } else if (is_only_printed(inst) || write_arithmetic(writer, inst) ||
               write_shuffle(writer, inst)) {
        return;
    } else if (LLVMIsACallInst(inst)) {
        write_call(writer, inst);
    } else {
        char *printed = LLVMPrintValueToString(inst);
        writer_refuse(writer, text_format("OpenCL C has no form for '%.80s'", printed));
        LLVMDisposeMessage(printed);
    }
}

/* `advance` comes before the branch: a compiler unrolls only a loop that ends with its test. */
static void write_block(struct function *function, int number, const char *advance)
{
    FOR_EACH_INST_IN(inst, function->cfg.blocks[number].ref) {
        if (advance && LLVMIsATerminatorInst(inst))
            writer_line(function->writer, "%s", advance);
        write_instruction(function, inst);
    }
}

static void write_loop(struct function *function, const char *label, int latch, const char *advance)
{
    function->label = label;
    writer_line(function->writer, "for (;;) {");
    for (int i = function->header; i <= function->cfg.blocks[function->header].loop_end; i++) {
        if (i > function->header)
            text_printf(&function->writer->body, "%s%d:\n", label, i);
        write_block(function, i, i == latch ? advance : NULL);
    }
    writer_line(function->writer, "}");
}

/* Unrolling the rare copy would cost the whole kernel registers. */
static void write_loop_twice(struct function *function, int header, const struct quick_loop *loop)
{
    struct writer *writer = function->writer;
    function->header = header;
    function->copied += loop->length;
    writer_line(writer, "span = %s;", loop->span);
    writer_line(writer, "if ((%s) || __builtin_expect(%s, 1)) {", text_string(&loop->proofs),
                text_string(&loop->test));
    writer_line(writer, "%s", text_string(&loop->start));
    ARRAY_FOR_EACH(walk, &loop->walks)
        map_put(&writer->cleared, walk->access, (void *)walk->pointer);
    write_loop(function, "quick", loop->latch, text_string(&loop->advance));
    ARRAY_FOR_EACH(walk, &loop->walks)
        map_remove(&writer->cleared, walk->access);
    writer_line(writer, "}");
    writer_line(writer, "#pragma unroll 1");
    write_loop(function, "block", NO_BLOCK, NULL);
    function->header = NO_BLOCK;
}

/* Writes a block, or the whole loop that it heads. Returns the last block written. */
static int write_from(struct function *function, int first)
{
    OWNED_BY(quick_loop_free) struct quick_loop loop = {0};
    if (cfg_is_header(&function->cfg, first))
        quick_loop_find(function->writer, &function->cfg, first, &loop);
    bool is_copied = loop.walks.count && function->copied + loop.length <= MOST_COPIED_INSTRUCTIONS;
    text_printf(&function->writer->body, "block%d:\n", first);
    if (is_copied)
        write_loop_twice(function, first, &loop);
    else
        write_block(function, first, NULL);
    return is_copied ? function->cfg.blocks[first].loop_end : first;
}

static void write_end(struct writer *writer)
{
    struct text any = {0};
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (writer->slot_uses[slot]) {
            text_printf(&writer->variables, "    uint high%u = 0, low%u = 0;\n", slot, slot);
            text_printf(&any, "high%u | ", slot);
        }
    text_puts(&writer->body, "end:\n");
    writer_line(writer, "if (%s0) {", text_string(&any));
    writer_line(writer, "ulong id = %s;", writer_linear_id(writer));
    writer_line(writer, "uint rank = ~(uint)LESSER(id, 0xfffffffful);");
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (writer->slot_uses[slot])
            writer_line(writer, "if (high%u) hand_in(record%s, high%u, low%u, rank);", slot,
                        slot < FIRST_FATAL_SLOT ? "" : " + HALF_OF_PLACES * PLACE_WORDS", slot,
                        slot);
    writer_line(writer, "}");
}

void write_source(struct writer *writer, struct text *source)
{
    struct function function = {.writer = writer, .header = NO_BLOCK};
    writer->alignments = alloc_array(writer->unit->objects.count, sizeof *writer->alignments);
    function.cfg = cfg_build(writer->unit->fn);
    text_puts(&writer->variables, "    uint span;\n");
    write_place_in_launch(writer);
    for (int i = 0; i < function.cfg.count && !writer->refusal; i++) {
        i = write_from(&function, i);
        if (writer->body.length > MAX_BODY_BYTES)
            writer_refuse(writer, "it is too large once its functions are inlined");
    }
    write_end(writer);
    cfg_free(&function.cfg);

    struct text declarations = {0};
    write_declarations(writer, &declarations);
    prelude_write(text_string(&writer->body), source);
    text_printf(source, "%s%s%s%s}\n", text_string(&writer->types), text_string(&declarations),
                text_string(&writer->variables), text_string(&writer->body));
}
