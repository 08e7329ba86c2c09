/* Pointers that pass through memory, guarded accesses, aliased arguments, `volatile` and alignment.
 *
 * A biased pointer points outside its object, and an index brings each access back. C does not
 * define that, but programs count on it and every driver allows it. */
#include "grammar.h"

/* Pointers to four words that may be read. */
static const struct rule readable[] = {
    {2, 0, "(spans[@choice & 1].end - 4)", 0},
    {1, 0, "(spans[@choice & 1].begin + (@anyindex & 127))", 0},
    {1, 0, "(trim(spans[@choice & 1], @choice & 63).end - 4)", 0},
    {2, 0, "(window.data + (int)id * window.step)", 0},
    {1, 0, "((*chosen)->end - 4)", 0},
    {1, 0, "(marks[@choice & 1] - BIAS)", 0},
    {1, 0, "((global const uint *)((uintptr_t)@span + 4 * (@choice & 127)))", 0},
    {2, 0, "(rows@seed[@choice & 1] - BIAS@seed)", 0},
    {1, 0, "(ends@seed[(uint)@choice % 3] - 4)", 0},
    {1, 0, "(*nested@seed[@choice & 1] - 4)", 0},
    {1, 0, "(shelf[(uint)@choice % 3])", 0},
    {1, 0, "(reader.from[@choice & 1])", 0},
    {1, 0, "(head@seed.next->next->values)", 0},
    {1, 0, "(anywhere[(uint)@choice % 3].end - 4)", 0},
    {0},
};

static const struct rule table_load[] = {
    {10, 0, "@readable[@choice & 3]", 0},
    {1, 0, "spans[@choice & 1].end[-1]", 0},
    {1, 0, "sum_span(trim(spans[@choice & 1], 250))", 0},
    {1, 0, "names[(uint)@choice % 3][@choice & 3]", 0},
    {1, 0, "measure(labels@seed[@choice & 1].name)", 0},
    {1, 0, "sum_list(@choice & 1 ? &head@seed : head@seed.next)", 0},
    {0},
};

static const struct rule table_statement[] = {
    {8, 0, "MIX(@table_load);", 0},
    {1, 0, "spans[@choice & 1] = spans[@choice & 1];", 0},
    {1, 0, "{ span t = spans[0]; spans[0] = spans[1]; spans[1] = t; }", 0},
    {1, 0, "{ global const uint *p = @sheet; spans[@choice & 1] = (span){p, p + 256}; }", 0},
    {1, 0, "*chosen = &spans[@choice & 1];", 0},
    {1, 0, "window.data = AT(uint) + (@anyindex & 255);", 0},
    {1, 0, "marks[@choice & 1] = @sheet + BIAS;", 0},
    {1, 0, "shelf[(uint)@choice % 3] = ends@seed[(uint)@choice % 3] - 4;", 0},
    {1, 0, "names[(uint)@choice % 3] = labels@seed[@choice & 1].name;", 0},
    {2, 0, "sinks[@choice & 1].end[(int)id - sinks[0].count] ^= (uint)@any;", 0},
    {1, 0,
     "anywhere[(uint)@choice % 3].end = @choice & 1 ? (const uint *)(@span + 256) : "
     "(const uint *)(quartet + 4);",
     0},
    {1, 0, "quartet[@choice & 3] = @any;", 0},
    {2, 0, "{ *reader.top = *reader.from[@choice & 1]; MIX(reader.kept[@choice & 3]); }", 0},
    {1, 0, "reader.top = reader.kept + (@choice & 3);", 0},
    {1, 0, "reader.from[@choice & 1] = @sheet + (@anyindex & 127);", 0},
    {1, 0, "{ __typeof__(reader) t = reader; t.from[0] = t.from[@choice & 1]; reader = t; }", 0},
    /* An address in a buffer is wiped after its use, since the host's is another. */
    {1, 0,
     "{ global const uint *global *slot = (global const uint *global *)(counters + 4096) + id; "
     "*slot = @sheet + (@choice & 127); @barest MIX((*slot)[@choice & 3]); *slot = 0; }",
     0},
    {3, BARRIERS,
     "{ global const uint *p = @sheet + 256; SYNC; passed[@seat] = p; SYNC; "
     "MIX(passed[@seat][-1 - (int)(@choice & 3)]); }",
     0},
    {0},
};

/* Declares `row`, which is small in only some lanes. Far from zero, it is the sum of a reading that
 * the compiler may or may not see through, and a constant that it may move into a base address. */
static const struct rule reading[] = {
    {1, 0,
     "enum { FAR = @distance }; int reading = @condition ? AT(uchar)[id] % 8 - FAR : "
     "AT(@narrow)[id]; long row = reading + (long)FAR;",
     0},
    {2, 0,
     "enum { FAR = @distance }; volatile global int *reading = (global int *)counters + 2048 + id; "
     "*reading = id & @small ? AT(uchar)[id] % 8 - FAR : 5; long row = *reading + (long)FAR;",
     0},
    {1, 0, "long row = AT(char)[@anyindex & 255] + 100L;", 0},
    {0},
};

/* Each access is made only where its index or pointer is good. The other lanes hold wild ones. */
static const struct rule guarded[] = {
    {5, 0, "{ @reading MIX(row); if ((ulong)row < 5) MIX(grid[row][@bit]); }", 0},
    {2, 0, "{ @reading if (row >= 0 && row < 5) MIX(@span[row * @small]); }", 0},
    {2, 0, "{ @reading if ((ulong)row < 5) counters[2048 + id] += factors[row]; MIX(row); }", 0},
    {2, ARRAYS, "{ @reading if ((ulong)row < LENGTH) array[row] ^= h; MIX(row); }", 0},
    {2, LOCAL_MEMORY, "{ @reading MIX(row); if ((ulong)row < items) MIX(@tile[row]); }", 0},
    {2, OWN_MEMORY, "{ @reading if ((ulong)row < SPREAD) own[place * SPREAD + row] = h; }", 0},
    {2, 0, "{ @longtype j = @anyindex; if (j >= 0 && j < 256) MIX(@span[j]); }", 0},
    {2, 0, "{ int j = (int)id - @divisor; MIX(j < 0 || j > 255 ? 0 : @span[j]); }", 0},
    {2, 0,
     "{ const long by = @distance; global const uint *biased = @span - by; long j = by + (int)id - "
     "@small; if (j >= by && j < by + 256) MIX(biased[j]); }",
     0},
    {2, 0,
     "{ global const uint *p = @condition ? @span : 0; @barest if (p) MIX(p[@choice & 255]); }", 0},
    {1, 0,
     "{ uint trips = @any & 3; global const uint *p = @span + (trips ? 253 : (long)@large >> 8); "
     "for (uint j = 0; j < trips; j++) MIX(p[j]); }",
     0},
    {1, 0, "{ long j = @agreed ? 255 : @distance; if (j == 255 && @condition) MIX(@span[j]); }", 0},
    {2, 0,
     "{ uint t = @any; for (uint j = 0; j < (@trips); j++) t = t * 3 + @span[t >> @small & 255]; "
     "MIX(t); }",
     0},
    {2, 0,
     "{ global const uint *many[14]; for (uint j = 0; j < 14; j++) many[j] = (j & 1 ? @span : "
     "@span) + "
     "j; many[(uint)@uniform % 14] = @span + (@choice & 63); MIX(many[(uint)@uniform % 14][id & "
     "127]); }",
     0},
    {1, 0, "{ uint mask = @any & @mask; if (mask) MIX(factors[__builtin_@zeros(mask)]); }", 0},
    {1, 0, "{ int by = @any & 3, of = @any; if (by) MIX(of @divide by); }", 0},
    {1, 0,
     "{ uint t[4] = {v0, 2, v1, h}; size_t j = @condition ? @small : 1; if (j < 4) t[j] = 99; "
     "MIX(t[@bit]); MIX(t[3]); }",
     0},
    {1, 0,
     "{ uint t; bool is_set = @condition; if (is_set) t = @any; @barest if (is_set) MIX(t); }", 0},
    {0},
};

/* `mirror` and `view` may be the buffer that `own` is in. */
static const struct rule aliased[] = {
    {3, 0, "twin[@mine] @logic= @any;", 0},
    {2, 0, "{ MIX(seen[@mine]); own[@mine] += (cell)h | 1; MIX(seen[@mine]); }", 0},
    {2, 0, "{ own[@mine] = h; twin[@mine] = v0; MIX(own[@mine]); }", 0},
    {2, 0,
     "for (uint j = 0; j < (@trips) % 7; j++) { own[@mine] += j; twin[@mine] ^= seen[@mine] >> 1; "
     "}",
     0},
    {2, 0,
     "for (int j = 1; j < (@trips) % SPREAD; j++) twin[place * SPREAD + j] = seen[place * SPREAD + "
     "j - 1] ^ v0;",
     0},
    {1, 0, "{ mirror[(@mine) * sizeof(cell)] = h; MIX(own[@mine]); }", 0},
    {0},
};

static const struct rule volatile_statement[] = {
    {2, 0, "held = @any;", 0},
    {2, 0, "MIX(held++);", 0},
    {2, 0, "{ helds[(uint)@choice % 3] ^= @any; MIX(helds[(uint)@choice % 3]); }", 0},
    {2, 0, "MIX(((volatile global const @element *)AT(uchar))[@anyindex & @window]);", 0},
    {1, 0, "MIX(((volatile global const uint4 *)AT(uchar))[@anyindex & 255].@axis);", 0},
    {1, 0, "MIX(*(volatile constant uint *)&factors[@uniform & 63]);", 0},
    {1, 0, "for (volatile uint j = 0, end = @any & 3; j < end; j++) MIX(held + j);", 0},
    {1, 0, "{ global const uint *volatile p = @span + (@choice & 255); MIX(*p); }", 0},
    {1, 0, "{ volatile record t = given; t.@member = h; MIX(t.@member); }", 0},
    {2, 0, "{ volatile global uint *p = counters + 2048 + id; *p += (uint)@any; MIX(*p); }", 0},
    {3, LOCAL_MEMORY, "MIX(((volatile local ulong *)spare)[(uint)@choice % items]);", 0},
    {3, BARRIERS,
     "{ volatile local ulong *p = spare + @seat; ulong t = *p; SYNC; *p = t + h; SYNC; MIX(t); }",
     0},
    {0},
};

/* The argument is below 64, but the compiler cannot know, and so cannot fold the remainder. */
static const struct rule aligned[] = {
    {3, 0, "MIX((uintptr_t)padded % (ALIGNMENT@seed + a / 64));", 0},
    {1, 0, "MIX((uintptr_t)&boxes[@choice & 1].inner % (ALIGNMENT@seed + a / 64));", 0},
    {1, 0, "MIX((uintptr_t)plinth@seed % (ALIGNMENT@seed + a / 64) + plinth@seed[@choice & 1]);",
     0},
    {2, LOCAL_MEMORY, "MIX((uintptr_t)stage % (ALIGNMENT@seed + a / 64) + stage[@seat]);", 0},
    {2, 0, "{ padded[(uint)@choice % 5] = @any; MIX(padded[(uint)@choice % 5]); }", 0},
    {1, 0, "{ boxes[@choice & 1].inner += h; MIX(boxes[@choice & 1].inner); }", 0},
    {0},
};

const struct symbol grammar_memory[] = {
    /* Only initialisers name the arrays of words. */
    {"pointer_tables",
     .rules =
         ONE(TABLES,
             "enum { BIAS@seed = @bias };\n"
             "constant uint even@seed[] = {2, 4, 6, @noise}, odd@seed[] = {1, 3, @noise, 7}, "
             "lone@seed[4] = {@noise, 9};\n"
             "constant uint *constant rows@seed[] = {even@seed + BIAS@seed, odd@seed + "
             "BIAS@seed};\n"
             "constant uint *constant ends@seed[] = {even@seed + 4, &odd@seed[4], table + 8};\n"
             "constant uint *constant *constant nested@seed[] = {ends@seed, ends@seed + 1};\n"
             "constant struct { char tag; constant char *name; } labels@seed[] = "
             "{{1, @string}, {2, @string}};\n"
             "constant node last@seed = {0, odd@seed}, middle@seed = {&last@seed, table + 2}, "
             "head@seed = {&middle@seed, even@seed};\n",
             0)},
    {"pointer_holders",
     .rules = ONE(TABLES,
                  "enum { BIAS = @bias }; uint quartet[4] = {id, a, 3};\n"
                  "span spans[2] = {{front, front + 256}, {back, back + 256}};\n"
                  "private span *current = spans, *private *chosen = &current;\n"
                  "struct { global const uint *data; int step; } window = {AT(uint), @step};\n"
                  "struct { uint *top, kept[4]; global const uint *from[2]; } reader = "
                  "{0, {a}, {front, back + 1}}; reader.top = reader.kept;\n"
                  "global const uint *marks[2] = {front + BIAS, back + BIAS};\n"
                  "constant uint *shelf[] = {lone@seed, table + 4, @shelved};\n"
                  "constant char *names[] = {@string, @string, @string};\n"
                  "struct { const uint *end; } anywhere[] = {{quartet + 4}, {front + 256}, "
                  "{back + 4}};\n"
                  "struct { int count; global uint *end; } sinks[] = {{1000, counters + 4096}, "
                  "{1000, (global uint *)results + OUTPUT_WORDS}};\n@passed",
                  0)},
    {"passed", .rules = ONE(LOCAL_MEMORY, "global const uint *local passed[256];\n", 0)},
    {"shelved", .words = "table;factors;factors + 60"},
    {"readable", .rules = readable},
    {"table_load", .rules = table_load},
    {"table_statement", .rules = table_statement},
    {"bias", .words = "0;0;1;4;-1;-1;256;-300;100000"},
    {"span", .words = "front;back"},
    {"sheet", .words = "front;back;AT(uint);(id & 1 ? front : back)"},
    {"barest", .words = ";;MIX(v0)@semicolon;counters[2048 + id]++@semicolon"},
    {"semicolon", .rules = ONE(0, ";", 0)},
    {"guarded", .rules = guarded},
    {"reading", .rules = reading},
    {"distance", .words = "300;20000;60000;60000;-60000;5000000;-2000000000;2000000000"},
    {"zeros", .words = "ctz;clz"},
    {"aliases", .rules = ONE(ALIASES | OWN_MEMORY,
                             "global cell *twin = (global cell *)mirror;\n"
                             "global const cell *seen = (global const cell *)view;\n",
                             0)},
    {"aliased", .rules = aliased},
    {"mine", .words = "place * SPREAD;place * SPREAD;place * SPREAD + (uint)@choice % SPREAD"},
    {"volatiles", .rules = ONE(VOLATILES, "volatile @parttype held = id, helds[3] = {a, x};\n", 0)},
    {"volatile_statement", .rules = volatile_statement},
    {"aligned_table", .rules = ONE(ALIGNMENTS,
                                   "enum { ALIGNMENT@seed = @alignment };\n"
                                   "constant uchar plinth@seed[] @aligning = {3, 4};\n",
                                   0)},
    {"aligned_variables", .rules = ONE(ALIGNMENTS,
                                       "@element padded[5] @aligning = {id, 1};\n"
                                       "struct { char tag; uint inner @aligning; } boxes[2];\n"
                                       "boxes[0].inner = a; boxes[1].inner = id;\n@stage",
                                       0)},
    {"stage",
     .rules = ONE(LOCAL_MEMORY, "local ushort stage[256] @aligning; stage[l] = id; SYNC;\n", 0)},
    {"aligning", .rules = ONE(0, "__attribute__((aligned(ALIGNMENT@seed)))", 0)},
    {"alignment", .words = "16;64;128;256;512;512;4096;8192"},
    {"aligned", .rules = aligned},
    {0},
};
