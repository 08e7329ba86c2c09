#include "launch/readback.h"

#include <inttypes.h>

#include "base/macros.h"
#include "report/finding.h"

enum { MAX_WRITERS = 16, SHOWN_GAPS = 3, LEAST_PITCH_UNIT = 16, MOST_PITCH_UNIT = 512 };

static bool overlaps(struct stretch one, struct stretch other)
{
    return one.start < other.end && other.start < one.end;
}

/* The gaps of an earlier writer may still be there, and so may its padding. */
void writers_add(struct writers *writers, struct last_writer writer)
{
    size_t kept = 0;
    ARRAY_FOR_EACH(old, &writers->latest) {
        bool is_replaced = overlaps(old->bytes, writer.bytes);
        if (is_replaced) {
            writer.explains_gaps |= old->explains_gaps;
            writer.element_bytes = old->element_bytes && writer.element_bytes
                                       ? MAX(old->element_bytes, writer.element_bytes)
                                       : 0;
        }
        if (!is_replaced && (old > writers->latest.items || writers->latest.count < MAX_WRITERS))
            writers->latest.items[kept++] = *old;
        else if (old->bytes.start < writer.bytes.start || old->bytes.end > writer.bytes.end)
            writers->has_forgotten = true;
    }
    writers->latest.count = kept;
    if (!ARRAY_PUSH(&writers->latest, writer))
        writers->has_forgotten = true;
}

void writers_free(struct writers *writers)
{
    ARRAY_FREE(&writers->latest);
}

/* ---- Finding the gaps ---- */

/* Runs of whole elements without a value, in the part of a read that lies in `within`. Padding is
 * less than an element, and so never counts. Stretches here are of elements. */
struct gaps {
    struct stretch within; /* in bytes */
    uint64_t origin, element_bytes;
    struct stretch read, first[SHOWN_GAPS], last;
    uint64_t count, elements, read_elements;
    bool is_irregular; /* their lengths or their distances differ */
};

static uint64_t length_of(struct stretch stretch)
{
    return stretch.end - stretch.start;
}

static struct stretch elements_in(const struct gaps *gaps, struct stretch bytes)
{
    uint64_t start = DIVIDE_UP(bytes.start - gaps->origin, gaps->element_bytes);
    return (struct stretch){start, MAX(start, (bytes.end - gaps->origin) / gaps->element_bytes)};
}

static void add_gap(struct gaps *gaps, struct stretch gap)
{
    if (!length_of(gap))
        return;
    if (gaps->count)
        gaps->is_irregular |= length_of(gap) != length_of(gaps->last);
    if (gaps->count > 1)
        gaps->is_irregular |=
            gap.start - gaps->last.start != gaps->first[1].start - gaps->first[0].start;
    if (gaps->count < SHOWN_GAPS)
        gaps->first[gaps->count] = gap;
    gaps->last = gap;
    gaps->count++;
    gaps->elements += length_of(gap);
}

static void search_row(struct gaps *gaps, struct stretch row, struct unset_bytes unset)
{
    row = (struct stretch){MAX(row.start, gaps->within.start), MIN(row.end, gaps->within.end)};
    if (row.start >= row.end)
        return;
    struct stretch elements = elements_in(gaps, row);
    gaps->read =
        (struct stretch){gaps->read_elements ? gaps->read.start : elements.start, elements.end};
    gaps->read_elements += length_of(elements);
    for (struct stretch found; length_of(found = unset.find(unset.state, row));
         row.start = found.end)
        if (length_of(found) >= gaps->element_bytes)
            add_gap(gaps, elements_in(gaps, found));
}

static void search(struct gaps *gaps, struct box box, struct unset_bytes unset)
{
    for (size_t slice = 0; slice < box.slices; slice++)
        for (size_t row = 0; row < box.rows; row++) {
            uint64_t start = box.offset + slice * box.slice_pitch + row * box.row_pitch;
            search_row(gaps, (struct stretch){start, start + box.width}, unset);
        }
}

/* ---- What their shape says ---- */

static bool is_argument(const struct last_writer *writer, uint64_t number)
{
    for (size_t i = 0; number && i < COUNT(writer->scalars); i++)
        if (writer->scalars[i] == number)
            return true;
    return false;
}

/* How many elements are written at the start of each row, if every row ends in a gap; else 0. A
 * single gap at the end makes one row. */
static uint64_t row_head(const struct gaps *gaps)
{
    uint64_t head = gaps->first[0].start - gaps->read.start;
    return !gaps->is_irregular && gaps->last.end == gaps->read.end &&
                   gaps->count * (head + length_of(gaps->last)) == length_of(gaps->read)
               ? head
               : 0;
}

static uint64_t item_count(const struct last_writer *writer)
{
    return writer->global_size[0] * writer->global_size[1] * writer->global_size[2];
}

/* With its sizes the wrong way round, a guarded launch writes a square. */
static bool is_transposed(const struct gaps *gaps, const struct last_writer *writer)
{
    uint64_t across = writer->global_size[0], down = writer->global_size[1], head = row_head(gaps);
    if (!head || down == 1 || across == down || item_count(writer) != gaps->read_elements)
        return false;
    return across < down ? head == across && gaps->count == across
                         : gaps->count == 1 && head == down * down;
}

static bool is_pitch(uint64_t row_bytes, uint64_t pitch_bytes)
{
    for (uint64_t unit = LEAST_PITCH_UNIT; unit <= MOST_PITCH_UNIT; unit *= 2)
        if (ROUND_UP(row_bytes, unit) == pitch_bytes)
            return true;
    return false;
}

/* Triples in fours, rows up to an aligned pitch, or a buffer that was rounded up with the range. */
static bool is_padding(const struct gaps *gaps, const struct last_writer *writer)
{
    uint64_t head = row_head(gaps), rest = length_of(gaps->last);
    if (!head || is_transposed(gaps, writer))
        return false;
    if (gaps->count == 1)
        return is_argument(writer, head) && item_count(writer) == gaps->read_elements;
    return (head == 3 && rest == 1) ||
           ((is_argument(writer, head) || head == writer->global_size[0]) && rest < head &&
            is_pitch(head * gaps->element_bytes, (head + rest) * gaps->element_bytes));
}

static bool is_border(const struct gaps *gaps)
{
    return gaps->count > 1 && gaps->first[0].start == gaps->read.start &&
           gaps->last.end == gaps->read.end && length_of(gaps->first[0]) == length_of(gaps->last) &&
           2 * gaps->elements < gaps->read_elements;
}

/* ---- Words ---- */

static void put_element(struct text *out, const struct readback *read, const struct gaps *gaps,
                        const struct last_writer *writer, uint64_t element)
{
    if (!read->pixel_bytes) {
        text_printf(out, "%s[%" PRIu64 "]", writer->argument, element);
        return;
    }
    uint64_t offset = gaps->origin + element * gaps->element_bytes - read->image_start,
             slice = read->slice_pitch ? offset / read->slice_pitch : 0;
    offset -= slice * read->slice_pitch;
    text_printf(out, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")",
                offset % read->row_pitch / read->pixel_bytes, offset / read->row_pitch, slice);
}

static void put_gaps(struct text *out, const struct readback *read, const struct gaps *gaps,
                     const struct last_writer *writer)
{
    text_printf(out, "%" PRIu64 " of the %" PRIu64 " %s read %s no value: ", gaps->elements,
                gaps->read_elements, read->pixel_bytes ? "pixels" : "elements",
                gaps->elements == 1 ? "has" : "have");
    for (uint64_t i = 0; i < MIN(gaps->count, (uint64_t)SHOWN_GAPS); i++) {
        text_puts(out, i ? ", " : "");
        put_element(out, read, gaps, writer, gaps->first[i].start);
        if (length_of(gaps->first[i]) == 1)
            continue;
        text_puts(out, " to ");
        put_element(out, read, gaps, writer, gaps->first[i].end - 1);
    }
    if (gaps->count <= SHOWN_GAPS)
        return;
    text_puts(out, ", and more up to ");
    put_element(out, read, gaps, writer, gaps->last.end - 1);
}

static void put_hint(struct text *hint, const struct gaps *gaps, const struct last_writer *writer)
{
    if (is_transposed(gaps, writer)) {
        text_puts(hint,
                  "only a square is written: the two global sizes may be the wrong way round");
        return;
    }
    if (is_border(gaps))
        text_puts(hint, "they are a border, such as a stencil leaves. ");
    else if (gaps->count == 1 && row_head(gaps) == item_count(writer))
        text_puts(hint, "each work-item has written one, so the global size may be too small. ");
    text_printf(hint,
                "%s a GPU they hold anything. If the host ignores them, all is well: to be rid of "
                "this warning, read only the rest, or fill the memory first",
                hint->length ? "On" : "on");
}

static void put_writer(struct text *out, const struct last_writer *writer)
{
    text_printf(out,
                "kernel '%s' was the last that could write them, with a global size of %" PRIu64,
                writer->kernel, writer->global_size[0]);
    for (unsigned dim = 1; dim < MIN(writer->work_dim, COUNT(writer->global_size)); dim++)
        text_printf(out, " x %" PRIu64, writer->global_size[dim]);
}

static bool judge_writer(const struct readback *read, const struct last_writer *writer,
                         struct unset_bytes unset, struct readback_words *words)
{
    struct gaps gaps = {.within = writer->bytes,
                        .origin = writer->origin,
                        .element_bytes = MAX(writer->element_bytes, read->pixel_bytes)};
    if (writer->explains_gaps || !writer->element_bytes)
        return false;
    search(&gaps, read->box, unset);
    if (!gaps.count || (!read->pixel_bytes && is_padding(&gaps, writer)))
        return false;
    text_printf(&words->title, "the host reads back %s of '%s' that nothing wrote",
                read->pixel_bytes ? "pixels" : "elements", writer->argument);
    put_gaps(&words->detail, read, &gaps, writer);
    text_puts(&words->detail, "\n");
    put_writer(&words->detail, writer);
    put_hint(&words->hint, &gaps, writer);
    words->writer = *writer;
    return true;
}

/* Memory that only the host has written in part is a pool, and the host knows what is where. */
static bool judge_untouched(const struct readback *read, struct unset_bytes unset,
                            struct readback_words *words)
{
    struct stretch start = {read->box.offset, read->box.offset + 1};
    struct gaps gaps = {.within = {0, UINT64_MAX}, .element_bytes = 1};
    if (read->may_be_staging || !box_extent(read->box) ||
        !length_of(unset.find(unset.state, start)))
        return false;
    search(&gaps, read->box, unset);
    if (gaps.elements < gaps.read_elements)
        return false;
    text_puts(&words->title, "the host reads back memory that nothing wrote");
    text_printf(&words->detail,
                "none of the %" PRIu64 " bytes read has a value, and no kernel that could write "
                "them has run",
                gaps.elements);
    text_puts(&words->hint, "on a GPU they hold anything. If results are expected here, see that "
                            "this is the object that the kernel writes, and that it runs first");
    return true;
}

bool readback_judge(const struct readback *read, const struct writers *writers,
                    struct unset_bytes unset, struct readback_words *words)
{
    struct stretch extent = {read->box.offset, read->box.offset + box_extent(read->box)};
    bool has_writer = writers->has_forgotten;
    ARRAY_FOR_EACH(writer, &writers->latest) {
        if (!overlaps(writer->bytes, extent))
            continue;
        has_writer = true;
        if (judge_writer(read, writer, unset, words))
            return true;
    }
    return !has_writer && judge_untouched(read, unset, words);
}

void readback_report(const struct readback *read, const struct readback_words *words)
{
    OWNED struct text launch = {0};
    text_printf(&launch, "kernel '%s' enqueued", words->writer.kernel);
    struct finding finding = {.kind = KIND_UNINITIALIZED_READ,
                              .severity = SEVERITY_WARNING,
                              .title = text_string(&words->title),
                              .detail = text_string(&words->detail),
                              .hint = text_string(&words->hint),
                              .site = read->site};
    struct related_call *related = finding.related;
    if (words->writer.enqueued)
        *related++ = (struct related_call){text_string(&launch), words->writer.enqueued};
    if (read->created)
        *related = (struct related_call){"created", read->created};
    finding_report(&finding);
}

void readback_words_free(struct readback_words *words)
{
    text_free(&words->title);
    text_free(&words->detail);
    text_free(&words->hint);
}
