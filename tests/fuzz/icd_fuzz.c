/* .icd files: the name found is one line, and a file that holds only that name has no flaw but
 * perhaps a second byte-order mark. */
#include <stdlib.h>
#include <string.h>

#include "cli/icd_file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct icd_text icd = icd_file_parse((const char *)data, size);
    assert(!strpbrk(icd.library, "\r\n"));
    struct icd_text mended = icd_file_parse(icd.library, strlen(icd.library));
    assert((mended.flaws & ICD_BYTE_ORDER_MARK) ||
           (!mended.flaws && strcmp(mended.library, icd.library) == 0));
    free(mended.library);
    free(icd.library);
    return 0;
}
