/* Constants of every type, reinterpretation, and vectors that are taken apart. */
#include "grammar.h"

/* A value of the type @shape. Reals are only moved, so that even a NaN keeps its bits. */
static const struct rule shaped[] = {
    {3, 0, "((@shape)(@component))", 0},
    {3, 0, "((@shape)(@components))", 0},
    {3, VARIES, "AT(@shape)[@anyindex & 255]", 0},
    {10, DEEPENS, "as_@shape(@reshaped)", 0},
    {1, DEEPENS, "PUN(@shape, @reshaped)", 0},
    {2, DEEPENS | INTEGRAL, "((@shape)(@shaped @logic @shaped))", 0},
    {1, DEEPENS | INTEGRAL, "((@shape)~@shaped)", 0},
    {1, DEEPENS | INTEGRAL, "((@shape)(@shaped >> (@scalar)@small))", 0},
    {2, DEEPENS | SEVERAL, "(@shaped).s@picks", 0},
    {3, DEEPENS | FOUR, "((@shape)(as_@scalar3(@reshaped), @component))", 0},
    {1, DEEPENS | FOUR, "((@shape)(@component, as_@scalar3((@reshaped_four).xzw)))", 0},
    {1, DEEPENS | VARIES, "((@shape)(@agreed ? @shaped : @shaped))", 0},
    {1, DEEPENS | VARIES, "((@shape)(id & @small ? @shaped : @shaped))", 0},
    {0},
};

static const struct rule component[] = {
    {6, INTEGRAL, "(@scalar)@literal", 0},
    {1, INTEGRAL | VARIES, "(@scalar)@variable", 0},
    {6, FRACTIONAL, "(@scalar)@fixed_real", 0},
    {0},
};

/* An integer that holds all bits of a value, or some of them. */
static const struct rule digested[] = {
    {6, 0, "DIGEST@size(@shaped)", 0},
    {2, INTEGRAL | SEVERAL, "(@shaped).s@pick", 0},
    {2, INTEGRAL | SEVERAL, "({ @shape t = @shaped; t[(uint)@choice % vec_step(t)]; })", 0},
    {1, INTEGRAL | SEVERAL,
     "({ @shape t = @shaped; t[(uint)@choice % vec_step(t)] @logic= @variable; DIGEST@size(t); })",
     0},
    {0},
};

/* A constant expression, such as may initialise a table. */
static const struct rule folded[] = {
    {6, 0, "(@type)@literal", 0},
    {1, 0, "(@type)@oddity", 0},
    {2, DEEPENS, "(@type)((@wide)@folded @arithmetic (@wide)@folded)", 0},
    {1, DEEPENS, "(@type)(@folded >> @small)", 0},
    {1, DEEPENS, "(@type)(@folded @divide @divisor)", 0},
    {1, DEEPENS, "(@type)(@anyfolded @compare @anyfolded ? @folded : @anyfolded)", 0},
    {0},
};

static const struct rule constant_load[] = {
    {6, 0, "@fixed_digest", 0},
    {2, 0, "@anyfolded", 0},
    {2, 0, "numbers@seed[(uint)@choice % 6]", 0},
    {2, 0, "DIGEST_ENTRY(entries@seed[(uint)@choice % 3])", 0},
    {1, 0, "((constant uchar *)entries@seed)[(uint)@choice % sizeof entries@seed]", 0},
    {1, 0, "((constant ushort *)words@seed)[(uint)@choice % 6]", 0},
    {2, 0, "records@seed[@choice & 1].@member", 0},
    {1, 0, "turn(records@seed[@choice & 1], @choice).@member", 0},
    {1, 0, "bits(reals@seed[@choice & 3])", 0},
    {1, 0, "flags@seed[(uint)@choice % 3]", 0},
    {1, 0, "text@seed[(uint)@choice % sizeof text@seed]", 0},
    {1, 0, "@string[@choice & 3]", 0},
    {1, 0, "measure(@agreed ? @string : text@seed)", 0},
    {1, 0, "vload3(@choice & 1, numbers@seed).@axis", 0},
    {1, 0, "triples@seed[@choice & 1][(uint)@choice % 3]", 0},
    {1, 0, "({ @element t[5] = {@anyfolded, @anyfolded, @anyfolded}; t[(uint)@choice % 5]; })", 0},
    {1, 0, "((record){@anyfolded, {1, 2}, .e = @anyfolded}).@member", 0},
    {0},
};

/* Vectors of three, packed without padding. Each work-item has one at the end of `counters`. */
static const struct rule triple[] = {
    {2, 0, "vload3(id, packed)", 0},
    {2, 0, "vload3((uint)@choice % 3, trio)", 0},
    {2, 0, "vload3((int)@anyindex & 255, AT(third) + @small)", 0},
    {2, 0, "vload3((uint)@choice % 3, (global const third *)(@span + 256) - 9)", 0},
    {2, 0, "((third3)((third)@any, (third)@variable, (third)@literal))", 0},
    {1, 0, "AT(third3)[@anyindex & 255]", 0},
    {2, DEEPENS, "(@triple @logic @triple)", 0},
    {1, DEEPENS, "@triple.@axis@axis@axis", 0},
    {0},
};

static const struct rule triple_statement[] = {
    {3, 0, "vstore3(@triple, id, packed);", 0},
    {2, 0, "vstore3(@triple, (uint)@choice % 3, trio);", 0},
    {1, 0, "packed[3 * id + (uint)@choice % 3] ^= trio[(uint)@choice % 9];", 0},
    {2, 0, "{ third3 t = @triple; t[(uint)@choice % 3] = h; MIX(t.x); MIX(t.y); MIX(t.z); }", 0},
    {2, 0, "MIX(@triple.@axis);", 0},
    {3, BARRIERS,
     "{ third3 t = @triple; SYNC; vstore3(t, @seat, shared_trios); SYNC; "
     "MIX(vload3(@seat, shared_trios).@axis); }",
     0},
    {0},
};

const struct symbol grammar_values[] = {
    {"constants",
     .rules = ONE(CONSTANTS,
                  "constant @element numbers@seed[6] = {@anyfolded, @anyfolded, @anyfolded, "
                  "[4] = @anyfolded};\n@entries\n"
                  "constant uint words@seed[] = {@anyfolded, @anyfolded, @anyfolded};\n"
                  "constant record records@seed[2] = {{@anyfolded, \"ab\", @anyfolded, "
                  "(uint2)(1, (uint)@anyfolded)}, {.e = @anyfolded, .f = {@anyfolded, 5}}};\n"
                  "constant @realtype reals@seed[] = {@fixed_real, @fixed_real, 1.0f / 3, -2};\n"
                  "constant bool flags@seed[] = {@bit, true, @bit};\n"
                  "constant short3 triples@seed[] = {(short3)((short)@literal), {1, -2, 3}};\n"
                  "constant char text@seed[] = @string;\n",
                  0)},
    {"entries", .rules = ONE(0,
                             "#undef DIGEST_ENTRY\n#define DIGEST_ENTRY DIGEST@size\n"
                             "constant @shape entries@seed[3] = {(@shape)(@components), "
                             "(@shape)(@component)};\n",
                             RESIZES | FREEZES)},
    {"triples", .rules = ONE(TRIPLES,
                             "#undef THIRD\n#define THIRD @element\n"
                             "typedef THIRD third; typedef JOIN(THIRD, 3) third3;\n"
                             "third trio[9] = {id, a, [8] = x};\n"
                             "global third *packed = (global third *)(counters + OUTPUT_WORDS) - 3 "
                             "* n;\n@shared_trios",
                             0)},
    {"shared_trios", .rules = ONE(LOCAL_MEMORY, "local third shared_trios[3 * 256];\n", 0)},
    {"triples_end", .rules = ONE(TRIPLES, "for (int i = 0; i < 9; i++) MIX(trio[i]);\n", 0)},
    {"triple", .rules = triple},
    {"triple_statement", .rules = triple_statement},
    {"constant_load", .rules = constant_load},
    {"shaped", .rules = shaped},
    {"reshaped", .rules = ONE(0, "@shaped", RESHAPES)},
    {"reshaped_four", .rules = ONE(0, "@shaped", RESHAPES | FOUR)},
    {"component", .rules = component},
    {"digested", .rules = digested},
    {"digest", .rules = ONE(0, "@digested", RESIZES)},
    {"fixed_digest", .rules = ONE(0, "DIGEST@size(@shaped)", RESIZES | FREEZES)},
    {"folded", .rules = folded},
    {"anyfolded", .rules = ONE(0, "@folded", RETYPES)},
    {"literal", .words = "@noise;@noise;@noise;@edge;@large;0x80;0x36;-1;0x8000;0x80000000"},
    {"oddity", .words = "'a';'\\377';true;sizeof(record);vec_step(int3);CHAR_MIN;INT_MIN;LONG_MAX;"
                        "2.75f;1e2;3.5h;__builtin_offsetof(record, e)"},
    {"fixed_real", .words = "@fraction;@fraction;0.1;-0.0f;INFINITY;0x1.8p-3;1.5h;65504;-7;M_PI"},
    {"string", .words = "\"red\";\"green\";\"dark green\";\"\\x80\\xff\\0z\";\"a\" \"b\\n\""},
    {"axis", .words = "x;y;z"},
    {0},
};
