#include "generate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grammar.h"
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
    unsigned traits, type;
    unsigned nesting, depth;
    unsigned loops, label;
};

static const struct {
    const char *name, *wide;
} types[] = {{"int", "uint"},   {"int", "uint"},   {"int", "uint"},    {"uint", "uint"},
             {"uint", "uint"},  {"long", "ulong"}, {"ulong", "ulong"}, {"char", "uint"},
             {"uchar", "uint"}, {"short", "uint"}, {"ushort", "uint"}};

static void expand(struct generator *generator, struct scope scope, const char *text,
                   size_t length);

static unsigned below(struct generator *generator, size_t bound)
{
    return (unsigned)(next_random(&generator->random) % bound);
}

static const struct rule *pick_rule(struct generator *generator, const struct rule *rules,
                                    unsigned traits)
{
    const struct rule *picked = NULL;
    for (unsigned total = 0; rules->weight; rules++)
        if (!(rules->needs & ~traits) && below(generator, total += rules->weight) < rules->weight)
            picked = rules;
    return picked;
}

static void expand_rule(struct generator *generator, struct scope scope, const struct rule *rule)
{
    /* Those who left early would miss the barriers that the others come to. */
    if ((rule->gives & DIVERGES) && (scope.traits & BARRIERS))
        scope.traits &= ~(unsigned)(MAY_BREAK | MAY_CONTINUE | MAY_GOTO | MAY_RETURN);
    if (rule->gives & DIVERGES)
        scope.traits &= ~(unsigned)(TOGETHER | BARRIERS);
    if (rule->gives & RETYPES)
        scope.type = below(generator, COUNT(types));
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

static void expand_name(struct generator *generator, struct scope scope, const char *name)
{
    struct text *source = generator->source;
    if (!strcmp(name, "leaves"))
        name = scope.traits & BARRIERS ? "agreed" : "condition";
    for (const struct symbol *symbol = grammar; symbol->name; symbol++)
        if (!strcmp(symbol->name, name)) {
            expand_symbol(generator, scope, symbol);
            return;
        }
    if (!strcmp(name, "type") || !strcmp(name, "wide"))
        text_puts(source, *name == 't' ? types[scope.type].name : types[scope.type].wide);
    else if (!strcmp(name, "new"))
        text_printf(source, "i%u", scope.loops);
    else if (!strcmp(name, "counter"))
        text_printf(source, "i%u", 1 + below(generator, scope.loops));
    else if (!strcmp(name, "label"))
        text_printf(source, "out%u", scope.label);
    else if (!strcmp(name, "position"))
        text_puts(source, position(&generator->plan));
    else
        abort();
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

struct plan generate_kernel(uint64_t seed, struct text *source)
{
    struct generator generator = {.random = seed * 0x2545f4914f6cdd1dU, .source = source};
    struct scope scope = {.traits = TOGETHER | MAY_RETURN};
    for (unsigned feature = 1; feature & FEATURES; feature *= 2)
        scope.traits |= below(&generator, 4) ? 0 : feature;
    unsigned kind = below(&generator, 5);
    scope.traits |= (kind >= 2 ? GROUPS : 0U) | (kind >= 3 ? LOCAL_MEMORY | BARRIERS : 0U);
    choose_sizes(&generator, scope.traits & GROUPS);
    generator.plan.argument = below(&generator, 40);
    generator.plan.is_worn = (scope.traits & GROUPS) && !below(&generator, 20);
    const struct plan *plan = &generator.plan;
    text_printf(source, "// a = %" PRIu32 "%s", plan->argument, plan->is_worn ? ", worn" : "");
    for (unsigned dim = 0; dim < plan->work_dim; dim++)
        text_printf(source, "; offset %zu global %zu local %zu", plan->offset[dim],
                    plan->global[dim], plan->local[dim]);
    text_printf(source, "\nkernel void k%" PRIu64, seed);
    expand_name(&generator, scope, "kernel");
    return generator.plan;
}
