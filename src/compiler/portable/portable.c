#include "compiler/portable/portable.h"

#include "base/alloc.h"
#include "compiler/portable/writer.h"
#include "program/record.h"

static void put_answer(const struct writer *writer, const struct text *source, struct text *answer)
{
    record_put(answer, PORTABLE_SOURCE, bytes_of_text(source));
    if (writer->gap)
        record_put_string(answer, PORTABLE_GAP, writer->gap);
    if (writer->limits.count)
        record_put(answer, PORTABLE_LIMITS,
                   (struct bytes){(const char *)writer->limits.items,
                                  writer->limits.count * sizeof *writer->limits.items});
    ARRAY_FOR_EACH(site, &writer->sites) {
        struct portable_site stored = *site;
        stored.place.file = stored.object_name = NULL;
        record_put(answer, PORTABLE_SITE, (struct bytes){(const char *)&stored, sizeof stored});
        record_put_string(answer, PORTABLE_SITE_FILE, site->place.file);
        record_put_string(answer, PORTABLE_SITE_OBJECT, site->object_name);
    }
}

bool portable_write(struct unit *unit, uint32_t flags, struct text *answer)
{
    struct writer writer = {
        .unit = unit,
        .flags = flags,
        .parameter_types = (LLVMTypeRef *)alloc_array(unit->info->arg_count, sizeof(LLVMTypeRef)),
    };
    LLVMGetParamTypes(unit->source_type, writer.parameter_types);
    struct text source = {0};
    write_source(&writer, &source);
    if (writer.refusal)
        unit_fail(unit, "%s\n", writer.refusal);
    put_answer(&writer, &source, answer);
    return !writer.refusal;
}
