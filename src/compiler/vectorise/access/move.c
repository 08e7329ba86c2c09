#include "compiler/vectorise/access/move.h"

enum {
    MAX_DENSE_FACTOR = 4, /* elements from lane to lane, up to which shuffles beat single loads */
};

static LLVMValueRef marked(const struct move *move, LLVMValueRef load_or_store)
{
    LLVMSetVolatile(load_or_store, (move->access.flags & ACCESS_VOLATILE) != 0);
    return load_or_store;
}

/* Whether the CPU has masked moves for the component. */
static bool can_mask(const struct move *move)
{
    unsigned least = move->w->unit->target->min_masked_bytes;
    return least && move->component_bytes >= least;
}

bool row_can_be_dense(const struct move *move, int64_t stride)
{
    int64_t distance = llabs(stride), factor = distance / move->component_bytes;
    if (words_can_be_row(move, stride))
        return true;
    return distance % move->component_bytes == 0 && distance >= move->bytes &&
           (factor <= MAX_DENSE_FACTOR || distance == move->bytes) &&
           factor * move->w->width <= MAX_WHOLE_ELEMENTS;
}

void row_extent(const struct move *move, struct row row, int64_t *low, int64_t *span)
{
    int64_t reach = row.stride * (move->w->width - 1);
    *low = MIN(reach, 0);
    *span = llabs(reach) + MAX(row.is_dense ? llabs(row.stride) : 0, move->bytes);
}

static bool is_quads(const struct move *move, int factor)
{
    return factor == (int)move->count && factor % 4 == 0 && move->component_bytes == 4 &&
           move->w->width >= 4 && !move->w->unit->has_whole_vectors;
}

/* Transposes each 4 x 4 block of four vectors, with shuffles that stay within 128 bits. LLVM does
 * not find these for itself. */
static void transpose_quads(struct widener *w, const LLVMValueRef in[4], LLVMValueRef out[4])
{
    static const int patterns[2][4] = {{0, 4, 1, 5}, {0, 1, 4, 5}};
    static const unsigned sources[2][4][2] = {{{0, 1}, {0, 1}, {2, 3}, {2, 3}},
                                              {{0, 2}, {0, 2}, {1, 3}, {1, 3}}};
    LLVMValueRef halfway[4];
    for (unsigned step = 0; step < 2; step++)
        for (unsigned k = 0; k < 4; k++) {
            int indices[ABI_MAX_LANES];
            for (int i = 0; i < (int)w->width; i++)
                indices[i] = i / 4 * 4 + patterns[step][i % 4] % 4 +
                             patterns[step][i % 4] / 4 * (int)w->width + 2 * (int)(k % 2);
            const LLVMValueRef *from = step ? halfway : in;
            (step ? out : halfway)[k] = wide_shuffle(w, from[sources[step][k][0]],
                                                     from[sources[step][k][1]], indices, w->width);
        }
}

static void deinterleave_quads(struct move *move, LLVMValueRef whole)
{
    int indices[ABI_MAX_LANES], count = (int)move->count;
    for (int first = 0; first < count; first += 4) {
        LLVMValueRef rows[4];
        for (int k = 0; k < 4; k++) {
            for (int i = 0; i < (int)move->w->width; i++)
                indices[i] = (i / 4 * 4 + k) * count + first + i % 4;
            rows[k] = wide_shuffle(move->w, whole, NULL, indices, move->w->width);
        }
        transpose_quads(move->w, rows, move->parts + first);
    }
}

/* Shuffling whole halves of registers first, which loads can do, saves one across halves
 * afterwards. */
static void deinterleave_pairs(struct move *move, LLVMValueRef whole)
{
    struct widener *w = move->w;
    LLVMValueRef rows[2];
    int indices[ABI_MAX_LANES];
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < (int)w->width; i++)
            indices[i] = i / 4 * 8 + 4 * k + i % 4;
        rows[k] = wide_shuffle(w, whole, NULL, indices, w->width);
    }
    for (int c = 0; c < 2; c++) {
        for (int i = 0; i < (int)w->width; i++)
            indices[i] = i / 4 * 4 + i % 4 / 2 * (int)w->width + i % 2 * 2 + c;
        move->parts[c] = wide_shuffle(w, rows[0], rows[1], indices, w->width);
    }
}

static LLVMValueRef interleave_quads(struct widener *w, const LLVMValueRef *parts, unsigned count)
{
    LLVMValueRef rows[MAX_COMPONENTS];
    int indices[MAX_WHOLE_ELEMENTS];
    for (unsigned first = 0; first < count; first += 4)
        transpose_quads(w, parts + first, rows + first);
    /* LLVM would merge the shuffles on either side into one, of many more instructions. */
    for (unsigned c = 0; c < count; c++)
        rows[c] = ir_fence(w->ir, rows[c]);
    for (unsigned i = 0; i < count * w->width; i++) {
        unsigned lane = i / count, c = i % count;
        indices[i] = (int)((c / 4 * 4 + lane % 4) * w->width + lane / 4 * 4 + c % 4);
    }
    return wide_shuffle(w, wide_concat(w, rows, count), NULL, indices, count * w->width);
}

/* Takes the parts out of a long vector in which lane i starts at element i * factor, or, if that is
 * negative, as far from the end. */
static void deinterleave(struct move *move, LLVMValueRef whole, int factor)
{
    struct widener *w = move->w;
    if (is_quads(move, factor)) {
        deinterleave_quads(move, whole);
        return;
    }
    if (is_word(move) && factor * move->component_bytes == 4) {
        word_split(move,
                   LLVMBuildBitCast(w->ir->builder, whole, wide_part_type(w, w->ir->i32), ""));
        return;
    }
    if (factor == 2 && move->count == 2 && move->component_bytes == 4 && w->width >= 8 &&
        !w->has_mask_registers && !w->unit->has_whole_vectors) {
        deinterleave_pairs(move, whole);
        return;
    }
    int start = factor < 0 ? -factor * (int)(w->width - 1) : 0, indices[ABI_MAX_LANES];
    for (unsigned c = 0; c < move->count; c++) {
        for (unsigned i = 0; i < w->width; i++)
            indices[i] = start + (int)i * factor + (int)c;
        move->parts[c] = factor == 1 ? whole : wide_shuffle(w, whole, NULL, indices, w->width);
    }
}

/* The reverse. With `is_mask`, each part is `vectors[0]` and the gaps are zero. Each block
 * must build its own: LLVM passes a vector of odd length between blocks element by element. */
static LLVMValueRef interleave(struct move *move, const LLVMValueRef *vectors, int factor,
                               bool is_mask)
{
    struct widener *w = move->w;
    if (factor == 1)
        return vectors[0];
    if (factor == (int)move->count && !is_mask && w->unit->has_whole_vectors)
        return wide_join(w, vectors, move->count);
    if (is_quads(move, factor) && !is_mask)
        return interleave_quads(w, vectors, move->count);
    if (is_word(move) && factor == (int)move->count && w->width >= 4 && !is_mask) {
        LLVMValueRef words = word_join(move, vectors);
        return LLVMBuildBitCast(w->ir->builder, factor == 3 ? words_close_up(w, words) : words,
                                LLVMVectorType(move->component, move->count * w->width), "");
    }
    unsigned step = (unsigned)abs(factor);
    int indices[MAX_WHOLE_ELEMENTS];
    for (unsigned i = 0; i < step * w->width; i++) {
        unsigned lane = factor < 0 ? w->width - 1 - i / step : i / step, c = i % step;
        if (c < move->count)
            indices[i] = (int)((is_mask ? 0 : c * w->width) + lane);
        else
            indices[i] = is_mask ? (int)w->width : -1;
    }
    if (is_mask)
        return wide_shuffle(w, vectors[0], LLVMConstNull(LLVMTypeOf(vectors[0])), indices,
                            step * w->width);
    return wide_shuffle(w, wide_concat(w, vectors, move->count), NULL, indices, step * w->width);
}

static LLVMValueRef dense_flags(struct move *move, int factor)
{
    struct widener *w = move->w;
    LLVMValueRef mask = w->mask ? w->mask : ir_int(w->mask_type, -1);
    return mask_flags(w, interleave(move, &mask, factor, true));
}

static LLVMValueRef call_masked(struct ir *ir, const char *name, LLVMTypeRef data,
                                LLVMValueRef *args, unsigned pointer)
{
    LLVMTypeRef types[] = {data, LLVMTypeOf(args[pointer])};
    return ir_call(ir, ir_declare_intrinsic(ir, name, types, COUNT(types)), args, 3);
}

static void load_dense(struct move *move, struct row row, LLVMValueRef start)
{
    struct widener *w = move->w;
    if (words_can_be_row(move, row.stride)) {
        LLVMValueRef words = words_load_row(move, start, row.stride);
        if (is_word(move))
            word_split(move, words);
        else
            move->parts[0] =
                LLVMBuildBitCast(w->ir->builder, words, wide_part_type(w, move->component), "");
        return;
    }
    int factor = (int)(row.stride / move->component_bytes);
    LLVMTypeRef type = LLVMVectorType(move->component, (unsigned)abs(factor) * w->width);
    deinterleave(move, marked(move, ir_load(w->ir, type, start)), factor);
}

/* Where each lane is: in a row, or at an index that has been spilled to buffer 0. */
struct places {
    LLVMValueRef base;
    int64_t scale;
    LLVMTypeRef index_type; /* NULL for a row */
};

static LLVMValueRef place_of(struct widener *w, struct places places, LLVMValueRef lane)
{
    struct ir *ir = w->ir;
    LLVMValueRef index =
        places.index_type
            ? LLVMBuildSExt(ir->builder, lanes_get(w, 0, places.index_type, lane), ir->i64, "")
            : lane;
    return ir_offset(ir, places.base, ir_binary_int(ir, LLVMMul, index, places.scale));
}

static LLVMValueRef load_scalars(struct move *move, struct places places, LLVMTypeRef type)
{
    struct widener *w = move->w;
    LLVMValueRef whole = LLVMGetPoison(LLVMVectorType(type, w->width));
    for (unsigned i = 0; i < w->width; i++)
        whole = ir_with_component(
            w->ir, whole, i,
            marked(move, ir_load(w->ir, type, place_of(w, places, ir_i64(w->ir, i)))));
    return whole;
}

/* No instruction loads three bytes, so they take two. */
static void load_each_triple(struct move *move, struct places places)
{
    struct ir *ir = move->w->ir;
    word_split(move, ir_resize(ir, load_scalars(move, places, LLVMInt16TypeInContext(ir->context)),
                               wide_part_type(move->w, ir->i32)));
    places.base = ir_offset(ir, places.base, ir_i64(ir, 2));
    move->parts[2] = load_scalars(move, places, ir->i8);
}

/* Loads every lane, active or not. */
static void load_each(struct move *move, struct places places)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef loaded[ABI_MAX_LANES] = {0};
    /* Short vectors are loaded as one integer each, which inserts into a register in one
     * instruction. */
    bool is_packed = move->count > 1 && move->bytes <= 8 && (move->bytes & (move->bytes - 1)) == 0;
    LLVMTypeRef type = is_packed ? LLVMIntTypeInContext(ir->context, 8 * (unsigned)move->bytes)
                                 : move->access.type;
    if (move->bytes == 3) {
        load_each_triple(move, places);
        return;
    }
    if (ir_is_vector(type)) {
        for (unsigned i = 0; i < w->width; i++)
            loaded[i] = marked(move, ir_load(ir, type, place_of(w, places, ir_i64(ir, i))));
        deinterleave(move, wide_concat(w, loaded, w->width), (int)move->count);
        return;
    }
    LLVMValueRef whole = load_scalars(move, places, type);
    deinterleave(move,
                 LLVMBuildBitCast(ir->builder, whole,
                                  LLVMVectorType(move->component, move->count * w->width), ""),
                 (int)move->count);
}

struct ways begin_first_way(struct ir *ir, LLVMValueRef test, bool is_doubtful)
{
    if (!test)
        return (struct ways){0};
    LLVMBasicBlockRef after = ir_new_block(ir, ""), second = ir_new_block(ir, "slow"),
                      first = ir_new_block(ir, "quick");
    if (is_doubtful)
        LLVMBuildCondBr(ir->builder, test, first, second);
    else
        ir_branch_usually(ir, test, first, second);
    ir_at_end(ir, first);
    return (struct ways){second, after};
}

/* Builds the two sides of `if (all lanes are active)`, or only the first if that is known. */
static struct ways begin_all_lanes(struct widener *w)
{
    return begin_first_way(w->ir, w->mask ? mask_all(w, w->mask) : NULL, true);
}

static bool begin_some_lanes(struct ir *ir, struct ways blocks)
{
    if (!blocks.second)
        return false;
    ir_jump(ir, blocks.after, blocks.second);
    return true;
}

/* The values wait in the frame one lane after another, so that each lane takes one load and one
 * store. */
static LLVMValueRef stage_values(struct move *move)
{
    struct widener *w = move->w;
    LLVMValueRef data = MEMORY_IN_FRAME(w->unit, data);
    if (move->count * w->width <= MAX_WHOLE_ELEMENTS) {
        ir_store(w->ir, interleave(move, move->parts, (int)move->count, false), data);
        return data;
    }
    for (unsigned i = 0; i < w->width; i++)
        for (unsigned c = 0; c < move->count; c++)
            ir_store(w->ir, ir_component(w->ir, move->parts[c], i),
                     ir_offset(w->ir, data,
                               ir_int(w->ir->i64, i * move->bytes + c * move->component_bytes)));
    return data;
}

static void store_lane(struct move *move, struct places places, LLVMValueRef staged,
                       LLVMValueRef lane)
{
    struct ir *ir = move->w->ir;
    LLVMValueRef value =
        ir_load(ir, move->access.type,
                ir_offset(ir, staged, ir_binary_int(ir, LLVMMul, lane, move->bytes)));
    marked(move, ir_store(ir, value, place_of(move->w, places, lane)));
}

static void store_active_lanes(struct move *move, struct places places, LLVMValueRef staged)
{
    struct lane_loop loop = lanes_begin(move->w);
    store_lane(move, places, staged, loop.lane);
    lanes_end(move->w, loop);
}

static void store_each(struct move *move, struct places places)
{
    struct widener *w = move->w;
    LLVMValueRef staged = stage_values(move);
    struct ways blocks = begin_all_lanes(w);
    for (unsigned i = 0; i < w->width; i++)
        store_lane(move, places, staged, ir_i64(w->ir, i));
    if (begin_some_lanes(w->ir, blocks)) {
        store_active_lanes(move, places, staged);
        ir_jump(w->ir, blocks.after, blocks.after);
    }
}

/* Whole cache lines of a streamed buffer go straight to memory, which saves reading them first. */
static void store_whole(struct move *move, int factor, LLVMValueRef start)
{
    struct ir *ir = move->w->ir;
    LLVMBasicBlockRef after = NULL;
    unsigned line_bytes = move->w->unit->target->line_bytes;
    if (move->object && move->object->is_streamed &&
        move->bytes * move->w->width % line_bytes == 0) {
        after = ir_new_block(ir, "");
        LLVMBasicBlockRef plain = ir_new_block(ir, ""), streamed = ir_new_block(ir, "streamed");
        LLVMValueRef within = ir_binary_int(
            ir, LLVMAnd, LLVMBuildPtrToInt(ir->builder, start, ir->i64, ""), line_bytes - 1);
        LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntEQ, within, 0), streamed, plain);
        ir_at_end(ir, streamed);
        LLVMValueRef store =
            marked(move, ir_store(ir, interleave(move, move->parts, factor, false), start));
        LLVMSetAlignment(store, line_bytes);
        LLVMMetadataRef one = LLVMValueAsMetadata(ir_i32(ir, 1));
        ir_set_metadata(ir, store, "nontemporal", LLVMMDNodeInContext2(ir->context, &one, 1));
        ir_jump(ir, after, plain);
    }
    marked(move, ir_store(ir, interleave(move, move->parts, factor, false), start));
    if (after)
        ir_jump(ir, after, after);
}

/* No other thread uses the arena, so a store to it may rewrite what lies between and beside the
 * active lanes. Without mask registers a masked store may be slow, so it is avoided when all lanes
 * are active. */
static void store_dense(struct move *move, struct row row, LLVMValueRef start, struct places places)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    int factor = (int)(row.stride / move->component_bytes);
    bool has_gaps = llabs(row.stride) > move->bytes;
    bool can_blend =
        row.is_readable && (object_is_in_arena(move->object) || move->access.space == SPACE_LOCAL);
    if (has_gaps && !can_blend && !w->has_mask_registers) {
        store_each(move, places);
        return;
    }
    if (move->may_clobber && !has_gaps) {
        store_whole(move, factor, start);
        return;
    }
    bool is_always_masked = has_gaps || (w->mask && (w->has_mask_registers || can_blend) &&
                                         !(move->object && move->object->is_streamed));
    struct ways blocks = {0};
    if (!is_always_masked) {
        blocks = begin_all_lanes(w);
        store_whole(move, factor, start);
        if (!begin_some_lanes(ir, blocks))
            return;
    }
    LLVMValueRef whole = interleave(move, move->parts, factor, false);
    if (can_blend && !w->has_mask_registers)
        marked(move, ir_store(ir,
                              ir_select(ir, dense_flags(move, factor), whole,
                                        LLVMBuildFreeze(ir->builder,
                                                        ir_load(ir, LLVMTypeOf(whole), start), "")),
                              start));
    else if (can_mask(move))
        call_masked(ir, "llvm.masked.store", LLVMTypeOf(whole),
                    (LLVMValueRef[]){whole, start, dense_flags(move, factor)}, 1);
    else
        store_active_lanes(move, places, stage_values(move));
    if (blocks.second)
        ir_jump(ir, blocks.after, blocks.after);
}

void move_row(struct move *move, struct row row, LLVMValueRef address)
{
    struct widener *w = move->w;
    struct places places = {address, row.stride, NULL};
    int64_t low, span;
    row_extent(move, row, &low, &span);
    LLVMValueRef start = ir_offset(w->ir, address, ir_int(w->ir->i64, low));
    if (move->access.value && row.is_dense) {
        store_dense(move, row, start, places);
    } else if (move->access.value) {
        store_each(move, places);
    } else if (row.is_dense) {
        load_dense(move, row, start);
    } else if (row.stride) {
        load_each(move, places);
    } else {
        LLVMValueRef value = marked(move, ir_load(w->ir, move->access.type, address));
        for (unsigned c = 0; c < move->count; c++)
            move->parts[c] = wide_splat(w, ir_component(w->ir, value, c));
    }
}

static void gather(struct move *move, LLVMValueRef base, LLVMValueRef indices, int64_t scale)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMTypeRef lane_type = move->count == 1
                                ? move->component
                                : LLVMIntTypeInContext(ir->context, 8 * (unsigned)move->bytes);
    LLVMTypeRef type = LLVMVectorType(lane_type, w->width);
    LLVMValueRef pointers = LLVMBuildGEP2(
        ir->builder, LLVMIntTypeInContext(ir->context, 8 * (unsigned)scale), base, &indices, 1, "");
    LLVMValueRef whole =
        call_masked(ir, "llvm.masked.gather", type,
                    (LLVMValueRef[]){pointers, mask_flags(w, w->mask), LLVMConstNull(type)}, 0);
    LLVMAddCallSiteAttribute(
        whole, 1,
        LLVMCreateEnumAttribute(ir->context, ir_attribute_kind("align"), (uint64_t)move->bytes));
    deinterleave(move,
                 LLVMBuildBitCast(ir->builder, whole,
                                  LLVMVectorType(move->component, move->count * w->width), ""),
                 (int)move->count);
}

/* Where the inactive lanes read: at the base if they may, which costs less to arrange, and
 * otherwise where the first active lane does. */
static LLVMValueRef idle_indices(struct widener *w, LLVMValueRef indices, bool is_base_valid)
{
    if (is_base_valid)
        return LLVMConstNull(LLVMTypeOf(indices));
    return wide_splat(
        w, LLVMBuildExtractElement(w->ir->builder, indices, mask_first_lane(w, w->mask), ""));
}

void move_scattered(struct move *move, LLVMValueRef base, bool is_base_valid, LLVMValueRef indices,
                    int64_t scale)
{
    struct widener *w = move->w;
    bool is_load = !move->access.value;
    if (unit_has(w->unit, VARIANT_FAST_GATHER) && is_load &&
        (move->bytes == 4 || move->bytes == 8) && w->unit->target->has_gathers && w->width >= 4 &&
        !(move->access.flags & ACCESS_VOLATILE)) {
        gather(move, base, indices, scale);
        return;
    }
    if (is_load && w->mask)
        indices = mask_blend(w, w->mask, indices, idle_indices(w, indices, is_base_valid));
    lanes_spill(w, 0, LLVMGetElementType(LLVMTypeOf(indices)), indices);
    struct places places = {base, scale, LLVMGetElementType(LLVMTypeOf(indices))};
    if (is_load)
        load_each(move, places);
    else
        store_each(move, places);
}

/* Each lane loads a word, which starts a byte early wherever there is one. */
void move_scattered_triples(struct move *move, LLVMValueRef base, LLVMValueRef indices)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef has_room = ir_compare_int(ir, LLVMIntSGT, indices, 0);
    struct move whole = *move;
    whole.access.type = whole.component = ir->i32;
    whole.component_bytes = whole.bytes = sizeof(uint32_t);
    whole.count = 1;
    move_scattered(&whole, base, true,
                   ir_binary(ir, LLVMAdd, indices,
                             LLVMBuildSExt(ir->builder, has_room, LLVMTypeOf(indices), "")),
                   1);
    word_split(move, ir_select(ir, has_room, ir_binary_int(ir, LLVMLShr, whole.parts[0], 8),
                               whole.parts[0]));
}
