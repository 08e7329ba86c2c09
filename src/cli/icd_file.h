/* The text of an .icd file, which should be a library's name and a line feed. */
#ifndef BELAY_CLI_ICD_FILE_H
#define BELAY_CLI_ICD_FILE_H

#include <stddef.h>

enum icd_flaw {
    ICD_BYTE_ORDER_MARK = 1 << 0,
    ICD_CARRIAGE_RETURN = 1 << 1,
    ICD_SPACES = 1 << 2,     /* or blank lines before the name */
    ICD_MORE_LINES = 1 << 3, /* anything at all after the name's line */
};

struct icd_text {
    char *library; /* what the writer meant, which may be empty; the caller frees it */
    unsigned flaws;
};

struct icd_text icd_file_parse(const char *bytes, size_t size_bytes);

#endif
