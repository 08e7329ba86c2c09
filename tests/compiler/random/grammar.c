/* Every kernel that these rules make is correct, and has one possible result:
 * - Integers wrap only as unsigned ones or in casts, and no divisor is 0 or -1.
 * - A work-item writes only elements of its own. Local memory changes only between two barriers
 * that stand side by side, and atomics on shared counters commute.
 * - `u` and `@uniform` are the same in a whole group wherever a barrier may stand.
 * - `front` and `back` hold 256 words each, and are only read.
 * - No result depends on the sign of a zero or the bits of a NaN. */
#include "grammar.h"

static const struct rule kernel[] = {
    {1, 0,
     "@pointer_tables@aligned_table@opening"
     "@idtype x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
     "uint n = get_global_size(0) * get_global_size(1) * get_global_size(2), u = a;\n"
     "@idtype id = @position;\n"
     "ulong h = id; @inttype v0 = x, v1 = AT(uint)[id]; @inttype v2 = id * 7; @inttype v3 = a;\n"
     "@hot_loop@arrays@structs@pointers@vectors@reals@own@groups@locals"
     "@queue@triples@pointer_holders@aliases@volatiles@aligned_variables"
     "@block@block@tally goto finale; tail: ; @tail"
     "MIX(v0); MIX(v1); MIX(v2); MIX(v3); MIX(u); @arrays_end@structs_end@vectors_end@reals_end"
     "@triples_end\n"
     /* The finale may have barriers, so it runs before the tail, which may return. */
     "results[id] = h; return; finale: ;\n@finale\ngoto tail;\n}\n",
     0},
    {0},
};

/* An index into a window of the input. Its shape is what the vectoriser must get right. */
static const struct rule index_rules[] = {
    {8, 0, "(@type)@id", 0},
    {3, IN_LOOP, "(@type)((@wide)@id + @counter)", 0},
    {6, DEEPENS, "(@type)((@wide)@index @sign (@wide)@uniform)", 0},
    {2, DEEPENS, "(@type)((@wide)@uniform - (@wide)@index)", 0},
    {2, DEEPENS, "(@type)((@wide)@index @sign (@wide)@index)", 0},
    {4, DEEPENS, "(@type)((@wide)@index * (@wide)@stride)", 0},
    {1, DEEPENS, "(@type)((@wide)@index << @shift)", 0},
    {3, DEEPENS, "(@type)(@index >> @shift)", 0},
    {1, DEEPENS, "(@type)(@index >> (@uniform & 7))", 0},
    {1, DEEPENS, "(@type)~@index", 0},
    {4, DEEPENS, "(@type)(@index @logic (@type)@mask)", 0},
    {1, DEEPENS, "(@type)(@index @logic (@type)@uniform)", 0},
    {1, DEEPENS, "(@type)(@index & (@type)((1u << (@uniform & 7)) - 1))", 0},
    {1, DEEPENS, "(@type)(@index & (@type)-(1 << (@uniform & 7)))", 0},
    {2, DEEPENS, "(@type)(@index @divide (@type)@divisor)", 0},
    {2, DEEPENS, "(@type)(@index @divide (@type)(@uniform % 100 + 1))", 0},
    {3, DEEPENS, "@extreme(@index, (@type)@uniform)", 0},
    {2, DEEPENS, "(@type)(@index @compare (@type)@uniform ? @index : @index)", 0},
    {1, DEEPENS, "(@type)(@agreed ? @index : @index)", 0},
    {5, DEEPENS, "(@type)@anyindex", 0},
    {0},
};

static const struct rule load[] = {
    {3, 0, "AT(@element)[@anyindex & @window]", 0},
    {2, 0, "AT(@element)[(@narrow)@anyindex]", 0},
    {2, 0, "AT(@element)[(int)@anyindex % 1000]", 0},
    {2, 0, "AT(@element)[clamp((int)@anyindex, -@divisor, 300 + @divisor)]", 0},
    {2, 0, "AT(@element)[((int)id - @divisor) / @small + (int)(@uniform & 255)]", 0},
    {1, 0, "AT(@element)[abs((int)id - @divisor)]", 0},
    {1, 0, "AT(@element)[min((int)id + @small, (int)(@uniform & 255) - (int)id)]", 0},
    {2, 0, "AT(@element)[(int)(@uniform & 255) + (int)(@any & 127) / @small]", 0},
    {3, 0, "GUARDED(@element, @anyindex, -@small, @window)", 0},
    {3, 0, "AT(@element)[(int)id * @step + (int)(@uniform & 255)]", 0},
    {1, 0, "AT(@element)[@uniform & 255]", 0},
    {1, 0, "factors[@anyindex & 63]", 0},
    {1, 0, "table[@anyindex & 7]", 0},
    {3, OWN_MEMORY, "own[place * SPREAD + (uint)@choice % SPREAD]", 0},
    {6, LOCAL_MEMORY, "@tile[(uint)@anyindex % items]", 0},
    {3, LOCAL_MEMORY, "@tile[min(l + @small, items - 1)]", 0},
    {5, ARRAYS, "array[(uint)@choice % LENGTH]", 0},
    {1, ARRAYS, "((private uchar *)array)[(uint)@choice % sizeof array]", 0},
    {4, STRUCTS, "@record.@member", 0},
    {1, STRUCTS, "given.@member", 0},
    {2, POINTERS, "*@pointer", 0},
    {2, POINTERS, "far[@anyindex & 15]", 0},
    {1, POINTERS, "seek(far, @mask)", 0},
    {1, POINTERS, "(far - AT(uint))", 0},
    {2, VECTORS, "w@bit.s@bit", 0},
    {1, VECTORS, "w@bit[(uint)@choice % WIDTH]", 0},
    {8, CONSTANTS, "@constant_load", 0},
    {4, CASTS, "@digest", 0},
    {6, TABLES, "@table_load", 0},
    {3, ALIASES | OWN_MEMORY, "seen[@mine]", 0},
    {2, VOLATILES, "held", 0},
    {3, IMAGES, "@texel.@axis", 0},
    {0},
};

static const struct rule integer[] = {
    {6, 0, "(@type)@variable", 0},
    {1, 0, "(@type)@uniform", 0},
    {1, 0, "(@type)@id", 0},
    {8, DEEPENS, "(@type)@load", 0},
    {2, DEEPENS, "@index", 0},
    {5, DEEPENS, "(@type)((@wide)@integer @arithmetic (@wide)@integer)", 0},
    {1, DEEPENS, "(@type)((@wide)@integer << (@integer & 31))", 0},
    {1, DEEPENS, "(@type)(@integer >> (@integer & 7))", 0},
    {1, DEEPENS, "(@type)(@integer @divide (@type)((@integer | 2) & ~1))", 0},
    {1, DEEPENS, "(@type)(@integer @divide (@type)@divisor)", 0},
    {2, DEEPENS, "(@type)@binary(@integer, @integer)", 0},
    {1, DEEPENS, "(@type)@unary(@integer)", 0},
    {2, DEEPENS, "(@type)(@condition ? @integer : @integer)", 0},
    {2, DEEPENS, "(@type)@any", 0},
    {2, DEEPENS | REALS, "JOIN(JOIN(convert_, @type), _sat)(@real)", 0},
    {0},
};

static const struct rule real[] = {
    {5, 0, "r@bit", 0},
    {1, 0, "(real)@fraction", 0},
    {3, DEEPENS, "(real)@any", 0},
    {6, DEEPENS, "(@real @operation @real)", 0},
    {2, DEEPENS, "@rounding(@real)", 0},
    {1, DEEPENS, "(f@extreme(@real, @real) + (real)0)", 0},
    {1, DEEPENS, "fma(@real, @real, @real)", 0},
    {1, DEEPENS, "(real)(float)@real", 0},
    {1, DEEPENS, "(@condition ? @real : @real)", 0},
    {0},
};

/* A loop so deep that it alone decides how the kernel is run: with its vectors whole or, if it has
 * few work-items, in teams. */
static const struct rule hot_loop[] = {
    {9, 0, "", 0},
    {3, 0, "{ uint t = id; @hot_nest t = AT(uint)[(t * 7 + o) & 1023] * t + 1; MIX(t); }\n", 0},
    {2, 0,
     "{ uchar16 t = 1; @hot_nest t = t * (uchar)3 + AT(uchar16)[(int)id + 64 * (int)o]; "
     "MIX(DIGEST16(t)); }\n",
     0},
    {1, 0,
     "{ uint16 t = 1; @hot_nest t = t * 3 + AT(uint16)[(int)id + 64 * (int)o]; MIX(DIGEST64(t)); "
     "}\n",
     0},
    {1, 0,
     "{ ulong16 t = 1; @hot_nest t = t * 3 + AT(ulong16)[(int)id + 64 * (int)o]; "
     "MIX(DIGEST128(t)); }\n",
     0},
    {0},
};

static const struct rule vector[] = {
    {4, 0, "w@bit", 0},
    {2, DEEPENS, "(vector)((part)@any)", 0},
    {3, DEEPENS, "JOIN(vload, WIDTH)(@anyindex & 255, AT(part) + @small)", 0},
    {3, DEEPENS, "AT(vector)[@anyindex & 255]", 0},
    {2, DEEPENS, "AT(vector)[(int)id * @sign@small]", 0},
    {1, DEEPENS, "own_vectors[spot]", 0},
    {1, DEEPENS, "several[(uint)@choice % 3]", 0},
    {1, DEEPENS, "(@vector @divide (part)@divisor)", 0},
    {4, DEEPENS, "(@vector @arithmetic @vector)", 0},
    {1, DEEPENS, "(@vector @divide (@vector | (part)1))", 0},
    {1, DEEPENS, "@binary(@vector, @vector)", 0},
    {1, DEEPENS, "(@vector @compare @vector ? @vector : @vector)", 0},
    {1, DEEPENS, "(@condition ? @vector : @vector)", 0},
    {0},
};

static const struct rule uniform[] = {
    {3, 0, "u", 0},
    {3, 0, "(uint)@edge", 0},
    {2, 0, "(a + @edge)", 0},
    {1, 0, "(n - @small)", 0},
    {3, IN_LOOP, "(uint)@counter", 0},
    {1, GROUPS, "(uint)get_@groupquery(@dimension)", 0},
    {2, DEEPENS, "(@uniform @arithmetic @uniform)", 0},
    {1, DEEPENS, "factors[@uniform & 63]", 0},
    {1, DEEPENS | LOCAL_MEMORY, "(uint)@tile[@uniform % items]", 0},
    /* The same everywhere, though the compiler cannot see it. */
    {1, GROUPS, "(u + l / items)", 0},
    {0},
};

static const struct rule condition[] = {
    {3, 0, "(@integer & @small)", RETYPES},
    {2, 0, "(@integer @compare @integer)", RETYPES},
    {3, 0, "(@index @compare (@type)@uniform)", RETYPES},
    {2, 0, "(@id @compare @divisor)", 0},
    {1, 0, "@agreed", 0},
    {2, DEEPENS, "(@condition @connective @condition)", 0},
    {1, DEEPENS | REALS, "(@real @compare @real)", 0},
    {0},
};

static const struct rule statement[] = {
    {8, 0, "@variable = @any;", 0},
    {8, 0, "MIX(@load);", 0},
    {3, 0, "MIX(@anyindex);", 0},
    /* Neighbours, which may be packed; rows, which may be unrolled; and rows that share loads. */
    {3, 0,
     "{ typedef @element e; global const e *p = AT(e) + @row; MIX(p[@bit]); MIX(p[2]); "
     "MIX(p[@small]); }",
     0},
    {1, 0, "{ int row = @row; for (int j = 0; j < a % 11; j++) MIX(AT(@element)[row + j]); }", 0},
    /* Walks, which may run lane by lane with their checks hoisted, and stores that are read back.
     */
    {3, 0,
     "{ int row = @row; uint t = h, trips = @trips; @walk t @fold AT(@element)[row @sign @lane]; "
     "MIX(t); }",
     0},
    {1, 0,
     "{ int row = @row; uint t = 0, trips = @trips; @walk { if (t > (@any & 0xfff)) break; t += "
     "AT(uchar)[row + @lane] ^ AT(uint)[AT(uchar)[row - (int)j]]; } MIX(t); }",
     0},
    /* Loops in which a few lanes go on for long, and rows that are read and written in turn. */
    {2, 0,
     "{ uint t = @any, d = 2; for (; d < 40; d++) { if (t % d == 0) break; if (t / (d + a % 2) == "
     "77) { t = v1; break; } t += @bit; } MIX(t + d); }",
     0},
    {2, OWN_MEMORY,
     "for (int j = 1, end = a % SPREAD; j <= end; j++) { cell up = own[place * SPREAD + j]; "
     "own[place * SPREAD + j - @bit] = up * 3 + v0; MIX(up); }",
     0},
    {1, OWN_MEMORY,
     "{ global cell *p = own + place * SPREAD; MIX(p[@small % SPREAD]); p[@small % SPREAD] = v0; "
     "MIX(p[@small % SPREAD]); p[@small % SPREAD] = v1; MIX(p[@bit % SPREAD]); }",
     0},
    {2, OWN_MEMORY,
     "for (int j = 1; j < (@trips) % SPREAD; j++) own[place * SPREAD + j] += own[place * SPREAD + "
     "j - @bit] * 3 + v0;",
     0},
    {1, OWN_MEMORY,
     "{ int row = @row; uint trips = @trips; @walk own[place * SPREAD] += AT(@element)[row + "
     "@lane]; }",
     0},
    {2, ARRAYS,
     "for (int j = LENGTH - 1 - (a & 1); j > (int)(@choice & 1); j--) array[j - 1] ^= array[j] + "
     "j;",
     0},
    {4, OWN_MEMORY,
     "{ own[place * SPREAD + @small % SPREAD] = h; own[place * SPREAD + @bit % SPREAD] += v0; "
     "own[place * SPREAD + @small % SPREAD] = v1; }",
     0},
    {3, LOCAL_MEMORY, "for (uint j = 0; j < 4; j++) MIX(tile[(get_local_id(0) + j) % items]);", 0},
    {2, 0, "MIX(@any);", 0},
    {2, TOGETHER, "u = @uniform + 1;", 0},
    {6, OWN_MEMORY, "own[place * SPREAD + (uint)@choice % SPREAD] ^= @any;", 0},
    {3, OWN_MEMORY, "own[place * SPREAD] = @any;", 0},
    {6, ARRAYS, "array[(uint)@choice % LENGTH] = @any;", 0},
    {1, ARRAYS, "((private uchar *)array)[(uint)@choice % sizeof array] = @any;", 0},
    {4, STRUCTS, "@record.@member = @any;", 0},
    {1, STRUCTS, "@record = @record;", 0},
    {1, STRUCTS, "@record = turn(@record, @any);", 0},
    {1, STRUCTS, "@record = AT(record)[@anyindex & 255];", 0},
    {1, STRUCTS, "given.@member = @any;", 0},
    {2, POINTERS, "near = @condition ? @cell : @cell;", 0},
    {2, POINTERS, "*@pointer += (uint)@any;", 0},
    {1, POINTERS, "swap(near, @cell);", 0},
    {1, POINTERS, "far = @condition ? AT(uint) + id : later(far, AT(uint) + (@anyindex & 255));",
     0},
    {2, POINTERS, "far += (uint)@choice % 4;", 0},
    {1, POINTERS, "kept[(uint)@choice % 2] = @cell;", 0},
    {1, POINTERS, "MIX(bump(@condition ? (uint *)near : (uint *)&counters[16 + id], @any));", 0},
    {4, VECTORS, "w@bit = @vector;", 0},
    {1, VECTORS, "w@bit.s@bit = @any;", 0},
    {1, VECTORS, "several[(uint)@choice % 3] += @vector;", 0},
    {1, VECTORS, "several[(uint)@choice % 3].s@bit = @any;", 0},
    {1, VECTORS, "w@bit.s10 = w@bit.s01;", 0},
    {2, VECTORS, "own_vectors[spot] = @vector;", 0},
    {1, VECTORS, "own_vectors[spot].s@bit = @any;", 0},
    {1, VECTORS, "JOIN(vstore, WIDTH)(@vector, 0, (global part *)(own_vectors + spot));", 0},
    {6, REALS, "r@bit = @real;", 0},
    {2, VECTORS, "w@bit[(uint)@choice % WIDTH] = @any;", 0},
    {1, VECTORS, "own_vectors[spot][(uint)@choice % WIDTH] += @any;", 0},
    {1, STRUCTS, "@record.d[@choice & 1] = @any;", 0},
    {30, ATOMICS, "@atomic_statement", 0},
    {25, CONSTANTS, "MIX(@constant_load);", 0},
    {25, CASTS, "MIX(@digest);", 0},
    {25, TRIPLES, "@triple_statement", 0},
    {40, TABLES, "@table_statement", 0},
    {30, GUARDS, "@guarded", 0},
    {30, ALIASES | OWN_MEMORY, "@aliased", 0},
    {25, VOLATILES, "@volatile_statement", 0},
    {25, ALIGNMENTS, "@aligned", 0},
    {25, IMAGES, "@image_statement", 0},
    {12, BARRIERS, "{ ulong t = @any; SYNC; @tile[@seat] = t; SYNC; }", 0},
    {3, BARRIERS, "{ ulong t = @any; bool c = @condition; SYNC; if (c) @tile[@seat] += t; SYNC; }",
     0},
    {4, BARRIERS, "SYNC;", 0},
    {6, BARRIERS, "@collective", RETYPES},
    {3, MAY_BREAK, "if (@leaves) break;", 0},
    {3, MAY_CONTINUE, "if (@leaves) continue;", 0},
    {4, MAY_GOTO, "if (@leaves) goto @label;", 0},
    {1, MAY_RETURN, "if (@leaves) { @vectors_end results[id] = h + v0; return; }", 0},
    {28, NESTS, "@compound", 0},
    {16, NESTS | BARRIERS, "@together", 0},
    {0},
};

/* Loops in which `j` stays between 0 and 64. */
static const struct rule walk[] = {
    {4, 0, "for (@looptype j = 0; j < trips; j++)", 0},
    {1, 0, "for (@looptype j = 1; j <= trips; j += @small)", 0},
    {1, 0, "for (@looptype j = 0; j != trips; j++)", 0},
    {1, 0, "for (@looptype j = trips; j > 0; j--)", 0},
    {1, 0, "for (int j = trips; j >= (int)(id & 7); j -= @small)", 0},
    {0},
};

static const struct rule compound[] = {
    {4, 0, "if (@condition) {\n@block}", DIVERGES},
    {4, 0, "if (@condition) {\n@block} else {\n@block}", DIVERGES},
    {3, 0, "for (@looptype @new = 0, end = @any & 3; @new < end; @new++) {\n@block}",
     DIVERGES | LOOP},
    {2, 0, "for (int @new = id % 8; @new < 12; @new += 3 + @small) {\n@block}", DIVERGES | LOOP},
    {2, 0, "for (@looptype @new = id, end = id + 9; @new < end; @new += 4) {\n@block}",
     DIVERGES | LOOP},
    {3, 0, "for (@looptype @new = 0; @new < a % 3 + 2; @new++) {\n@block}", DIVERGES | LOOP},
    {1, 0, "{ int @new = 0; do {\n@block} while (++@new < 4 && @condition); }", DIVERGES | LOOP},
    {1, 0, "{ int @new = 0; while (1) { if (++@new > (@any & 3)) break;\n@block} }",
     DIVERGES | LOOP},
    {2, 0, "switch (@any & 3) {\ncase 0: @statement\ncase 1: @statement break;\ndefault: @block}",
     DIVERGES | MAY_BREAK},
    {2, 0, "{\n@block@block@label: ; }", DIVERGES | MAY_GOTO},
    /* A loop with two ways in. */
    {1, 0,
     "{ __label__ in; int @new = a & 3; if (@condition) goto in;\ndo {\n@statement\nin: "
     "@statement\n} "
     "while (@new-- > 0); }",
     DIVERGES | LOOP},
    {6, 0, "@together", 0},
    {0},
};

static const struct rule together[] = {
    {2, 0, "if (@agreed) {\n@block}", 0},
    {2, 0, "if (@agreed) {\n@block} else {\n@block}", 0},
    {3, 0, "for (@looptype @new = 0, end = @uniform % 4; @new < end; @new++) {\n@block}", LOOP},
    {1, 0, "for (@looptype @new = 0; @new < 2; @new++) {\n@block}", LOOP},
    {2, 0, "for (uint @new = a % 8 + 4; @new; @new >>= 1) {\n@block}", LOOP},
    {1, 0,
     "switch (@uniform % 3) {\ncase 0: @statement\ncase 1: @statement break;\ndefault: @block}",
     MAY_BREAK},
    {1, 0, "{\n@block@block@label: ; }", MAY_GOTO},
    {0},
};

/* Whole algorithms, for the end of a kernel. */
static const struct rule finale[] = {
    {24, 0, "", 0},
    /* Two rows of a table that change places. */
    {3, 0,
     "enum { CELLS = @length }; @element up[CELLS], down[CELLS], *from = up, *to = down;\n"
     "for (int j = 0; j < CELLS; j++) up[j] = down[j] = h + j;\n"
     "for (uint i = 0, end = (@trips) % 5; i < end; i++) {\n"
     "for (int j = 1; j < CELLS - (@choice & 1); j++) to[j] = from[j] * 3u + to[j - 1] + i;\n"
     "to[(uint)@choice % CELLS] ^= up[(uint)@choice % CELLS] + down[0];\n"
     "if (@swaps) { __typeof__(to) spent = from; from = to; to = spent; } }\n"
     "for (int j = 0; j < CELLS; j++) { MIX(from[j]); MIX(to[j]); }",
     DIVERGES},
    {4, LOCAL_MEMORY,
     "local uint ping[256], pong[256]; local uint *from = ping, *to = pong; ping[l] = h; SYNC;\n"
     "for (uint by = 1; by < min(items, a); by *= 2) {\n"
     "to[l] = from[l] + (l >= by ? from[l - by] : 7); SYNC;\n"
     "local uint *spent = from; from = to; to = spent; }\n"
     "MIX(from[@seat]); MIX((@condition ? from : ping)[l]);",
     0},
    /* A row that a pointer marks, and a column. */
    {3, 0,
     "{ typedef @element e; global const e *row = AT(e) + (long)id * (a % 7) * @step / 4 - 40;\n"
     "uint t = h, trips = @trips; @walk { t += row[@lane] ^ row[(int)(t & 15) - @small]; "
     "MIX(AT(e)[(int)j * (int)n + (int)id]); } MIX(t); }",
     DIVERGES},
    /* Running extremes, over NaNs too. */
    {2, 0,
     "{ float best = @start, least = INFINITY; int at = 0; uint trips = @trips; @walk {\n"
     "float f = AT(float)[(int)id * @step + (int)j]; f = f < -1e20f ? NAN : f; best = f@extreme(f, "
     "best);\n"
     "if (@condition && f < least) { least = f; at = j; } } MIX(bits(best)); MIX(at); }",
     DIVERGES},
    /* State that stays in a buffer from pass to pass. */
    {3, 0,
     "{ global ulong *sum = results + id; global uint *halves = (global uint *)sum; *sum = h;\n"
     "uint trips = @trips; @walk { @keeping if (@condition) @parting; @keeping } h ^= *sum; }",
     DIVERGES},
    /* A search with a stack, which may end in an inner loop. */
    {2, 0,
     "{ uint stack[8], depth = 1, budget = @trips; stack[0] = h; while (depth && budget--) {\n"
     "uint node = AT(uint)[stack[--depth] & 1023];\n"
     "while (AT(uchar)[node & 4095] & 1) { if (!budget--) goto found; node = node / 3 + "
     "AT(uchar)[node >> 20]; }\n"
     "for (uint k = 0; k < node % 3 && depth < 8; k++) stack[depth++] = node + k; MIX(node); }\n"
     "found: MIX(depth); }",
     DIVERGES},
    {2, 0,
     "{ typedef @longtype w; w by = (w)(AT(long)[a] >> a) | 2, of = h * h * 0x9e3779b97f4a7c15;\n"
     "by &= ~1; MIX(of / by); MIX(of % by); MIX((w)(h % 9 * by) / by); MIX(of @divide (w)@large); "
     "MIX((w)@large % by); }",
     0},
    /* A position that is kept beside its array, and that lanes mostly agree on. */
    {3, 0,
     "{ struct { @element cells[8]; uint at; } ring = {{h, 1, 2}, a & 7}; uint trips = @trips;\n"
     "@walk { MIX(ring.cells[ring.at]); ring.cells[(ring.at + @small) & 7] = h;\n"
     "if (@swaps) ring.at = (ring.at + 3) & 7; } }",
     DIVERGES},
    /* More chains than there are registers. */
    {1, 0,
     "{ typedef @chaintype w; w p = (w)(uint)h + AT(w)[a], q = (w)(uint)id;\n"
     "for (uint i = 0; i < a % 4; i++) { @links@links@links } p += q; MIX(p.s0 + p.s3 * p.s7); }",
     0},
    {0},
};

const struct symbol grammar_core[] = {
    {"kernel", .rules = kernel},
    {"opening", .words = "@constants@head;@head@constants"},
    {"head", .words = "kernel void @name(PARAMETERS@image_parameters) {\n"},
    {"arrays", .rules = ONE(ARRAYS,
                            "enum { LENGTH = @length }; @element array[LENGTH];\n"
                            "for (int i = 0; i < LENGTH; i++) array[i] = id + i;\n",
                            0)},
    {"arrays_end", .rules = ONE(ARRAYS, "for (int i = 0; i < LENGTH; i++) MIX(array[i]);\n", 0)},
    {"structs", .rules = ONE(STRUCTS, "record s = given, pair[2] = {{id}, {.e = x}};\n", 0)},
    {"structs_end",
     .rules = ONE(STRUCTS, "MIX(s.@member); MIX(pair[a & 1].@member); MIX(given.e);\n", 0)},
    {"pointers",
     .rules = ONE(POINTERS,
                  "uint one = id, few[3] = {a, 2, x}; global const uint *far = AT(uint) + id;\n"
                  "private uint *near = &one, *kept[2] = {few, few + 2};\n",
                  0)},
    {"vectors",
     .rules = ONE(VECTORS,
                  "#undef WIDTH\n#undef PART\n#define WIDTH @width\n#define PART @parttype\n"
                  "typedef PART part; typedef JOIN(PART, WIDTH) vector;\n"
                  "vector w0 = AT(vector)[id], w1 = (vector)((part)x); uint spot = @permutation;\n"
                  "global vector *own_vectors = (global vector *)vectors;\n"
                  "vector several[3] = {0};\n",
                  0)},
    {"vectors_end",
     .rules = ONE(VECTORS,
                  "own_vectors[spot] += w0 ^ w1 ^ several[0] ^ several[2];\n"
                  "if (WIDTH == 3) ((global part *)(own_vectors + spot))[3] = 0; /* padding */\n",
                  0)},
    {"reals",
     .rules = ONE(REALS, "typedef @realtype real; real r0 = id, r1 = AT(short)[id];\n", 0)},
    {"reals_end", .rules = ONE(REALS, "MIX(bits(r0)); MIX(bits(r1));\n", 0)},
    {"own", .rules = ONE(OWN_MEMORY,
                         "enum { SPREAD = @spread }; @idtype place = @permutation;\n"
                         "typedef @element cell; global cell *own = (global cell *)scalars;\n",
                         0)},
    {"groups",
     .rules = ONE(GROUPS,
                  "uint l = get_local_linear_id();\n"
                  "uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);\n",
                  0)},
    {"locals",
     .rules = ONE(LOCAL_MEMORY,
                  "local @parttype tile[256]; local uint tally[4];\n"
                  "tile[l] = id; spare[l] = v1; if (!l) vstore4((uint4)0, 0, tally); SYNC;\n",
                  0)},
    {"tally", .rules = ONE(LOCAL_MEMORY | ATOMICS, "SYNC; MIX(tally[l & 3]); SYNC;\n", 0)},
    {"tail", .rules = ONE(0, "@statement\n", DIVERGES | MAY_RETURN)},
    {"finale", .rules = finale},
    {"keeping", .rules = (const struct rule[]){{4, 0, "*sum = *sum * 5 + j;", 0},
                                               {2, 0, "halves[@bit] += halves[@bit] * 3 + j;", 0},
                                               {1, 0, "halves[j & 1] ^= 77;", 0},
                                               {1, 0, "MIX(*sum);", 0},
                                               {0}}},
    {"parting", .words = "break;continue;*sum += 9;MIX(j)"},
    {"longtype", .words = "long;ulong"},
    {"large", .words = "3;-7;1000000007;4294967087;0x7fffffffffffffff;0x8000000000000001;-4096"},
    {"swaps", .words = "1;1;@agreed;@condition"},
    {"start", .words = "-INFINITY;0;NAN;AT(float)[id] * 0"},
    {"chaintype", .words = "uint8;uint16;ulong8"},
    {"links",
     .rules = ONE(0, "p = p * q + @small; q @arithmetic= p >> 3; p ^= q + i; q += p; ", 0)},
    {"statement", .rules = statement},
    {"compound", .rules = compound},
    {"together", .rules = together},
    {"index", .rules = index_rules},
    {"integer", .rules = integer},
    {"real", .rules = real},
    {"vector", .rules = vector},
    {"hot_loop", .rules = hot_loop},
    {"hot_nest", .words = "FEW(i) FEW(j) FEW(k) FEW(l) FEW(m) FEW(o)"},
    {"uniform", .rules = uniform},
    {"condition", .rules = condition},
    {"load", .rules = load},
    {"any", .rules = ONE(0, "@integer", RETYPES)},
    {"anyindex", .rules = ONE(0, "@index", RETYPES)},
    {"id", .rules = (const struct rule[]){{4, 0, "x", 0},
                                          {4, 0, "id", 0},
                                          {1, 0, "y", 0},
                                          {1, 0, "z", 0},
                                          {2, GROUPS, "l", 0},
                                          {3, GROUPS, "get_local_id(@dimension)", 0},
                                          {0}}},
    {"agreed", .words = "(@uniform & @small);(@uniform % 5 @compare 2)"},
    {"block",
     .words = "@statement\n;@statement\n@statement\n;@statement\n@statement\n@statement\n"},
    {"choice", .words = "@small;@uniform;@anyindex;@variable"},
    {"cell", .words = "&one;few;&few[(uint)@choice % 3]"},
    {"pointer", .words = "near;near;kept[(uint)@choice % 2]"},
    {"record", .words = "s;s;pair[@bit];pair[@choice & 1]"},
    {"member", .words = "a;b[1];b[(uint)@choice % 3];c;d.y;e;f[(uint)@choice % 3]"},
    {"permutation", .words = "id;id;id;n - 1 - id;(id + @divisor) % n;id ^ @small;id + @small"},
    {"seat", .words = "l;l;items - 1 - l;(l + @small) % items"},
    {"tile", .words = "tile;tile;spare"},
    {"variable", .words = "v0;v1;v2;v3"},
    {"inttype", .words = "char;uchar;short;ushort;int;int;uint;uint;long;ulong"},
    {"element", .words = "char;uchar;short;ushort;int;uint;uint;uint;long;ulong"},
    {"parttype", .words = "uchar;ushort;uint;uint;ulong"},
    {"realtype", .words = "float;float;double"},
    {"looptype", .words = "int;int;uint;size_t;ushort"},
    {"idtype", .words = "int;int;uint;size_t"},
    {"row", .words = "(int)id * @step;(@anyindex & 255) * @small"},
    {"trips", .words = "a % 64;a % 3;@any & 63;40"},
    {"walk", .rules = walk},
    {"lane", .words = "(int)j;(int)j;2 * (int)j;(uchar)(j + 230);(char)(j + 100)"},
    {"fold", .words = "+=;+=;^=;|=;= 3 * t +"},
    {"narrow", .words = "char;uchar;short;ushort"},
    {"width", .words = "2;2;3;4;4;4;8;16"},
    {"length", .words = "1;2;3;4;5;8;17"},
    {"spread", .words = "1;1;1;2;3;4;5;17"},
    {"step", .words = "1;1;1;-1;-1;2;-2;3;4;-4;5;16;-33;100"},
    {"stride", .words = "-1;2;2;-2;3;4;-4;8;16;31;64;256;-1000;65536;0x1000000;0x10000001"},
    {"shift", .words = "1;1;2;3;4;5;6;7;8;15;24;31"},
    {"mask", .words =
                 "1;3;7;15;31;63;127;255;1023;0xffff;0x7fffffff;-2;-4;-8;-16;-32;-64;-256;8;32;6;"
                 "0x3c;0xf0;0x55"},
    {"window", .words = "15;63;255;1023;0x3f0;0xffff"},
    {"divisor", .words = "2;3;7;8;16;17;32;33;64;100;127"},
    {"edge",
     .words = "0;1;2;5;8;16;31;32;64;100;120;240;256;-1;-9;-32;-130;32750;65520;0x7fffffe0"},
    {"small", .words = "1;2;3;4;5"},
    {"bit", .words = "0;1"},
    {"dimension", .words = "0;0;0;1;2"},
    {"fraction", .words = "0.5f;-1.25f;3.0f;1e-40f;1e30f;0.1f"},
    {"sign", .words = "+;+;-"},
    {"logic", .words = "&;&;&;|;^"},
    {"arithmetic", .words = "+;-;*;^;&;|"},
    {"operation", .words = "+;-;*;/"},
    {"divide", .words = "/;%"},
    {"compare", .words = "<;<;<=;>;>=;==;!="},
    {"connective", .words = "&&;||"},
    {"extreme", .words = "min;max"},
    {"binary", .words = "min;max;add_sat;sub_sat;mul_hi;rotate;hadd;abs_diff"},
    {"unary", .words = "abs;clz;ctz;popcount;~;!"},
    {"rounding", .words = "floor;ceil;trunc;rint;round;fabs;-"},
    {"groupquery", .words = "group_id;group_id;local_size;num_groups"},
    {0},
};
