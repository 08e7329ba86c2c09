#include "runtime/core/properties.h"

#include <inttypes.h>

_Static_assert(sizeof(cl_context_properties) == sizeof(cl_properties), "one reader serves both");

static const cl_properties *find_value(const struct property_list *list, cl_properties name)
{
    for (size_t i = 0; i + 1 < list->word_count; i += 2)
        if (list->words[i] == name)
            return &list->words[i + 1];
    return NULL;
}

static bool is_known(const struct property_names *known, cl_properties name)
{
    for (size_t i = 0; i < MAX_PROPERTIES; i++)
        if (known->names[i] == name)
            return true;
    return false;
}

cl_int properties_read(const void *list, const struct property_names *known,
                       struct property_list *out)
{
    *out = (struct property_list){0};
    if (!list)
        return CL_SUCCESS;
    for (const cl_properties *pair = list; pair[0]; pair += 2) {
        if (!is_known(known, pair[0]))
            return refuse(known->invalid, "0x%" PRIX64 " is not a property that Belay takes here",
                          pair[0]);
        if (find_value(out, pair[0]))
            return refuse(known->invalid, "property 0x%" PRIX64 " is given twice", pair[0]);
        out->words[out->word_count++] = pair[0];
        out->words[out->word_count++] = pair[1];
    }
    out->word_count++;
    return CL_SUCCESS;
}

cl_properties properties_get(const struct property_list *list, cl_properties name,
                             cl_properties fallback)
{
    const cl_properties *value = find_value(list, name);
    return value ? *value : fallback;
}
