#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

char *text_reserve(struct text *text, size_t size_bytes)
{
    text->is_broken = text->is_broken || !array_reserve((void *)&text->bytes, &text->capacity,
                                                        text->length + size_bytes + 1, 1);
    if (text->is_broken)
        return NULL;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length;
}

void text_commit(struct text *text, size_t size_bytes)
{
    text->length += size_bytes;
    text->bytes[text->length] = '\0';
}

void text_append(struct text *text, const void *data, size_t size_bytes)
{
    if (!text_reserve(text, size_bytes))
        return;
    if (size_bytes)
        memcpy(text->bytes + text->length, data, size_bytes);
    text_commit(text, size_bytes);
}

void text_puts(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
    va_list copy;
    va_copy(copy, args);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (length >= 0 && text_reserve(text, (size_t)length))
        text->length +=
            (size_t)vsnprintf(text->bytes + text->length, (size_t)length + 1, format, args);
}

void text_printf(struct text *text, const char *format, ...)
{
    TEXT_PRINT_ARGUMENTS(text, format);
}

void text_escape(struct text *text, enum escaping escaping, const char *bytes, size_t length)
{
    bool is_html = escaping == ESCAPE_HTML, is_quoted = escaping == ESCAPE_QUOTED;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        bool is_control = byte < ' ' || byte == 0x7f;
        bool is_layout =
            (byte == '\t' && (is_html || escaping == ESCAPE_LINE)) || (byte == '\n' && is_html);
        if (is_quoted && (byte == '\n' || byte == '"' || byte == '\\'))
            text_printf(text, "\\%c", byte == '\n' ? 'n' : byte);
        else if ((is_control && !is_layout) || (is_quoted && byte > '~'))
            text_printf(text, "\\x%02x", byte);
        else if (is_html && strchr("&<>\"'", byte))
            text_printf(text, "&#%d;", byte);
        else
            text_append(text, &byte, 1);
    }
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

char *text_take(struct text *text)
{
    text_append(text, "", 0);
    char *bytes = text->is_broken ? NULL : text->bytes;
    if (bytes)
        text->bytes = NULL;
    text_free(text);
    return bytes;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

char *text_format(const char *format, ...)
{
    struct text text = {0};
    TEXT_PRINT_ARGUMENTS(&text, format);
    return text_take(&text);
}

char *text_trim(char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    for (char *end = string + strlen(string); end > string && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return string;
}

char *text_take_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}
