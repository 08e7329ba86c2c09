/* Puts a mismatch into words. */
#include "guard/draft.h"
#include "guard/types/compare.h"

enum { MOST_SHOWN_FIELDS = 12 };

static void put_layout(struct text *out, const struct layout *layout)
{
    if (!layout->is_struct) {
        field_put_declaration(layout->fields, out);
        return;
    }
    text_printf(out, "%s%s%u bytes {", layout->name, *layout->name ? ", " : "", layout->size_bytes);
    for (uint32_t i = 0; i < MIN(layout->field_count, MOST_SHOWN_FIELDS); i++) {
        text_puts(out, i ? "; " : "");
        field_put_declaration(&layout->fields[i], out);
        text_printf(out, " at %u", layout->fields[i].offset);
    }
    text_puts(out, layout->field_count > MOST_SHOWN_FIELDS ? "; ...}" : "}");
}

static void put_difference(struct text *out, struct mismatch mismatch)
{
    text_puts(out, "\nthe kernel's ");
    field_put_declaration(mismatch.kernel, out);
    text_printf(out, " at %u meets ", mismatch.kernel->offset);
    if (mismatch.host) {
        text_puts(out, "the host's ");
        field_put_declaration(mismatch.host, out);
    }
    if (mismatch.cause == MISMATCH_OFFSET)
        text_puts(out, mismatch.host ? " and padding" : "padding on the host");
}

static bool has_vector(const struct layout *layout)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].lanes > 1)
            return true;
    return false;
}

static void add_hint(struct draft *draft, struct mismatch mismatch, const struct layout *host,
                     const struct kernel_data *kernel)
{
    const struct layout *layout = kernel->layout;
    if (mismatch.cause == MISMATCH_SIZE && layout_is_triple(layout))
        draft_hint(draft,
                   "a vector of three takes the room of four: use vload3 and vstore3, or the "
                   "cl_ type on the host");
    else if (host->is_struct && layout->is_struct && has_vector(layout))
        draft_hint(draft, "declare the same members on both sides, with cl_ types on the host; a "
                          "vector is aligned to its size, and one of three takes the room of four");
    else if (host->is_struct && layout->is_struct)
        draft_hint(draft, "declare the same members in the same order on both sides, with cl_ "
                          "types on the host");
    else if (kernel->is_by_value)
        draft_hint(draft, "clSetKernelArg copies bytes and converts nothing: pass a variable of "
                          "the parameter's type");
    else
        draft_hint(draft, "OpenCL copies bytes and converts nothing: use one type on both sides");
}

struct draft *mismatch_report(struct mismatch mismatch, const struct host_data *host,
                              const struct kernel_data *kernel)
{
    const struct layout *layout = host->type.layout;
    struct draft *draft =
        draft_open(KIND_TYPE_MISMATCH, SEVERITY_WARNING, callsite_current(),
                   "'%s' of kernel '%s' has another %s on the host", kernel->argument,
                   kernel->kernel, layout->is_struct ? "layout" : "type");
    draft_name_kernel(draft, kernel->kernel, 0);
    OWNED struct text detail = {0};
    text_puts(&detail, "host:   ");
    put_layout(&detail, layout);
    if (host->type.variable)
        text_printf(&detail, ", in '%s'", host->type.variable);
    text_puts(&detail, "\nkernel: ");
    put_layout(&detail, kernel->layout);
    if (mismatch.cause == MISMATCH_SIZE && !kernel->layout->is_struct)
        text_printf(&detail, ", %u bytes", kernel->layout->size_bytes);
    if (mismatch.kernel && layout->is_struct && kernel->layout->is_struct)
        put_difference(&detail, mismatch);
    draft_add(draft, "%s", text_string(&detail));
    add_hint(draft, mismatch, layout, kernel);
    return draft;
}
