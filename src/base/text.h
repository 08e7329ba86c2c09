/* A growable string of bytes, kept NUL-terminated. A zeroed text is empty. When memory runs out it
 * sets `is_broken` and ignores further appends, so a caller checks once, at the end. */
#ifndef BELAY_BASE_TEXT_H
#define BELAY_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf" /* in UTF-8 */

struct text {
    char *bytes;
    size_t length, capacity;
    bool is_broken;
};

void text_append(struct text *text, const void *data, size_t size_bytes);
/* Room for `size_bytes` more, or NULL. text_commit() then adds as many of them as were filled. */
char *text_reserve(struct text *text, size_t size_bytes);
void text_commit(struct text *text, size_t size_bytes);
void text_puts(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* In a function whose last parameters are `format, ...`: appends what they make. */
#define TEXT_PRINT_ARGUMENTS(text, format)                                                         \
    do {                                                                                           \
        va_list args_;                                                                             \
        va_start(args_, format);                                                                   \
        text_vprintf(text, format, args_);                                                         \
        va_end(args_);                                                                             \
    } while (0)

/* Where text that came from an application is going. It must not be able to drive a terminal, or to
 * pass for markup. A control character becomes \xNN, with these exceptions and additions. */
enum escaping {
    ESCAPE_NAME,   /* none */
    ESCAPE_LINE,   /* tabs are kept */
    ESCAPE_HTML,   /* tabs and line feeds are kept, and HTML's own characters become references */
    ESCAPE_QUOTED, /* as in a C string, and only ASCII is kept */
};
void text_escape(struct text *text, enum escaping escaping, const char *bytes, size_t length);

const char *text_string(const struct text *text); /* never NULL */
/* Hands the bytes to the caller and empties the text. NULL if it was broken. */
char *text_take(struct text *text);
void text_free(struct text *text);

/* A new string that the caller frees, or NULL when memory runs out. */
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* Cuts the white space off both ends, in place. */
char *text_trim(char *string);

/* Cuts the next line off `*rest` in place, however it ends. */
char *text_take_line(char **rest);

static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline bool text_has_prefix(const char *string, const char *prefix)
{
    return !strncmp(string, prefix, strlen(prefix));
}

static inline bool text_has_any_prefix(const char *string, const char *const *prefixes,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_has_prefix(string, prefixes[i]))
            return true;
    return false;
}

#endif
