/* The kernel's blocks, as labels and gotos. */
#include "base/alloc.h"
#include "compiler/ir/cfg.h"
#include "compiler/portable/prelude.h"
#include "compiler/portable/writer.h"

enum { MAX_BODY_BYTES = 32 << 20 };

struct function {
    struct writer *writer;
    struct cfg cfg;
    struct map inboxes; /* by phi: the variables that its predecessors write to */
};

/* A phi has a second variable, since those of a block take their values all at once. */
static const char *inbox_of(struct function *function, LLVMValueRef phi, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(phi);
    const char **names = (const char **)map_get(&function->inboxes, phi);
    if (!names) {
        names = (const char **)alloc_array(leaf_count(type), sizeof *names);
        for (unsigned i = 0; i < leaf_count(type); i++)
            names[i] = leaf_declare(function->writer, leaf_type(type, i));
        map_put(&function->inboxes, phi, (void *)names);
    }
    return names[index];
}

static const char *spell_jump(struct function *function, LLVMValueRef terminator, unsigned index)
{
    LLVMBasicBlockRef from = LLVMGetInstructionParent(terminator);
    LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, index);
    struct text jump = {0};
    text_puts(&jump, "{ ");
    FOR_EACH_PHI(phi, to) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != from)
            edge++;
        for (unsigned i = 0; i < leaf_count(LLVMTypeOf(phi)); i++)
            text_printf(&jump, "%s = %s; ", inbox_of(function, phi, i),
                        leaf_of(function->writer, LLVMGetIncomingValue(phi, edge), i));
    }
    text_printf(&jump, "goto block%d; }", cfg_number(&function->cfg, to));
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

static void write_instruction(struct function *function, LLVMValueRef inst)
{
    struct writer *writer = function->writer;
    if (LLVMIsAPHINode(inst)) {
        for (unsigned i = 0; i < leaf_count(LLVMTypeOf(inst)); i++)
            leaf_assign(writer, inst, i, inbox_of(function, inst, i));
    } else if (LLVMIsATerminatorInst(inst)) {
        write_terminator(function, inst);
    } else if (write_arithmetic(writer, inst) || write_shuffle(writer, inst)) {
        return;
    } else if (LLVMIsACallInst(inst)) {
        write_call(writer, inst);
    } else {
        char *printed = LLVMPrintValueToString(inst);
        writer_refuse(writer, text_format("OpenCL C has no form for '%.80s'", printed));
        LLVMDisposeMessage(printed);
    }
}

static const char *spell_linear_id(const struct writer *writer)
{
    const char *id = "0ul";
    for (unsigned dim = 3; dim-- > 0;)
        id = text_format("(%s * %s + (%s - %s))", id, writer_query(writer, QUERY_GLOBAL_SIZE, dim),
                         writer_query(writer, QUERY_GLOBAL_ID, dim),
                         writer_query(writer, QUERY_GLOBAL_OFFSET, dim));
    return id;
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
    writer_line(writer, "ulong id = %s;", spell_linear_id(writer));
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
    struct function function = {.writer = writer};
    writer->alignments = alloc_array(writer->unit->objects.count, sizeof *writer->alignments);
    cfg_build(&function.cfg, writer->unit->fn);
    for (int i = 0; i < function.cfg.count && !writer->refusal; i++) {
        text_printf(&writer->body, "block%d:\n", i);
        FOR_EACH_INST_IN(inst, function.cfg.blocks[i].ref)
            write_instruction(&function, inst);
        if (writer->body.length > MAX_BODY_BYTES)
            writer_refuse(writer, "it is too large once its functions are inlined");
    }
    write_end(writer);
    cfg_free(&function.cfg);
    map_free(&function.inboxes);

    struct text declarations = {0};
    write_declarations(writer, &declarations);
    prelude_write(text_string(&writer->body), source);
    text_printf(source, "%s%s%s%s}\n", text_string(&writer->types), text_string(&declarations),
                text_string(&writer->variables), text_string(&writer->body));
}
