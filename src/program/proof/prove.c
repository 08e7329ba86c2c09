/* Runs a sketch once for all work-items, on forms in place of numbers: an abstract interpretation.
 *
 * Blocks run in order, each with the facts of the branches that lead to it. A claim holds unless
 * some run of its step cannot show it. One run of a loop stands for all its iterations: a counter
 * is its start plus so many steps, and any other phi is widened until it covers what comes back
 * round. That would lose what ties a stride that doubles to a count that halves, so a short uneven
 * loop is run iteration by iteration instead. */
#include "program/proof/prove.h"

#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "program/proof/values.h"
#include "program/query.h"

/* A few tens of milliseconds. Past a quarter of it, loops are only run in the quickest way. */
enum { MOST_EFFORT = 1 << 20 };
/* Enough for an int that doubles, and for a phi that takes turns among a few values. */
enum { MOST_SINGLE_ITERATIONS = 33, ROUNDS_BEFORE_WIDENING = 4 };
/* No loop runs for this many iterations. */
#define ENDLESS ((wide)1 << 62)

/* All that the moves to a phi have brought. */
struct arrivals {
    bool has_any, has_form; /* the second: they all brought `form` */
    struct outline outline;
    struct form form;
};

struct phi {
    struct arrivals arrivals;
    struct arrivals start;  /* of a loop's: from before the loop */
    struct outline covered; /* of a loop's: what it stands for in the present run */
};

struct block_state {
    bool is_reached;
    struct facts_mark end;
};

struct prover {
    const struct sketch *sketch;
    const struct proof_range *range;
    const uint64_t *inputs;
    bool *holds;
    struct values values;
    struct phi *phis;
    uint32_t *phi_numbers; /* by slot */
    struct block_state *states;
};

#define FOR_EACH_STEP(step, prover, block)                                                         \
    for (const struct sketch_step *(step) = first_step(prover, block);                             \
         (step) < end_of(prover, block); (step)++)

static const struct sketch_step *first_step(const struct prover *prover, uint32_t block)
{
    return prover->sketch->steps.items + prover->sketch->blocks.items[block].first_step;
}

static const struct sketch_step *end_of(const struct prover *prover, uint32_t block)
{
    return first_step(prover, block) + prover->sketch->blocks.items[block].step_count;
}

static struct phi *phi_of(const struct prover *prover, uint32_t slot)
{
    return &prover->phis[prover->phi_numbers[slot]];
}

static bool is_tired(const struct prover *prover)
{
    return prover->values.facts.effort > MOST_EFFORT / 4;
}

static struct form_span span_of_query(const struct proof_range *range, enum query what,
                                      unsigned dim)
{
    wide offset = range->offset[dim], size = range->size[dim], local = range->local_size[dim];
    wide groups = local ? DIVIDE_UP(size, local) : size;
    switch (what) {
    case QUERY_GLOBAL_ID:
        return (struct form_span){offset, offset + size - 1};
    case QUERY_LOCAL_ID:
        return (struct form_span){0, (local ? MIN(local, size) : size) - 1};
    case QUERY_GROUP_ID:
        return (struct form_span){0, groups - 1};
    case QUERY_GLOBAL_SIZE:
        return (struct form_span){size, size};
    case QUERY_LOCAL_SIZE:
        return local ? (struct form_span){size % local ? size % local : local, MIN(local, size)}
                     : (struct form_span){1, size};
    case QUERY_ENQUEUED_LOCAL_SIZE:
        return local ? (struct form_span){local, local} : (struct form_span){1, INT32_MAX};
    case QUERY_GROUP_COUNT:
        return (struct form_span){local ? groups : 1, groups};
    case QUERY_GLOBAL_OFFSET:
        return (struct form_span){offset, offset};
    default:
        return (struct form_span){1, 3};
    }
}

/* A global id is the group's id times the local size, plus the local id and the offset. */
static void relate_ids(struct prover *prover, unsigned dim)
{
    struct form error = form_of_number(prover->range->offset[dim]);
    const wide factors[] = {[QUERY_GLOBAL_ID] = -1,
                            [QUERY_LOCAL_ID] = 1,
                            [QUERY_GROUP_ID] = prover->range->local_size[dim]};
    size_t found = 0;
    FOR_EACH_STEP(step, prover, 0)
    {
        size_t what = (size_t)step->number / 3;
        if (step->op == SKETCH_QUERY && what < COUNT(factors) && step->number % 3 == dim)
            found += form_add(&error, &prover->values.slots[step->result].form, factors[what]);
    }
    if (found == COUNT(factors) && prover->range->local_size[dim] &&
        (wide)prover->range->offset[dim] + prover->range->size[dim] <= INT32_MAX)
        facts_assume_span(&prover->values.facts, &error, (struct form_span){0, 0});
}

static bool is_claim_true(struct prover *prover, const struct sketch_step *step)
{
    struct values *values = &prover->values;
    struct form offset = values->slots[step->a].form;
    if (step->op == SKETCH_ALIGNED)
        return (INT64_C(1) << form_zeros(&offset)) >= step->number;
    wide size;
    return values_read_constant(values, step->b, &size) && size >= step->number &&
           values_fit(values, &offset, values->slots[step->a].step->bits,
                      (struct form_span){0, size - step->number});
}

static void move(struct prover *prover, const struct sketch_step *step)
{
    struct values *values = &prover->values;
    struct arrivals *arrivals = &phi_of(prover, step->result)->arrivals;
    struct outline outline = values_outline(values, step->a);
    const struct form *form = &values->slots[step->a].form;
    bool lasts = true;
    for (unsigned i = 0; i < form->count; i++)
        lasts = lasts && values->facts.atoms[form->atoms[i]].block < step->b;
    if (!arrivals->has_any) {
        *arrivals = (struct arrivals){true, lasts, outline, *form};
        return;
    }
    arrivals->has_form = arrivals->has_form && lasts && form_is_same(&arrivals->form, form);
    arrivals->outline = outline_join(arrivals->outline, outline);
}

/* The moves follow the jump, up to `end` at most. */
static void jump(struct prover *prover, const struct sketch_step *step,
                 const struct sketch_step *end)
{
    struct facts_mark mark = facts_mark(&prover->values.facts);
    if (!step->c || values_assume(&prover->values, step->c, step->number)) {
        prover->states[step->result].is_reached = true;
        for (step++; step < end && step->op == SKETCH_MOVE; step++)
            move(prover, step);
    }
    facts_take_back(&prover->values.facts, mark);
}

/* The bounds came from facts along the way, which have been taken back since. */
static void set_phi(struct values *values, uint32_t slot, const struct arrivals *arrivals)
{
    if (!arrivals->has_form) {
        values_set_outline(values, slot, arrivals->outline);
        return;
    }
    unsigned bits = values->slots[slot].step->bits;
    struct form form = arrivals->form;
    values_set(values, slot, form);
    if (values_fit(values, &form, bits, span_of_type(bits, true)))
        facts_assume_span(&values->facts, &form, arrivals->outline.span);
}

static void take_arrivals(struct prover *prover, uint32_t block)
{
    prover->states[block].is_reached = false;
    FOR_EACH_STEP(step, prover, block)
    if (step->op == SKETCH_PHI) {
        struct phi *phi = phi_of(prover, step->result);
        set_phi(&prover->values, step->result, &phi->arrivals);
        phi->arrivals.has_any = false;
    }
}

static void run_step(struct prover *prover, const struct sketch_step *step,
                     const struct sketch_step *end)
{
    struct values *values = &prover->values;
    values->facts.effort++;
    if (step->op == SKETCH_CONSTANT) {
        values_set(values, step->result, form_of_number(step->number));
    } else if (step->op == SKETCH_INPUT) {
        values_set(values, step->result, form_of_number(prover->inputs[step->number]));
    } else if (step->op == SKETCH_QUERY) {
        struct form_span span = span_of_query(prover->range, (enum query)(step->number / 3),
                                              (unsigned)(step->number % 3));
        values_set_outline(values, step->result, (struct outline){span, 0});
    } else if (step->op < SKETCH_PHI) {
        values_compute(values, step);
    } else if (step->op == SKETCH_INSIDE || step->op == SKETCH_ALIGNED) {
        prover->holds[step->result] = prover->holds[step->result] && is_claim_true(prover, step);
    } else if (step->op == SKETCH_JUMP) {
        jump(prover, step, end);
    }
}

static void run_steps(struct prover *prover, uint32_t block)
{
    FOR_EACH_STEP(step, prover, block)
    run_step(prover, step, end_of(prover, block));
    prover->states[block].end = facts_mark(&prover->values.facts);
}

/* A counter's value at the first test, the bound, and what each iteration adds. */
struct count {
    struct form first, bound;
    wide step;
};

/* For `!=`, the distance to the bound must be whole steps. Then nothing else matters. */
static void limit_by_distance(struct values *values, const struct count *count, unsigned bits,
                              const struct form *iterations)
{
    wide sign = count->step < 0 ? -1 : 1, stride = count->step * sign;
    struct form distance = {0}, covered = {0};
    if (form_add(&distance, &count->bound, sign) && form_add(&distance, &count->first, -sign) &&
        stride <= (wide)1 << form_zeros(&distance) && !(stride & (stride - 1)) &&
        values_fit(values, &distance, bits, span_of_type(bits, false)) &&
        form_add(&covered, iterations, stride))
        facts_assume_order(&values->facts, &covered, 0, &distance);
}

/* Every iteration but the first follows one that passed the test. `type` is what the counter can
 * hold without wrapping around, as the test reads it. */
static void limit_by_order(struct values *values, const struct count *count, unsigned orders,
                           struct form_span type, const struct form *iterations)
{
    wide sign = count->step < 0 ? -1 : 1, is_strict = !(orders & ORDER_EQUAL);
    struct form_span bound = facts_span(&values->facts, &count->bound);
    wide furthest = (sign > 0 ? bound.high : bound.low) - sign * is_strict + count->step;
    if ((orders | ORDER_EQUAL) != ((sign > 0 ? ORDER_BELOW : ORDER_ABOVE) | ORDER_EQUAL) ||
        (sign > 0 ? furthest > type.high : furthest < type.low))
        return;
    struct form room = form_of_number(sign * count->step - is_strict);
    if (!form_add(&room, &count->bound, sign) || !form_add(&room, &count->first, -sign))
        return;
    wide least_room = facts_low(&values->facts, &room);
    room.constant -= MIN(least_room, 0);
    if (form_add(&room, iterations, -sign * count->step))
        facts_assume(&values->facts, room);
}

/* The counter's slot holds its start. */
static void apply_limit(struct values *values, const struct sketch_step *limit,
                        const struct form *iterations)
{
    const struct sketch_step *counter = values->slots[limit->a].step;
    bool is_extended = values->slots[limit->b].step->bits > counter->bits;
    struct count count = {values->slots[limit->a].form, values->slots[limit->b].form, 0};
    if (!values_read_constant(values, counter->b, &count.step) || !count.step ||
        !form_add(&count.first, &values->slots[limit->c].form, 1))
        return;
    if (limit->number == (ORDER_BELOW | ORDER_ABOVE)) {
        if (!is_extended)
            limit_by_distance(values, &count, counter->bits, iterations);
        return;
    }
    struct form_span type =
        span_of_type(counter->bits, is_extended ? limit->is_counter_signed : limit->is_signed);
    type.low = limit->is_signed ? type.low : 0;
    if (values_fit(values, &count.first, counter->bits, type) &&
        values_read(values, limit->b, limit->is_signed, &count.bound))
        limit_by_order(values, &count, (unsigned)limit->number, type, iterations);
}

/* Sets the header's phis to their starts. Returns the number of an iteration, as the limits allow.
 */
static struct form count_iterations(struct prover *prover, uint32_t header)
{
    struct values *values = &prover->values;
    uint32_t atom = ATOMS_PER_SLOT * prover->sketch->blocks.items[header].iterations;
    values->facts.atoms[atom] = (struct atom){.span = {0, ENDLESS}, .block = header};
    struct form iterations = form_of_atom(atom, 1);
    FOR_EACH_STEP(step, prover, header)
    if (step->op == SKETCH_PHI && step->b)
        set_phi(values, step->result, &phi_of(prover, step->result)->start);
    else if (step->op == SKETCH_LIMIT)
        apply_limit(values, step, &iterations);
    return iterations;
}

/* Lets the header's phis stand for any iteration. */
static void enter_any_iteration(struct prover *prover, uint32_t header)
{
    struct values *values = &prover->values;
    struct form iterations = count_iterations(prover, header);
    prover->states[header].is_reached = false;
    FOR_EACH_STEP(step, prover, header)
    {
        if (step->op != SKETCH_PHI)
            continue;
        struct phi *phi = phi_of(prover, step->result);
        wide stride;
        phi->arrivals.has_any = false;
        if (!step->b || !values_read_constant(values, step->b, &stride)) {
            values_set_outline(values, step->result, phi->covered);
            continue;
        }
        phi->covered = (struct outline){span_of_type(step->bits, true), 0};
        struct form form = values->slots[step->result].form;
        if (form_add(&form, &iterations, stride))
            values_set(values, step->result, form);
        else
            values_forget(values, step->result, 0);
    }
}

/* Makes each phi cover what has come round to it. False if all did already. */
static bool widen_phis(struct prover *prover, uint32_t header, bool is_hasty)
{
    bool has_grown = false;
    FOR_EACH_STEP(step, prover, header)
    {
        struct phi *phi = step->op == SKETCH_PHI ? phi_of(prover, step->result) : NULL;
        if (!phi || !phi->arrivals.has_any)
            continue;
        struct outline before = phi->covered, *now = &phi->covered;
        *now = outline_join(before, phi->arrivals.outline);
        if (is_hasty && now->span.low < before.span.low)
            now->span.low = now->span.low >= 0 ? 0 : span_of_type(step->bits, true).low;
        if (is_hasty && now->span.high > before.span.high)
            now->span.high = span_of_type(step->bits, true).high;
        has_grown |= now->span.low < before.span.low || now->span.high > before.span.high ||
                     now->zeros < before.zeros;
    }
    return has_grown;
}

static void run_blocks(struct prover *prover, uint32_t first, uint32_t last);

static void run_iteration(struct prover *prover, uint32_t header, struct facts_mark entry)
{
    run_steps(prover, header);
    run_blocks(prover, header + 1, prover->sketch->blocks.items[header].loop_end);
    facts_take_back(&prover->values.facts, entry);
}

static bool may_be_short(struct prover *prover, uint32_t header)
{
    struct knowledge *facts = &prover->values.facts;
    struct facts_mark mark = facts_mark(facts);
    struct form iterations = count_iterations(prover, header);
    wide most = facts_span(facts, &iterations).high;
    facts_take_back(facts, mark);
    return most < MOST_SINGLE_ITERATIONS || most == ENDLESS;
}

static void run_loop(struct prover *prover, uint32_t header)
{
    struct facts_mark entry = facts_mark(&prover->values.facts);
    const bool *goes_on = &prover->states[header].is_reached;
    FOR_EACH_STEP(step, prover, header)
    if (step->op == SKETCH_PHI) {
        struct phi *phi = phi_of(prover, step->result);
        phi->start = phi->arrivals;
        phi->covered = phi->arrivals.outline;
    }
    if (prover->sketch->blocks.items[header].is_uneven && may_be_short(prover, header))
        for (unsigned i = 0; *goes_on && i < MOST_SINGLE_ITERATIONS && !is_tired(prover); i++) {
            take_arrivals(prover, header);
            run_iteration(prover, header, entry);
            widen_phis(prover, header, false);
        }
    for (unsigned round = 1; *goes_on; round++) {
        enter_any_iteration(prover, header);
        run_iteration(prover, header, entry);
        if (!widen_phis(prover, header, round >= ROUNDS_BEFORE_WIDENING || is_tired(prover)))
            break;
    }
    prover->states[header].is_reached = false;
    FOR_EACH_STEP(step, prover, header)
    if (step->op == SKETCH_PHI)
        phi_of(prover, step->result)->arrivals.has_any = false;
}

static void run_blocks(struct prover *prover, uint32_t first, uint32_t last)
{
    struct knowledge *facts = &prover->values.facts;
    for (uint32_t i = first; i <= last && facts->effort <= MOST_EFFORT; i++) {
        const struct sketch_block *block = &prover->sketch->blocks.items[i];
        if (prover->states[i].is_reached) {
            facts_take_back(facts, prover->states[block->parent].end);
            if (block->condition)
                values_assume(&prover->values, block->condition, block->truth);
            if (block->loop_end) {
                run_loop(prover, i);
            } else {
                take_arrivals(prover, i);
                run_steps(prover, i);
            }
        }
        i = MAX(i, block->loop_end);
    }
}

/* Returns the number of phis. */
static uint32_t describe_slots(struct prover *prover)
{
    uint32_t phi_count = 0;
    for (uint32_t block = 0; block < prover->sketch->blocks.count; block++)
        FOR_EACH_STEP(step, prover, block)
        {
            if (step->op <= SKETCH_PHI)
                prover->values.slots[step->result] =
                    (struct value_slot){.step = step, .block = block};
            if (step->op == SKETCH_PHI)
                prover->phi_numbers[step->result] = phi_count++;
        }
    return phi_count;
}

static bool run(struct prover *prover)
{
    const struct sketch *sketch = prover->sketch;
    OWNED struct value_slot *slots = alloc_array(sketch->counts.slots, sizeof *slots);
    OWNED struct atom *atoms = alloc_array(sketch->counts.slots, ATOMS_PER_SLOT * sizeof *atoms);
    OWNED uint32_t *phi_numbers = alloc_array(sketch->counts.slots, sizeof *phi_numbers);
    OWNED struct block_state *states = alloc_array(sketch->blocks.count, sizeof *states);
    if (!slots || !atoms || !phi_numbers || !states)
        return false;
    prover->values = (struct values){.facts.atoms = atoms, .slots = slots};
    prover->phi_numbers = phi_numbers;
    prover->states = states;
    OWNED struct phi *phis = prover->phis = alloc_array(describe_slots(prover) + 1, sizeof *phis);
    if (!phis)
        return false;
    run_steps(prover, 0);
    for (unsigned dim = 0; dim < 3; dim++)
        relate_ids(prover, dim);
    states[0].end = facts_mark(&prover->values.facts);
    states[1].is_reached = true;
    run_blocks(prover, 1, (uint32_t)sketch->blocks.count - 1);
    ARRAY_FREE(&prover->values.facts.known);
    ARRAY_FREE(&prover->values.facts.changes);
    return prover->values.facts.effort <= MOST_EFFORT;
}

uint64_t proof_run(const struct sketch *sketch, const struct proof_range *range,
                   const uint64_t *inputs, bool *holds)
{
    struct prover prover = {.sketch = sketch, .range = range, .inputs = inputs, .holds = holds};
    memset(holds, true, sketch->counts.claims);
    if (!sketch->blocks.count || !run(&prover))
        memset(holds, false, sketch->counts.claims);
    return prover.values.facts.effort;
}
