#include "generate.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grammar.h"
#include "plan.h"
#include "support/check.h"

enum { MAX_NESTING = 3, MAX_DEPTH = 3, MAX_STATEMENTS = 16 };

struct generator {
    uint64_t random;
    struct text *source;
    struct plan plan;
    unsigned statements, labels;
};

/* What holds for the text of one rule. */
struct scope {
    uint64_t traits;
    unsigned type;
    unsigned scalar, width; /* of @shape */
    unsigned nesting, depth;
    unsigned loops, label;
};

static const struct {
    const char *name, *wide;
} types[] = {{"int", "uint"},   {"int", "uint"},   {"int", "uint"},    {"uint", "uint"},
             {"uint", "uint"},  {"long", "ulong"}, {"ulong", "ulong"}, {"char", "uint"},
             {"uchar", "uint"}, {"short", "uint"}, {"ushort", "uint"}};

static const struct {
    const char *name;
    unsigned size_bytes;
    uint64_t trait;
} scalars[] = {{"char", 1, INTEGRAL},    {"uchar", 1, INTEGRAL},   {"short", 2, INTEGRAL},
               {"ushort", 2, INTEGRAL},  {"int", 4, INTEGRAL},     {"uint", 4, INTEGRAL},
               {"long", 8, INTEGRAL},    {"ulong", 8, INTEGRAL},   {"half", 2, FRACTIONAL},
               {"float", 4, FRACTIONAL}, {"double", 8, FRACTIONAL}};

static void expand(struct generator *generator, struct scope scope, const char *text,
                   size_t length);

static unsigned below(struct generator *generator, size_t bound)
{
    return (unsigned)(next_random(&generator->random) % bound);
}

static const struct rule *pick_rule(struct generator *generator, const struct rule *rules,
                                    uint64_t traits)
{
    const struct rule *picked = NULL;
    for (unsigned total = 0; rules->weight; rules++)
        if (!(rules->needs & ~traits) && below(generator, total += rules->weight) < rules->weight)
            picked = rules;
    return picked;
}

static unsigned shape_bytes(const struct scope *scope)
{
    return scalars[scope->scalar].size_bytes * scope->width;
}

static void choose_shape(struct generator *generator, struct scope *scope, uint64_t gives)
{
    static const unsigned sizes[] = {1, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 32, 64, 128};
    unsigned size_bytes =
        gives & RESIZES ? sizes[below(generator, COUNT(sizes))] : shape_bytes(scope);
    do {
        scope->scalar = below(generator, COUNT(scalars));
        scope->width = size_bytes / scalars[scope->scalar].size_bytes;
    } while (!scope->width || scope->width > 16 || ((gives & FOUR) && scope->width != 4));
    scope->traits &= ~(INTEGRAL | FRACTIONAL | SEVERAL | FOUR);
    scope->traits |= scalars[scope->scalar].trait | (scope->width > 1 ? SEVERAL : 0) |
                     (scope->width == 4 ? FOUR : 0);
}

static void expand_rule(struct generator *generator, struct scope scope, const struct rule *rule)
{
    /* Those who left early would miss the barriers that the others come to. */
    if ((rule->gives & DIVERGES) && (scope.traits & BARRIERS))
        scope.traits &= ~(uint64_t)(MAY_BREAK | MAY_CONTINUE | MAY_GOTO | MAY_RETURN);
    if (rule->gives & DIVERGES)
        scope.traits &= ~(uint64_t)(TOGETHER | BARRIERS);
    if (rule->gives & RETYPES)
        scope.type = below(generator, COUNT(types));
    if (rule->gives & (RESIZES | RESHAPES))
        choose_shape(generator, &scope, rule->gives);
    if (rule->gives & FREEZES)
        scope.traits &= ~(uint64_t)VARIES;
    if (rule->gives & MAY_GOTO)
        scope.label = ++generator->labels;
    scope.traits |= rule->gives;
    scope.loops += (rule->gives & IN_LOOP) != 0;
    scope.depth += (rule->needs & DEEPENS) != 0;
    expand(generator, scope, rule->text, strlen(rule->text));
}

static void expand_symbol(struct generator *generator, struct scope scope,
                          const struct symbol *symbol)
{
    if (symbol->words) {
        const char *picked = symbol->words;
        unsigned count = 1;
        for (const char *word = picked; (word = strchr(word, ';'));)
            picked = below(generator, ++count) ? (word++, picked) : ++word;
        expand(generator, scope, picked, strcspn(picked, ";"));
        return;
    }
    if (!strcmp(symbol->name, "statement")) {
        scope.nesting++;
        generator->statements++;
    }
    bool nests = scope.nesting <= MAX_NESTING && generator->statements < MAX_STATEMENTS;
    unsigned room = (nests ? NESTS : 0U) | (scope.depth < MAX_DEPTH ? DEEPENS : 0U);
    const struct rule *rule = pick_rule(generator, symbol->rules, scope.traits | room);
    if (rule)
        expand_rule(generator, scope, rule);
}

/* A number from 0 that no other work-item has. */
static const char *position(const struct plan *plan)
{
    if (plan->offset[0] || plan->work_dim == 3)
        return "get_global_linear_id()";
    return plan->work_dim == 1 ? "x" : "y * get_global_size(0) + x";
}

static const struct symbol *find_symbol(const char *name)
{
    static const struct symbol *const parts[] = {grammar_core, grammar_values, grammar_memory,
                                                 grammar_objects};
    for (size_t i = 0; i < COUNT(parts); i++)
        for (const struct symbol *symbol = parts[i]; symbol->name; symbol++)
            if (!strcmp(symbol->name, name))
                return symbol;
    return NULL;
}

/* The words that describe @shape. False if `name` is none of them. */
static bool expand_shape_word(struct generator *generator, struct scope scope, const char *name)
{
    struct text *source = generator->source;
    if (!strcmp(name, "scalar") || (!strcmp(name, "shape") && scope.width == 1))
        text_puts(source, scalars[scope.scalar].name);
    else if (!strcmp(name, "shape"))
        text_printf(source, "%s%u", scalars[scope.scalar].name, scope.width);
    else if (!strcmp(name, "size"))
        text_printf(source, "%u", shape_bytes(&scope));
    else if (!strcmp(name, "pick") || !strcmp(name, "picks"))
        for (unsigned i = strcmp(name, "pick") ? scope.width : 1; i > 0; i--)
            text_printf(source, "%x", below(generator, scope.width));
    else if (!strcmp(name, "components"))
        for (unsigned i = 0; i < scope.width; i++) {
            text_puts(source, i ? ", " : "");
            expand_symbol(generator, scope, find_symbol("component"));
        }
    else
        return false;
    return true;
}

static void expand_name(struct generator *generator, struct scope scope, const char *name)
{
    struct text *source = generator->source;
    if (!strcmp(name, "leaves"))
        name = scope.traits & BARRIERS ? "agreed" : "condition";
    const struct symbol *symbol = find_symbol(name);
    if (symbol)
        expand_symbol(generator, scope, symbol);
    else if (!strcmp(name, "type") || !strcmp(name, "wide"))
        text_puts(source, *name == 't' ? types[scope.type].name : types[scope.type].wide);
    else if (!strcmp(name, "new"))
        text_printf(source, "i%u", scope.loops);
    else if (!strcmp(name, "counter"))
        text_printf(source, "i%u", 1 + below(generator, scope.loops));
    else if (!strcmp(name, "label"))
        text_printf(source, "out%u", scope.label);
    else if (!strcmp(name, "position"))
        text_puts(source, position(&generator->plan));
    else if (!strcmp(name, "seed"))
        text_printf(source, "_%" PRIu64, generator->plan.seed);
    else if (!strcmp(name, "name"))
        text_printf(source, "k%" PRIu64, generator->plan.seed);
    else if (!strcmp(name, "noise"))
        text_printf(source, "%#" PRIx64, next_random(&generator->random));
    else if (!expand_shape_word(generator, scope, name))
        errx(EXIT_FAILURE, "the grammar has no symbol @%s", name);
}

static void expand(struct generator *generator, struct scope scope, const char *text, size_t length)
{
    for (const char *end = text + length; text < end;) {
        if (*text++ != '@') {
            text_append(generator->source, text - 1, 1);
            continue;
        }
        char name[32] = {0};
        size_t name_length = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
        memcpy(name, text, MIN(name_length, sizeof name - 1));
        text += name_length;
        expand_name(generator, scope, name);
    }
}

static void choose_sizes(struct generator *generator, bool sees_groups)
{
    static const size_t extents[] = {1,  2,  3,  4,  5,  7,  8,  12,  13, 16,
                                     16, 24, 32, 32, 33, 64, 64, 100, 128};
    static const size_t offsets[] = {1, 3, 8, 64, 121, 32760, 0x7fffffe8, 0xfffffff0, 0x200000003};
    struct plan *plan = &generator->plan;
    plan->work_dim = 1 + below(generator, 5) / 2;
    bool has_local = sees_groups || below(generator, 2), is_ragged = !below(generator, 3);
    bool has_offset = !below(generator, 4);
    for (size_t items = SIZE_MAX, group_items = 0;
         items > MAX_ITEMS || group_items > MAX_GROUP_ITEMS;) {
        items = group_items = 1;
        for (unsigned dim = 0; dim < plan->work_dim; dim++) {
            size_t extent = extents[below(generator, COUNT(extents))];
            plan->local[dim] = has_local ? extent : 0;
            plan->global[dim] = extent * (1 + below(generator, 6 / plan->work_dim));
            plan->global[dim] += is_ragged ? below(generator, extent) : 0;
            plan->offset[dim] = has_offset ? offsets[below(generator, COUNT(offsets))] : 0;
            items *= plan->global[dim];
            group_items *= extent;
        }
    }
}

static void choose_arguments(struct generator *generator, uint64_t traits)
{
    struct plan *plan = &generator->plan;
    plan->argument = below(generator, 40);
    plan->channels = 1U << below(generator, 3);
    plan->channel_bytes = 1U << below(generator, 3);
    unsigned by_chance = AS_SUB_BUFFERS | INPUT_MAPPED | SAMPLES_BORDER |
                         (traits & ALIASES ? MIRROR_IS_SCALARS | VIEW_IS_SCALARS : 0U);
    plan->flags = (unsigned)next_random(&generator->random) & by_chance;
    plan->flags |= below(generator, 8) ? 0U : BACK_IS_FRONT;
    plan->flags |= traits & IMAGES ? WITH_IMAGES : 0U;
    plan->flags |= (traits & GROUPS) && !below(generator, 30) ? WORN : 0U;
}

static void generate_kernel(uint64_t seed, struct text *source)
{
    struct generator generator = {
        .random = seed * 0x2545f4914f6cdd1dU, .source = source, .plan.seed = seed};
    struct scope scope = {.traits = TOGETHER | MAY_RETURN | VARIES};
    for (unsigned feature = 1; feature & FEATURES; feature *= 2)
        scope.traits |= below(&generator, 6) ? 0 : feature;
    scope.traits |= scope.traits & ALIASES ? OWN_MEMORY : 0U;
    unsigned kind = below(&generator, 5);
    scope.traits |= (kind >= 2 ? GROUPS : 0U) | (kind >= 3 ? LOCAL_MEMORY | BARRIERS : 0U);
    choose_sizes(&generator, scope.traits & GROUPS);
    choose_arguments(&generator, scope.traits);
    plan_write(&generator.plan, source);
    expand_name(&generator, scope, "kernel");
}

void generate_program(uint64_t first_seed, size_t count, struct text *source)
{
    for (const char *const *part = grammar_prelude; *part; part++)
        text_puts(source, *part);
    for (size_t i = 0; i < count; i++)
        generate_kernel(first_seed + i, source);
}
