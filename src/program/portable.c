#include "program/portable.h"

#include "base/alloc.h"
#include "program/client.h"

static void note_element(struct portable *portable, const struct portable_site *site)
{
    uint8_t *shift = &portable->element_shifts[site->object - OBJECT_FIRST_ARG];
    uint64_t bytes = site->place.component_bytes * site->place.component_count;
    *shift = MAX(*shift, (uint8_t)__builtin_ctzll(bytes));
}

static void *copy_items(struct bytes stored, size_t item_bytes, size_t *count)
{
    *count = stored.size / item_bytes;
    return alloc_copy(stored.data, stored.size);
}

#define READ_ARRAY(array, stored)                                                                  \
    ((array)->items = copy_items(stored, sizeof *(array)->items, &(array)->count))

bool portable_read_sketch(struct sketch *sketch, struct bytes answer)
{
    struct bytes counts = record_get(answer, PORTABLE_SKETCH_COUNTS);
    if (counts.size != sizeof sketch->counts)
        return false;
    memcpy(&sketch->counts, counts.data, counts.size);
    return READ_ARRAY(&sketch->blocks, record_get(answer, PORTABLE_SKETCH_BLOCKS)) &&
           READ_ARRAY(&sketch->steps, record_get(answer, PORTABLE_SKETCH_STEPS)) &&
           READ_ARRAY(&sketch->inputs, record_get(answer, PORTABLE_SKETCH_INPUTS));
}

static bool read_answer(struct portable *portable)
{
    struct bytes rest = record_get(bytes_of_text(&portable->storage), REPLY_OUTPUT);
    portable->source = record_get(rest, PORTABLE_SOURCE).data;
    portable->gap = record_get(rest, PORTABLE_GAP).data;
    portable->uses_addresses = record_get_number(rest, PORTABLE_USES_ADDRESSES);
    portable->has_lasting_check = record_get_number(rest, PORTABLE_HAS_LASTING_CHECK);
    portable->needs_allocations = record_get_number(rest, PORTABLE_NEEDS_ALLOCATIONS);
    portable->has_misuses = record_get_number(rest, PORTABLE_HAS_MISUSES);
    struct bytes uses = record_get(rest, PORTABLE_PIXEL_USES);
    memcpy(portable->pixel_uses, uses.data, MIN(uses.size, sizeof portable->pixel_uses));
    struct bytes reads = record_get(rest, PORTABLE_READ_ARGS);
    memcpy(portable->read_args, reads.data, MIN(reads.size, sizeof portable->read_args));
    if (!READ_ARRAY(&portable->limits, record_get(rest, PORTABLE_LIMITS)) ||
        !portable_read_sketch(&portable->sketch, rest))
        return false;
    for (struct bytes later = rest, name; record_next(&later, PORTABLE_VARIABLE, &name);)
        if (!ARRAY_PUSH(&portable->variables,
                        (struct portable_variable){
                            name.data, record_get_number(later, PORTABLE_VARIABLE_BYTES)}))
            return false;
    for (struct bytes stored; record_next(&rest, PORTABLE_SITE, &stored);) {
        struct portable_site site;
        if (stored.size != sizeof site)
            return false;
        memcpy(&site, stored.data, sizeof site);
        site.place.file = record_get(rest, PORTABLE_SITE_FILE).data;
        site.object_name = record_get(rest, PORTABLE_SITE_OBJECT).data;
        if (site.needs_whole_elements)
            note_element(portable, &site);
        if (!ARRAY_PUSH(&portable->sites, site))
            return false;
    }
    return *portable->source;
}

struct portable *portable_create(const struct program *program, const struct kernel_info *kernel,
                                 const struct portable_variant *variant, struct text *log)
{
    struct portable *portable = alloc_zeroed(sizeof *portable);
    if (!portable)
        return NULL;
    OWNED struct text request =
        client_kernel_request(COMMAND_PORTABLE, kernel, variant, sizeof *variant);
    OWNED struct cache_entry entry = client_cache_entry(&request, program, "portable");
    bool is_made = cache_load(&entry, &portable->storage);
    if (!is_made) {
        record_put(&request, REQUEST_BINARY,
                   (struct bytes){program->binary, program->binary_bytes});
        is_made = client_call(&request, NULL, &portable->storage, log) == BUILD_OK;
        if (is_made)
            cache_store(&entry, bytes_of_text(&portable->storage));
    }
    if (is_made && read_answer(portable))
        return portable;
    portable_destroy(portable);
    return NULL;
}

void portable_destroy(struct portable *portable)
{
    if (!portable)
        return;
    ARRAY_FREE(&portable->sites);
    ARRAY_FREE(&portable->limits);
    ARRAY_FREE(&portable->variables);
    ARRAY_FREE(&portable->sketch.blocks);
    ARRAY_FREE(&portable->sketch.steps);
    ARRAY_FREE(&portable->sketch.inputs);
    text_free(&portable->storage);
    free(portable);
}
