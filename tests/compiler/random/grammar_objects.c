/* Atomic objects, collective functions and images.
 *
 * The first 16 counters are shared, and each takes only operations that commute with one another.
 * Counter 16 + id is a work-item's own, as are those from 2048 + id, 3096 + id and 8192 + 2 id. */
#include "grammar.h"

static const struct rule atomic_statement[] = {
    {1, 0, "atomic_@addition(&counters[@choice & 3], (uint)@any);", 0},
    {1, 0, "atomic_max(&counters[4 + (@choice & 1)], (uint)@any);", 0},
    {1, 0, "atomic_min((global int *)&counters[6], (int)@any);", 0},
    {1, 0, "atomic_xor(&counters[7], (uint)@any);", 0},
    {1, 0, "atomic_add(&counters[8], atomic_add(&counters[9], 3));", 0},
    {1, 0, "MIX(atomic_@anyatomic(&counters[16 + id], (uint)@any));", 0},
    {4, LOCAL_MEMORY, "atomic_@addition(&tally[@choice & 3], (uint)@any);", 0},
    {1, 0, "atomic_fetch_@addition(ATOM(uint, @choice & 3), (uint)@any);", 0},
    {1, 0,
     "atomic_fetch_or_explicit(ATOM(uint, 10), 1u << (@any & 31), @order, memory_scope_device);",
     0},
    {1, 0, "atomic_fetch_max_explicit(ATOM(int, 11), (int)@any, @order, memory_scope_device);", 0},
    {1, 0, "atomic_fetch_@addition(ATOM(ulong, 12), (ulong)@any);", 0},
    {2, 0, "@own_atomic", RETYPES},
    {1, 0,
     "{ uint by = @any, old = atomic_load(ATOM(uint, 14)); "
     "while (!atomic_compare_exchange_@strength(ATOM(uint, 14), &old, old + by)); }",
     0},
    {1, 0,
     "{ uint by = @any, old; do old = atomic_or(&counters[14], 0); "
     "while (atomic_cmpxchg(&counters[14], old, old + by) != old); }",
     0},
    {2, LOCAL_MEMORY,
     "atomic_fetch_add_explicit((local atomic_uint *)&tally[@choice & 3], (uint)@any, @order, "
     "memory_scope_work_group);",
     0},
    /* What a work-item sees depends on timing, but it takes away just what it has added. */
    {4, BARRIERS,
     "{ volatile atomic_uint *count = @crowded; atomic_fetch_add(count, 1u); uint seen = @look; "
     "atomic_add(&counters[15], seen); SYNC; atomic_sub(&counters[15], seen); }",
     0},
    /* A ticket lock. The specification does not promise that it ends, but Belay does. */
    {3, BARRIERS,
     "{ uint by = @any; SYNC; if (!l) queue[0] = queue[1] = queue[2] = 0; SYNC;\n"
     "uint ticket = atomic_inc(&queue[0]); while (@serving != ticket); "
     "atomic_add(&queue[2], by); atomic_inc(&queue[1]); SYNC; MIX(queue[2]); }",
     0},
    {0},
};

static const struct rule own_atomic[] = {
    {3, 0, "MIX(atomic_fetch_@update(OWN_ATOM(@wide), (@wide)@any));", 0},
    {1, 0, "MIX(atomic_fetch_@extreme(OWN_ATOM(long), (long)@any));", 0},
    {1, 0,
     "MIX(atomic_exchange_explicit(OWN_ATOM(@wide), (@wide)@any, @order, memory_scope_device));",
     0},
    {2, 0, "{ atomic_store(OWN_ATOM(@wide), (@wide)@any); MIX(atomic_load(OWN_ATOM(@wide))); }", 0},
    {2, 0,
     "{ @wide old = atomic_load(OWN_ATOM(@wide)) + (@any & 1); "
     "MIX(atomic_compare_exchange_strong(OWN_ATOM(@wide), &old, (@wide)h)); MIX(old); }",
     0},
    {0},
};

/* No result depends on the size of a sub-group, which is 1 on the host. */
static const struct rule collective[] = {
    {3, 0, "MIX(work_group_@gathering((@wide)@any));", 0},
    {1, 0, "MIX(work_group_@vote(@condition) != 0);", 0},
    {2, 0,
     "{ uint t = sub_group_reduce_add((uint)@any); "
     "if (!get_sub_group_local_id()) atomic_add(&counters[1], t); }",
     0},
    {1, 0,
     "{ @wide t = @any; MIX(sub_group_scan_inclusive_add(t) - sub_group_scan_exclusive_add(t)); }",
     0},
    {1, 0, "MIX(sub_group_scan_inclusive_add(1u) - get_sub_group_local_id());", 0},
    {1, 0,
     "MIX(sub_group_reduce_add(1u) == get_max_sub_group_size() || "
     "get_sub_group_id() == get_num_sub_groups() - 1);",
     0},
    {0},
};

static const struct rule texel[] = {
    {3, 0, "read_imageui(picture, @clamping, (int2)(@coordinate, @coordinate))", 0},
    {2, 0, "read_imageui(picture, (int2)((int)@anyindex & 15, (int)@choice & 7))", 0},
    {1, 0, "read_imageui(picture, @clamping, (float2)(@coordinate + 0.5f, @coordinate * 0.25f))",
     0},
    {2, 0,
     "read_imageui(picture, @scaling, (float2)(@coordinate * 2 + 1, @coordinate * 2 + 1) / 32)", 0},
    {1, 0, "peek(picture, @clamping, @coordinate)", 0},
    {2, 0, "as_uint4(read_imagei(volume, @clamping, @place_in_depth))", 0},
    {2, 0, "ordinary(read_imagef(layers, @clamping, @place_in_depth))", 0},
    {0},
};

static const struct rule image_statement[] = {
    {3, 0, "MIX(DIGEST16(@texel));", 0},
    {1, 0,
     "{ uint2 t = 0; uint trips = @trips; @walk t += peek(picture, @clamping, j).xw; "
     "MIX(as_ulong(t)); }",
     0},
    {1, 0, "MIX(@image_query);", 0},
    {2, 0, "write_imageui(canvas, (int2)((int)id % 40, (int)id / 40), @texel + (uint)@choice);", 0},
    {1, 0,
     "write_imageui(canvas, (int2)((int)id % 40, (int)id / 40), (uint4)((uint)@any, 7, "
     "(uint)h & 511, 70000));",
     0},
    {0},
};

const struct symbol grammar_objects[] = {
    {"atomic_statement", .rules = atomic_statement},
    {"own_atomic", .rules = own_atomic},
    {"queue", .rules = ONE(LOCAL_MEMORY | ATOMICS, "local uint queue[3];\n", 0)},
    {"order", .words = "memory_order_relaxed;memory_order_acq_rel;memory_order_seq_cst"},
    {"strength", .words = "strong;weak"},
    {"update", .words = "add;sub;and;or;xor;min;max"},
    {"crowded", .words = "ATOM(uint, 0);(local atomic_uint *)tally;(local atomic_uint *)tally"},
    {"look", .words = "atomic_load(count);atomic_fetch_or(count, 0u);"
                      "atomic_load_explicit(count, memory_order_relaxed, memory_scope_device)"},
    {"serving", .words = "atomic_add(&queue[1], 0);atomic_load((local atomic_uint *)&queue[1]);"
                         "atomic_max(&queue[1], 0);atomic_cmpxchg(&queue[1], ticket, ticket)"},
    {"addition", .words = "add;sub"},
    {"anyatomic", .words = "add;or;and;min;xchg"},
    {"collective", .rules = collective},
    {"gathering", .words = "reduce_@reduction;scan_inclusive_@reduction;scan_exclusive_add"},
    {"reduction", .words = "add;min;max"},
    {"vote", .words = "any;all"},
    {"image_parameters", .rules = ONE(IMAGES, ", IMAGE_PARAMETERS", 0)},
    {"texel", .rules = texel},
    {"image_statement", .rules = image_statement},
    {"coordinate", .words = "((int)@anyindex % 20);((int)id - @small);((int)(id & 7));"
                            "(@small - 2);((int)(short)@choice)"},
    {"place_in_depth", .words = "(int4)(@coordinate, (int)@choice % 5, @coordinate, 0)"},
    {"clamping", .words = "sampler;sampler;to_edge;to_border"},
    {"scaling", .words = "repeating;mirroring;scaled_to_border"},
    {"image_query",
     .words = "get_image_width(picture);get_image_height(picture);get_image_depth(volume)"},
    {0},
};
