#include "cli/icd_file.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Copies the text without its byte-order mark. UTF-16 loses its zero bytes, which is right for the
 * ASCII that paths mostly are. */
static char *without_mark(const char *bytes, size_t size_bytes, unsigned *flaws)
{
    static const char *const marks[] = {BYTE_ORDER_MARK, "\xff\xfe", "\xfe\xff"};
    size_t mark_bytes = 0;
    for (size_t i = 0; i < COUNT(marks); i++)
        if (size_bytes >= strlen(marks[i]) && memcmp(bytes, marks[i], strlen(marks[i])) == 0)
            mark_bytes = strlen(marks[i]);
    if (mark_bytes)
        *flaws |= ICD_BYTE_ORDER_MARK;
    char *text = alloc_zeroed(size_bytes + 1);
    for (size_t from = mark_bytes, to = 0; from < size_bytes; from++)
        if (bytes[from] || mark_bytes != 2)
            text[to++] = bytes[from];
    return text;
}

struct icd_text icd_file_parse(const char *bytes, size_t size_bytes)
{
    struct icd_text icd = {0};
    OWNED char *text = without_mark(bytes, size_bytes, &icd.flaws);
    const char *start = text;
    while (isspace((unsigned char)*start))
        start++;
    const char *line_end = start + strcspn(start, "\r\n");
    const char *end = line_end;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    if (start != text || end != line_end)
        icd.flaws |= ICD_SPACES;
    if (*line_end == '\r') {
        icd.flaws |= ICD_CARRIAGE_RETURN;
        line_end++;
    }
    if (line_end[*line_end == '\n'])
        icd.flaws |= ICD_MORE_LINES;
    icd.library = alloc_copy(start, (size_t)(end - start));
    return icd;
}
