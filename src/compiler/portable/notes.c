/* What becomes of a check: a note if it fails, and a claim by which the host may do without it.
 *
 * A failed check makes no call: the work-item notes the site and the offset in one of a few pairs
 * of variables, its slots, and hands them in when it ends. A slot for reads keeps its last fault,
 * which costs a loop less than keeping the first, as the others do. */
#include <string.h>

#include "compiler/portable/writer.h"

static bool is_same_site(const struct portable_site *a, const struct portable_site *b)
{
    return a->place.line == b->place.line && a->place.column == b->place.column &&
           memcmp(a, b, sizeof *a) == 0;
}

static unsigned choose_slot(struct writer *writer, const struct portable_site *site)
{
    bool is_read = site->verdict == VERDICT_OUTSIDE;
    unsigned first = site->is_fatal ? FIRST_FATAL_SLOT : is_read ? 0 : READ_SLOTS;
    unsigned count = site->is_fatal ? FATAL_SLOTS : is_read ? READ_SLOTS : WARNING_SLOTS;
    if (site->verdict == VERDICT_MISUSE) {
        first = FIRST_MISUSE_SLOT;
        count = MISUSE_SLOTS;
    }
    unsigned best = first;
    for (unsigned slot = first; slot < first + count; slot++)
        best = writer->slot_uses[slot] < writer->slot_uses[best] ? slot : best;
    writer->slot_uses[best]++;
    return best;
}

void write_note(struct writer *writer, const struct portable_site *site, const char *condition,
                const char *position)
{
    size_t number = 0;
    while (number < writer->sites.count && !is_same_site(&writer->sites.items[number], site))
        number++;
    if (number == writer->sites.count) {
        ARRAY_PUSH(&writer->sites, *site);
        ARRAY_PUSH(&writer->site_slots, choose_slot(writer, site));
    }
    if (number >= PORTABLE_MAX_SITES)
        writer_refuse(writer, "it has too many accesses");
    unsigned slot = writer->site_slots.items[number];
    if (slot >= READ_SLOTS)
        condition = text_format("%s & (high%u == 0)", condition, slot);
    writer_line(writer, "NOTE_%s(%u, %s, %zuu, %s);", site->index_scale ? "INDEX" : "OFFSET", slot,
                condition, number + 1, position);
}

void write_misuse(struct writer *writer, LLVMValueRef call)
{
    const struct unit *unit = writer->unit;
    if (!(writer->flags & PORTABLE_MISUSES))
        return;
    struct portable_site site = {.place = unit->sites.items[op_constant(call, MISUSE_SITE)],
                                 .verdict = VERDICT_MISUSE};
    site.object = site.place.misuse.object;
    site.object_name = unit->objects.items[site.object].name;
    const char *is_unreached =
        claim_spell(writer, (struct claim){call, ir_i64(&unit->ir, 0), .kind = CLAIM_UNREACHED});
    const char *condition = leaf_of(writer, LLVMGetOperand(call, MISUSE_CONDITION), 0);
    writer_line(writer, "{ ulong at = %s;", leaf_of(writer, LLVMGetOperand(call, MISUSE_VALUE), 0));
    write_note(writer, &site, text_format("(!%s & %s)", is_unreached, condition), "at");
    writer_line(writer, "}");
}

/* Both copies of a loop share their claims. */
const char *claim_spell(struct writer *writer, struct claim claim)
{
    size_t number = claim.earlier = (uintptr_t)map_get(&writer->latest_claims, claim.inst);
    for (; number; number = writer->claims.items[number - 1].earlier) {
        const struct claim *other = &writer->claims.items[number - 1];
        if (other->kind == claim.kind && other->object == claim.object &&
            other->component == claim.component)
            break;
    }
    if (!number) {
        ARRAY_PUSH(&writer->claims, claim);
        number = writer->claims.count;
        map_put(&writer->latest_claims, claim.inst, (void *)number);
    }
    return text_format("PROVED(%zu)", number - 1);
}

const char *claim_inside(struct writer *writer, LLVMValueRef inst, unsigned object)
{
    struct access access;
    access_read(inst, &access);
    unsigned bytes = (unsigned)ir_store_bytes(&writer->unit->ir, access.type);
    return claim_spell(writer,
                       (struct claim){inst, access.offset, CLAIM_INSIDE, object, .bytes = bytes});
}
