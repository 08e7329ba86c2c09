/* Each conversion is parsed, matched with the next packed argument, and handed to the C library in
 * a format that we have rebuilt ourselves: nothing that the kernel wrote reaches it as a format. */
#include "cpu/printf.h"

#include <CL/cl_half.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "program/printf_args.h"

enum { MAX_FIELD = 1 << 16, ABSENT = -1 };
static const char all_flags[] = "-+ #0";

struct conversion {
    char flags[sizeof all_flags];
    int width, precision;  /* a precision may be ABSENT */
    unsigned vector_count; /* 0 for a scalar */
    unsigned item_bytes;   /* from the length modifier; 0 without one */
    char letter;
};

struct formatter {
    const struct printf_call *call;
    const char *cursor, *end; /* what is left of the format */
    size_t args_offset;
    size_t limit_bytes;
    struct text *out;
};

struct printf_argument {
    struct printf_arg type;
    const unsigned char *items;
};

static bool take_argument(struct formatter *printer, struct printf_argument *argument)
{
    size_t left = printer->call->args_bytes - printer->args_offset;
    if (left < sizeof argument->type)
        return false;
    const unsigned char *start = (const unsigned char *)printer->call->args + printer->args_offset;
    memcpy(&argument->type, start, sizeof argument->type);
    size_t items_bytes = (size_t)argument->type.item_bytes * argument->type.item_count;
    size_t size_bytes = sizeof argument->type + ROUND_UP(items_bytes, PRINTF_ARG_ALIGNMENT);
    if (size_bytes > left || argument->type.item_bytes > sizeof(uint64_t))
        return false;
    argument->items = start + sizeof argument->type;
    printer->args_offset += size_bytes;
    return items_bytes > 0;
}

static uint64_t item_bits(const struct printf_argument *argument, unsigned index)
{
    uint64_t bits = 0;
    memcpy(&bits, argument->items + (size_t)index * argument->type.item_bytes,
           argument->type.item_bytes);
    return bits;
}

static uint64_t resized(uint64_t bits, unsigned size_bytes, bool is_signed)
{
    uint64_t sign = (uint64_t)1 << (8 * size_bytes - 1);
    bits &= sign | (sign - 1);
    return is_signed ? (bits ^ sign) - sign : bits;
}

static double real_from_bits(uint64_t bits, unsigned size_bytes)
{
    union {
        uint64_t bits;
        float single;
        double whole;
    } value = {bits};
    /* The sign is put back afterwards, since cl_half_to_float() shifts it out of an int's range. */
    if (size_bytes == sizeof(cl_half))
        return copysign(cl_half_to_float(bits & 0x7fff), bits & 0x8000 ? -1 : 1);
    return size_bytes == sizeof(float) ? value.single : value.whole;
}

static bool is_next(const struct formatter *printer, const char *letters)
{
    return printer->cursor < printer->end && *printer->cursor && strchr(letters, *printer->cursor);
}

static bool accept_word(struct formatter *printer, const char *word)
{
    size_t length = strlen(word);
    if (length > (size_t)(printer->end - printer->cursor) ||
        memcmp(printer->cursor, word, length) != 0)
        return false;
    printer->cursor += length;
    return true;
}

/* Anything too large comes out as MAX_FIELD + 1. */
static int parse_digits(struct formatter *printer)
{
    int number = 0;
    while (is_next(printer, "0123456789")) {
        number = number * 10 + (*printer->cursor++ - '0');
        number = MIN(number, MAX_FIELD + 1);
    }
    return number;
}

static bool parse_field(struct formatter *printer, int *field)
{
    struct printf_argument argument;
    if (!accept_word(printer, "*"))
        *field = parse_digits(printer);
    else if (take_argument(printer, &argument) && argument.type.item_class == PRINTF_INTEGER)
        *field = (int32_t)item_bits(&argument, 0);
    else
        return false;
    return *field >= -MAX_FIELD && *field <= MAX_FIELD;
}

/* Takes the whole conversion, after its percent sign, even if it is unusable. */
static bool parse_conversion(struct formatter *printer, struct conversion *conversion)
{
    static const struct {
        const char *word;
        unsigned item_bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}};

    *conversion = (struct conversion){.precision = ABSENT};
    for (; is_next(printer, all_flags); printer->cursor++)
        if (!strchr(conversion->flags, *printer->cursor))
            conversion->flags[strlen(conversion->flags)] = *printer->cursor;
    bool is_usable = parse_field(printer, &conversion->width);
    if (accept_word(printer, "."))
        is_usable &= parse_field(printer, &conversion->precision);
    if (accept_word(printer, "v")) {
        conversion->vector_count = (unsigned)parse_digits(printer);
        is_usable &= conversion->vector_count > 1;
    }
    for (size_t i = 0; i < COUNT(lengths) && !conversion->item_bytes; i++)
        if (accept_word(printer, lengths[i].word))
            conversion->item_bytes = lengths[i].item_bytes;
    if (printer->cursor == printer->end)
        return false;
    conversion->letter = *printer->cursor++;
    return is_usable;
}

static void print_number(const struct conversion *conversion,
                         const struct printf_argument *argument, unsigned index, struct text *out)
{
    bool is_real = argument->type.item_class == PRINTF_FLOAT;
    char format[sizeof all_flags + sizeof "%*.*lld"];
    (void)snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_real ? "" : "ll",
                   conversion->letter);
    uint64_t bits = item_bits(argument, index);
    if (is_real) {
        text_printf(out, format, conversion->width, conversion->precision,
                    real_from_bits(bits, argument->type.item_bytes));
        return;
    }
    bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
    unsigned size_bytes = conversion->item_bytes ? conversion->item_bytes : sizeof(int32_t);
    size_bytes = MIN(size_bytes, argument->type.item_bytes);
    text_printf(out, format, conversion->width, conversion->precision,
                (unsigned long long)resized(bits, size_bytes, is_signed));
}

static void print_padded(const struct conversion *conversion, const char *bytes, size_t length,
                         struct text *out)
{
    size_t width = (size_t)MAX(conversion->width, -conversion->width);
    int padding = width > length ? (int)(width - length) : 0;
    bool is_left = conversion->width < 0 || strchr(conversion->flags, '-');
    text_printf(out, "%*s", is_left ? 0 : padding, "");
    text_append(out, bytes, length);
    text_printf(out, "%*s", is_left ? padding : 0, "");
}

static bool print_string(const struct formatter *printer, const struct conversion *conversion,
                         const struct printf_argument *argument)
{
    if (argument->type.item_class != PRINTF_POINTER || argument->type.item_bytes != sizeof(char *))
        return false;
    const char *string = NULL;
    memcpy((void *)&string, argument->items, sizeof string);
    size_t limit_bytes = conversion->precision < 0 ? SIZE_MAX - 1 : (size_t)conversion->precision;
    size_t length = string
                        ? printer->call->measure_string(printer->call->context, string, limit_bytes)
                        : strnlen(string = "(null)", limit_bytes);
    if (length > printer->limit_bytes || length == SIZE_MAX)
        return false;
    print_padded(conversion, string, length, printer->out);
    return true;
}

static bool print_argument(const struct formatter *printer, const struct conversion *conversion,
                           const struct printf_argument *argument)
{
    unsigned count = MAX(conversion->vector_count, 1);
    bool is_real = argument->type.item_class == PRINTF_FLOAT;
    if (count > argument->type.item_count || !conversion->letter)
        return false;
    if (strchr(is_real ? "aAeEfFgG" : "diouxX", conversion->letter)) {
        for (unsigned i = 0; i < count; i++) {
            text_puts(printer->out, i ? "," : "");
            print_number(conversion, argument, i, printer->out);
        }
        return true;
    }
    if (is_real || count > 1)
        return false;

    char word[sizeof "0x0123456789abcdef"] = {(char)item_bits(argument, 0)};
    int length = 1;
    if (conversion->letter == 'p')
        length = snprintf(word, sizeof word, "0x%llx", (unsigned long long)item_bits(argument, 0));
    else if (conversion->letter != 'c')
        return conversion->letter == 's' && print_string(printer, conversion, argument);
    print_padded(conversion, word, (size_t)length, printer->out);
    return true;
}

/* Prints the plain text or the one conversion at the cursor. */
static bool print_piece(struct formatter *printer)
{
    const char *start = printer->cursor;
    if (accept_word(printer, "%%")) {
        text_puts(printer->out, "%");
        return true;
    }
    bool is_plain = !accept_word(printer, "%");
    if (is_plain) {
        const char *percent = memchr(start, '%', (size_t)(printer->end - start));
        printer->cursor = percent ? percent : printer->end;
    } else {
        struct conversion conversion;
        struct printf_argument argument;
        bool is_usable = parse_conversion(printer, &conversion);
        if (take_argument(printer, &argument) && is_usable &&
            print_argument(printer, &conversion, &argument))
            return true;
    }
    text_append(printer->out, start, (size_t)(printer->cursor - start));
    return is_plain;
}

int printf_format(const struct printf_call *call, size_t limit_bytes, struct text *out)
{
    size_t length = call->measure_string(call->context, call->format, SIZE_MAX - 1);
    if (length == SIZE_MAX)
        return -1;
    /* The application may have asked for decimal commas. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return -1;
    locale_t previous = uselocale(plain);

    struct formatter printer = {call, call->format, call->format + length, 0, limit_bytes, out};
    size_t kept_bytes = out->length;
    bool is_faithful = true;
    while (printer.cursor < printer.end && out->length <= limit_bytes)
        is_faithful &= print_piece(&printer);
    uselocale(previous);
    freelocale(plain);

    if (out->length > limit_bytes) {
        out->length = kept_bytes;
        out->bytes[kept_bytes] = '\0';
        return -1;
    }
    return is_faithful && !out->is_broken ? 0 : -1;
}
