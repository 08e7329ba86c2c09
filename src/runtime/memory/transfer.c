#include "runtime/memory/transfer.h"

#include <string.h>

#include "cpu/shadow/contents.h"
#include "runtime/memory/host_view.h"

enum {
    BRIEF_BYTES = 128 << 10, /* about what one thread moves while another wakes up */
    BRIEF_ROWS = 1024,
    MIN_PIECE_BYTES = 256 << 10,
    PIECES_PER_THREAD = 4,
};

/* The box's bytes are numbered row by row, and threads take pieces of that range in turn. */
struct transfer {
    struct transfer_box box;
    struct place to, from; /* `from.start` is NULL in a fill */
    size_t total_bytes, piece_bytes;
    atomic_size_t next_byte;
    const struct callsite *read_at; /* if the host reads contents that are followed */
    bool is_one_byte, is_from_svm;
    char pattern[MAX_PATTERN_BYTES]; /* repeated to this length */
};

cl_int place_settle_pitches(struct place *place, struct transfer_box box, const char *role)
{
    if (!place->row_pitch)
        place->row_pitch = box.row_bytes;
    if (place->row_pitch < box.row_bytes)
        return refuse(CL_INVALID_VALUE, "the %s's row pitch, %zu, is less than a row's %zu bytes",
                      role, place->row_pitch, box.row_bytes);
    size_t slice_bytes = saturating_multiply(place->row_pitch, box.rows);
    if (!place->slice_pitch)
        place->slice_pitch = slice_bytes;
    if (slice_bytes == SIZE_MAX ||
        saturating_multiply(place->slice_pitch, box.slices) > PTRDIFF_MAX)
        return refuse(CL_INVALID_VALUE, "the %s's pitches are larger than any memory", role);
    if (place->slice_pitch < slice_bytes)
        return refuse(CL_INVALID_VALUE,
                      "the %s's slice pitch, %zu, is less than a slice's %zu bytes", role,
                      place->slice_pitch, slice_bytes);
    return CL_SUCCESS;
}

struct box place_box(struct place place, struct transfer_box box)
{
    return box_of_rect((size_t[]){(uintptr_t)place.start, 0, 0},
                       (size_t[]){box.row_bytes, box.rows, box.slices}, place.row_pitch,
                       place.slice_pitch);
}

static char *row_start(const struct transfer_box *box, const struct place *place, size_t row)
{
    return place->start + row % box->rows * place->row_pitch + row / box->rows * place->slice_pitch;
}

static void fill_row(const struct transfer *transfer, char *to, size_t size_bytes)
{
    if (transfer->is_one_byte) {
        memset(to, transfer->pattern[0], size_bytes);
        return;
    }
    char pattern[MAX_PATTERN_BYTES]; /* a copy that the stores cannot alias stays in registers */
    memcpy(pattern, transfer->pattern, sizeof pattern);
    for (; size_bytes >= sizeof pattern; size_bytes -= sizeof pattern, to += sizeof pattern)
        memcpy(to, pattern, sizeof pattern);
    memcpy(to, transfer->pattern, size_bytes);
}

static void move_piece(const struct transfer *transfer, size_t first, size_t size_bytes)
{
    const struct transfer_box *box = &transfer->box;
    size_t column = first % box->row_bytes;
    for (size_t row = first / box->row_bytes; size_bytes; row++) {
        size_t length = MIN(size_bytes, box->row_bytes - column);
        char *to = row_start(box, &transfer->to, row) + column;
        const char *from =
            transfer->from.start ? row_start(box, &transfer->from, row) + column : NULL;
        if (!from)
            fill_row(transfer, to, length);
        else if (from != to) /* as it is when a CL_MEM_USE_HOST_PTR buffer is read into itself */
            memmove(to, from, length);
        size_bytes -= length;
        column = 0;
    }
}

/* The application's own memory is always initialised, even where it is a mapping of a buffer or
 * SVM. */
static void follow_contents(const struct transfer *transfer)
{
    const struct transfer_box *box = &transfer->box;
    if (transfer->read_at) {
        struct readback read = view_describe(transfer->is_from_svm ? NULL : transfer->from.owner,
                                             place_box(transfer->from, *box), transfer->read_at);
        contents_check_readback(read);
    }
    for (size_t row = 0; row < box->rows * box->slices; row++)
        contents_copy(row_start(box, &transfer->to, row),
                      transfer->from.owner && transfer->to.owner
                          ? row_start(box, &transfer->from, row)
                          : NULL,
                      box->row_bytes);
}

static void move_pieces(void *payload)
{
    struct transfer *transfer = payload;
    for (;;) {
        size_t first = atomic_fetch_add(&transfer->next_byte, transfer->piece_bytes);
        if (first >= transfer->total_bytes)
            return;
        if (!first && contents_are_followed())
            follow_contents(transfer);
        move_piece(transfer, first, MIN(transfer->piece_bytes, transfer->total_bytes - first));
    }
}

static bool is_packed(struct transfer_box box, struct place place)
{
    return !place.start || ((box.rows == 1 || place.row_pitch == box.row_bytes) &&
                            (box.slices == 1 || place.slice_pitch == box.row_bytes * box.rows));
}

static void plan(struct transfer *transfer, unsigned threads)
{
    struct transfer_box box = transfer->box;
    transfer->total_bytes = box.row_bytes * box.rows * box.slices;
    if (is_packed(box, transfer->to) && is_packed(box, transfer->from))
        transfer->box = box_of_bytes(transfer->total_bytes);
    /* Whole patterns, so that each piece of a fill starts at the start of one. */
    size_t share = transfer->total_bytes / ((size_t)threads * PIECES_PER_THREAD);
    transfer->piece_bytes = MAX(ROUND_UP(share, MAX_PATTERN_BYTES), MIN_PIECE_BYTES);
}

void transfer_copy_now(struct transfer_box box, struct place to, struct place from)
{
    struct transfer transfer = {.box = box, .to = to, .from = from};
    plan(&transfer, 1);
    move_pieces(&transfer);
}

static cl_int enqueue(struct queue *queue, cl_command_type type, struct transfer *transfer,
                      struct sync sync)
{
    static const struct action action = {.work = move_pieces};
    unsigned threads = queue->device->compute_units;
    plan(transfer, threads);
    transfer->is_from_svm = type == CL_COMMAND_SVM_MEMCPY;
    if (transfer->from.owner && !transfer->to.owner && contents_are_followed())
        transfer->read_at = callsite_current();
    void *uses[] = {transfer->to.owner, transfer->from.owner};
    struct command_request request = {
        .type = type,
        .action = &action,
        .payload = transfer,
        .payload_bytes =
            transfer->from.start ? offsetof(struct transfer, pattern) : sizeof *transfer,
        .uses = uses,
        .use_count = COUNT(uses),
        .parallelism = (unsigned)MIN(transfer->total_bytes / transfer->piece_bytes, threads),
        .is_brief = transfer->total_bytes <= BRIEF_BYTES &&
                    transfer->box.rows * transfer->box.slices <= BRIEF_ROWS,
    };
    return command_enqueue(queue, &request, sync);
}

cl_int transfer_enqueue_copy(struct queue *queue, cl_command_type type, struct transfer_box box,
                             struct place to, struct place from, struct sync sync)
{
    struct transfer transfer = {.box = box, .to = to, .from = from};
    return enqueue(queue, type, &transfer, sync);
}

cl_int transfer_enqueue_mem_copy(struct queue *queue, cl_command_type type, struct transfer_box box,
                                 struct place to, struct place from, struct sync sync)
{
    if (mem_root(to.owner) == mem_root(from.owner) &&
        box_overlaps(place_box(to, box), place_box(from, box)))
        return refuse(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return transfer_enqueue_copy(queue, type, box, to, from, sync);
}

cl_int transfer_check_pattern(struct pattern pattern, size_t position, size_t size_bytes)
{
    size_t unit = pattern.size_bytes;
    if (!pattern.bytes)
        return refuse(CL_INVALID_VALUE, "the pattern is NULL");
    if (!unit || unit > MAX_PATTERN_BYTES || (unit & (unit - 1)))
        return refuse(CL_INVALID_VALUE, "the pattern's size, %zu, is not a power of two up to %d",
                      unit, MAX_PATTERN_BYTES);
    if (position % unit || size_bytes % unit)
        return refuse(CL_INVALID_VALUE,
                      "the fill's start and size must be multiples of the pattern's %zu bytes",
                      unit);
    return CL_SUCCESS;
}

cl_int transfer_enqueue_fill(struct queue *queue, cl_command_type type, struct transfer_box box,
                             struct place to, struct pattern pattern, struct sync sync)
{
    struct transfer transfer = {.box = box, .to = to};
    for (size_t i = 0; i < MAX_PATTERN_BYTES; i += pattern.size_bytes)
        memcpy(&transfer.pattern[i], pattern.bytes, pattern.size_bytes);
    transfer.is_one_byte = !memcmp(transfer.pattern, transfer.pattern + 1, MAX_PATTERN_BYTES - 1);
    return enqueue(queue, type, &transfer, sync);
}
