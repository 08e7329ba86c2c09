#include "compiler/portable/portable.h"

#include "base/alloc.h"
#include "compiler/portable/writer.h"
#include "program/record.h"

#define PUT_ARRAY(answer, tag, array)                                                              \
    record_put(                                                                                    \
        answer, tag,                                                                               \
        (struct bytes){(const char *)(array)->items, (array)->count * sizeof *(array)->items})

static void put_sketch(const struct writer *writer, struct text *answer)
{
    struct sketch sketch = {0};
    sketch_draw(writer, &sketch);
    record_put(answer, PORTABLE_SKETCH_COUNTS,
               (struct bytes){(const char *)&sketch.counts, sizeof sketch.counts});
    PUT_ARRAY(answer, PORTABLE_SKETCH_BLOCKS, &sketch.blocks);
    PUT_ARRAY(answer, PORTABLE_SKETCH_STEPS, &sketch.steps);
    PUT_ARRAY(answer, PORTABLE_SKETCH_INPUTS, &sketch.inputs);
    record_put_number(answer, PORTABLE_HAS_LASTING_CHECK, writer->has_lasting_check);
}

static void put_answer(const struct writer *writer, const struct text *source, struct text *answer)
{
    record_put(answer, PORTABLE_SOURCE, bytes_of_text(source));
    if (writer->gap)
        record_put_string(answer, PORTABLE_GAP, writer->gap);
    ARRAY_FOR_EACH(number, &writer->kept_objects) {
        const struct object *object = &writer->unit->objects.items[*number];
        record_put_string(answer, PORTABLE_VARIABLE, ir_name(object->variable));
        record_put_number(answer, PORTABLE_VARIABLE_BYTES, object->size_bytes);
    }
    record_put_number(answer, PORTABLE_USES_ADDRESSES, writer->uses_addresses);
    record_put_number(answer, PORTABLE_NEEDS_ALLOCATIONS, writer->needs_allocations);
    record_put_number(answer, PORTABLE_HAS_MISUSES, writer->unit->has_misuses);
    record_put(
        answer, PORTABLE_PIXEL_USES,
        (struct bytes){(const char *)writer->unit->pixel_uses, sizeof writer->unit->pixel_uses});
    record_put(
        answer, PORTABLE_READ_ARGS,
        (struct bytes){(const char *)writer->unit->read_args, sizeof writer->unit->read_args});
    PUT_ARRAY(answer, PORTABLE_LIMITS, &writer->limits);
    if (!writer->refusal)
        put_sketch(writer, answer);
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
