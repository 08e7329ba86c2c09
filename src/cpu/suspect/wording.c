/* Puts the findings about a kernel's arithmetic into words. */
#include <inttypes.h>
#include <math.h>

#include "cpu/suspect/notice.h"
#include "cpu/suspect/suspect.h"

static double real_of(uint64_t bits, uint64_t bytes)
{
    double wide;
    float single;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&single, &bits, sizeof single);
    if (bytes != 2)
        return bytes == 8 ? wide : single;
    enum real_class class = real_class_of(bits, bytes);
    uint64_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = class == REAL_NAN        ? NAN
                  : class == REAL_INFINITE ? INFINITY
                  : exponent               ? (double)((1024 + fraction) << (exponent - 1)) * 0x1p-24
                                           : (double)fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

static int64_t signed_of(uint64_t bits, uint64_t bytes)
{
    uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* A real has all its digits: acos(1.00000012) must not read as acos(1). */
static void put_number(struct text *text, struct note_type type, uint64_t bits)
{
    if (type.kind == NUMBER_UNSIGNED)
        text_printf(text, "%" PRIu64, bits);
    else if (type.kind == NUMBER_SIGNED)
        text_printf(text, "%" PRId64, signed_of(bits, type.bytes));
    else if (real_class_of(bits, type.bytes) == REAL_NAN)
        text_puts(text, "NaN");
    else
        text_printf(text, "%.*g",
                    type.bytes == 8   ? 17
                    : type.bytes == 4 ? 9
                                      : 5,
                    real_of(bits, type.bytes));
}

static const char *name_of(struct note_type type)
{
    static const char *const names[][4] = {
        [NUMBER_REAL] = {"", "half", "float", "double"},
        [NUMBER_SIGNED] = {"char", "short", "int", "long"},
        [NUMBER_UNSIGNED] = {"uchar", "ushort", "uint", "ulong"}};
    return names[type.kind][__builtin_ctz(type.bytes)];
}

static void put_separator(struct text *text, const struct note_operation *note, uint32_t operand)
{
    if (note->notation == NOTATION_CALL)
        text_puts(text, ", ");
    else
        text_printf(text, " %s ",
                    note->notation == NOTATION_OPERATOR ? note->name
                    : operand == 1                      ? "*"
                                                        : "+");
}

static void put_operation(struct text *text, const struct note_operation *note,
                          const struct fault *fault)
{
    const uint64_t *number = fault->numbers.operands;
    fault_name_work_item(text, fault);
    text_puts(text, " computes ");
    if (note->notation == NOTATION_CALL)
        text_printf(text, "%s(", note->name);
    if (note->notation == NOTATION_CAST)
        text_printf(text, "(%s)", name_of(note->result));
    for (uint32_t i = 0; i < note->operand_count; i++) {
        struct note_type type = note->operands[i];
        if (i)
            put_separator(text, note, i);
        for (uint32_t c = 0; c < type.count; c++) {
            text_puts(text, c ? ", " : type.count > 1 ? "(" : "");
            put_number(text, type, *number++);
        }
        text_puts(text, type.count > 1 ? ")" : "");
    }
    text_puts(text, note->notation == NOTATION_CALL ? ")" : "");
    if (note->result.count > 1)
        text_printf(text, " in component %" PRIu64, fault->numbers.component);
}

/* ---- nan-origin ---- */

static bool has_word(const char *name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

static void hint_at_origin(struct text *hint, const struct note_operation *note,
                           const struct fault_numbers *numbers)
{
    static const char *const bounded[] = {"sqrt", "log", "acos", "asin", "atanh"};
    static const char *const growing[] = {"exp", "convert_", "sinh", "cosh"};
    bool is_nan = real_class_of(numbers->result, note->result.bytes) == REAL_NAN;
    bool divides = !strcmp(note->name, "/") || strstr(note->name, "_divide");
    if (divides && real_of(numbers->operands[1], note->operands[1].bytes) == 0)
        text_puts(hint, "test the divisor for zero first, or keep it away from zero with fmax");
    else if (is_nan && has_word(note->name, bounded, COUNT(bounded)))
        text_printf(hint,
                    "the operand is outside the domain of %s; if rounding can put it there, limit "
                    "it with fmax or clamp",
                    note->name);
    else if (!is_nan &&
             (note->notation != NOTATION_CALL || has_word(note->name, growing, COUNT(growing))))
        text_printf(hint, "the exact result is too large for a %s", name_of(note->result));
}

static void word_origin(struct fault_words *words, const struct fault_scene *scene,
                        const struct note_operation *note, const struct fault *fault)
{
    struct text *detail = &words->detail;
    bool is_nan = real_class_of(fault->numbers.result, note->result.bytes) == REAL_NAN;
    text_printf(&words->title, "arithmetic makes %s", is_nan ? "a NaN" : "an infinity");
    text_puts(detail, ", which is ");
    put_number(detail, note->result, fault->numbers.result);
    text_puts(detail, "\nthat, or a result of it, is stored");
    if (fault->object != OBJECT_NONE) {
        text_puts(detail, " in ");
        fault_name_object(detail, scene->object.name);
    }
    if (fault->other_site->line)
        text_printf(detail, " on line %" PRIu64, fault->other_site->line);
    if (memcmp(fault->work_item, fault->other_work_item, sizeof fault->work_item) != 0) {
        struct fault storing = {0};
        memcpy(storing.work_item, fault->other_work_item, sizeof storing.work_item);
        text_puts(detail, " by ");
        fault_name_work_item(detail, &storing);
    }
    fault_count_others(detail, fault, "value from here is", "values from here are");
    hint_at_origin(&words->hint, note, &fault->numbers);
}

/* ---- undefined-arithmetic ---- */

static void word_overflow(struct fault_words *words, const struct note_operation *note)
{
    text_puts(&words->title, "signed overflow");
    text_printf(&words->detail, ", which overflows '%s'", name_of(note->result));
    if (note->breach == BREACH_OVERFLOW)
        text_printf(&words->hint,
                    "a compiler may assume that this never happens; compute in u%s if it is meant "
                    "to wrap%s",
                    name_of(note->result), note->result.bytes < 8 ? ", and in long if not" : "");
}

static void word_conversion(struct fault_words *words, const struct note_operation *note)
{
    text_puts(&words->title, "conversion out of range");
    text_printf(&words->detail, ", but '%s' cannot hold that", name_of(note->result));
    text_printf(&words->hint, "devices give different results; convert_%s", name_of(note->result));
    if (note->result.count > 1)
        text_printf(&words->hint, "%" PRIu32, note->result.count);
    text_puts(&words->hint, "_sat gives the nearest value in range, and 0 for a NaN");
}

static void word_breach(struct fault_words *words, const struct note_operation *note,
                        const struct fault *fault)
{
    if (note->breach == BREACH_DIVISION && !fault->numbers.operands[1]) {
        text_puts(&words->title, "integer division by zero");
        text_puts(&words->hint, "devices give different results; test the divisor first");
    } else if (note->breach == BREACH_DIVISION || note->breach == BREACH_OVERFLOW) {
        word_overflow(words, note);
    } else if (note->breach == BREACH_CONVERSION) {
        word_conversion(words, note);
    } else if (note->breach == BREACH_24_BITS) {
        text_printf(&words->title, "%s beyond 24 bits", note->name);
        text_printf(&words->detail, ", but each factor must be from %s",
                    note->result.kind == NUMBER_SIGNED ? "-8388608 to 8388607" : "0 to 16777215");
        text_puts(&words->hint, "some GPUs multiply only the low 24 bits; use * instead");
    } else {
        bool is_clamp = note->breach == BREACH_BOUNDS;
        text_printf(&words->title, "%s out of order in %s", is_clamp ? "bounds" : "edges",
                    note->name);
        text_puts(&words->detail, is_clamp ? ", but the minimum must not be above the maximum"
                                           : ", but the first edge must be below the second");
        text_printf(&words->hint, "the result is undefined; the order is %s",
                    is_clamp ? "clamp(x, minimum, maximum)" : "smoothstep(edge0, edge1, x)");
    }
    if (fault->count > MAX_COUNTED_BREACHES)
        text_printf(&words->detail, "; at least %d more operations here are undefined too",
                    MAX_COUNTED_BREACHES);
    else
        fault_count_others(&words->detail, fault, "operation here is undefined",
                           "operations here are undefined");
}

void suspect_word(struct fault_words *words, const struct launch *launch,
                  const struct fault_scene *scene, const struct fault *fault)
{
    const struct note_operation *note = notes_at(launch->code, fault->site->detail);
    put_operation(&words->detail, note, fault);
    if (fault->kind == KIND_NAN_ORIGIN)
        word_origin(words, scene, note, fault);
    else
        word_breach(words, note, fault);
}
