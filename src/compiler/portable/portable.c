#include "compiler/portable/portable.h"

#include "base/alloc.h"
#include "compiler/checks/passes.h"
#include "compiler/library.h"
#include "compiler/native/target.h"
#include "compiler/pipeline.h"
#include "compiler/portable/vendor.h"
#include "compiler/portable/writer.h"
#include "program/record.h"

/* The vendor keeps each work-item's values across a barrier, so the kernel is one region. */
static bool optimise(struct unit *unit, struct text *log)
{
    pass_optimise(unit);
    pass_lower_encoding(unit);
    ARRAY_PUSH(&unit->regions, (struct region){.fn = unit->fn, .width = 1});
    pass_prove(unit);
    return pipeline_verify(unit, "prove", log);
}

/* They follow flattening, and the removal of pointers from the vendor's built-ins. */
static void (*const passes[])(struct unit *) = {
    pass_narrow, pass_split_private, pass_harden, pass_bind,    pass_encode_pointers,
    pass_copies, pass_bounds,        pass_fold,   pass_promote,
};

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

bool portable_compile(LLVMModuleRef module, const struct kernel_info *info,
                      const struct portable_variant *variant, struct text *answer, struct text *log)
{
    vendor_set_aside(module);
    if (!library_link(module, log))
        return false;
    struct unit unit;
    target_initialise();
    unit_open(&unit, module, info, &variant->common);
    struct writer writer = {
        .unit = &unit,
        .flags = variant->flags,
        .parameter_types = (LLVMTypeRef *)alloc_array(info->arg_count, sizeof(LLVMTypeRef)),
    };
    LLVMGetParamTypes(LLVMGlobalGetValueType(unit.fn), writer.parameter_types);
    pass_define(&unit);
    pass_safe_divide(&unit);
    pass_subscripts(&unit);
    pass_flatten_each_call(&unit);
    vendor_remove_pointers(&unit, &writer.strings);
    for (size_t i = 0; i < COUNT(passes); i++)
        passes[i](&unit);

    struct text source = {0};
    bool is_sound = pipeline_verify(&unit, "promote", log) && optimise(&unit, log);
    if (is_sound)
        write_source(&writer, &source);
    if (writer.refusal)
        text_printf(log, "%s\n", writer.refusal);
    put_answer(&writer, &source, answer);
    unit_close(&unit);
    return is_sound && !writer.refusal;
}
