/* Works out the values that a notice has left to the host. The kernel's thread does it, with the
 * kernel's rounding. */
#include <math.h>

#include "cpu/suspect/notice.h"

/* The values of a step's first inputs, and the place for its own. */
struct columns {
    const void *in[NOTE_MAX_OPERANDS];
    void *out;
};

#define DEFINE_CALCULATE(name, real, fused, magnitude)                                             \
    static void name(enum formula formula, struct columns columns, uint64_t lanes)                 \
    {                                                                                              \
        const real *a = columns.in[0], *b = columns.in[1], *c = columns.in[2];                     \
        for (; lanes; lanes &= lanes - 1) {                                                        \
            int i = __builtin_ctzll(lanes);                                                        \
            ((real *)columns.out)[i] = formula == FORMULA_FUSED        ? fused(a[i], b[i], c[i])   \
                                       : formula == FORMULA_PRODUCT    ? a[i] * b[i]               \
                                       : formula == FORMULA_SUM        ? a[i] + b[i]               \
                                       : formula == FORMULA_DIFFERENCE ? a[i] - b[i]               \
                                       : formula == FORMULA_QUOTIENT   ? a[i] / b[i]               \
                                       : formula == FORMULA_NEGATION   ? -a[i]                     \
                                                                       : magnitude(a[i]);          \
        }                                                                                          \
    }

DEFINE_CALCULATE(calculate_floats, float, fmaf, fabsf)
DEFINE_CALCULATE(calculate_doubles, double, fma, fabs)

/* With a constant size, since a call of memcpy would take longer than all else. */
static void put(void *column, unsigned lane, const void *from, uint64_t bytes)
{
    if (bytes == sizeof(float))
        memcpy((float *)column + lane, from, sizeof(float));
    else if (bytes == sizeof(double))
        memcpy((double *)column + lane, from, sizeof(double));
    else
        memcpy((uint8_t *)column + lane * bytes, from, bytes);
}

/* A load that was refused gave zero. */
static void load_again(const struct worker *worker, const struct note_step *step,
                       struct columns columns, uint64_t lanes)
{
    static const uint64_t zero;
    const uint64_t *object = columns.in[0], *offsets = columns.in[1];
    const struct abi_bounds *bounds = &worker->frame.bounds[object[0]];
    uint64_t size_bytes = bounds->entry_bytes + bounds->read_bytes;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        uint64_t offset = offsets[lane] + step->detail + bounds->entry_bytes;
        bool is_within =
            bounds->base && step->bytes <= size_bytes && offset <= size_bytes - step->bytes;
        put(columns.out, lane,
            is_within ? (const void *)(bounds->base - bounds->entry_bytes + offset) : &zero,
            step->bytes);
    }
}

static void choose(const struct kernel_notice *notice, const struct note_step *step,
                   const uint32_t *inputs, void *out, uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        uint64_t chosen = noted_value(notice, inputs[0], sizeof(uint32_t), lane);
        if (chosen < step->input_count - 1)
            put(out, lane, noted_column(notice, inputs[chosen + 1]) + (size_t)lane * step->bytes,
                step->bytes);
    }
}

void formulas_apply(const struct worker *worker, const struct kernel_notice *notice,
                    bool are_urgent)
{
    const struct abi_kernel *code = worker->launch->code;
    const struct note_trace *trace = notes_at(code, notice->site->detail);
    const struct note_step *steps = notes_at(code, trace->steps);
    uint64_t lanes = noted_lanes(notice, trace);
    for (uint32_t i = 0; i < trace->step_count; i++) {
        const struct note_step *step = &steps[i];
        if (step->formula == FORMULA_NOTED || (step->formula == FORMULA_URGENT_LOAD) != are_urgent)
            continue;
        const uint32_t *inputs = notes_at(code, step->inputs);
        struct columns columns = {.out = noted_column(notice, i)};
        for (uint32_t k = 0; k < NOTE_MAX_OPERANDS; k++)
            columns.in[k] = noted_column(notice, inputs[k < step->input_count ? k : 0]);
        if (step->formula == FORMULA_LOAD || step->formula == FORMULA_URGENT_LOAD)
            load_again(worker, step, columns, lanes);
        else if (step->formula == FORMULA_CHOICE)
            choose(notice, step, inputs, columns.out, lanes);
        else if (step->bytes == sizeof(float))
            calculate_floats(step->formula, columns, lanes);
        else
            calculate_doubles(step->formula, columns, lanes);
    }
}
