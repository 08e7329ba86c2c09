/* Suppressions: a file is taken whole or has an error, and each rule kept is complete. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "fuzz.h"
#include "report/suppress.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = fd_from_bytes("rules", data, size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct suppressions suppressions = {0};
    struct text errors = {0};
    bool is_whole = suppressions_read(&suppressions, path, "", &errors);
    assert(is_whole == !errors.length);
    ARRAY_FOR_EACH(rule, &suppressions.rules)
        assert(rule->kinds && rule->scopes && *rule->pattern && !strpbrk(rule->pattern, "\r\n"));
    suppressions_free(&suppressions);
    text_free(&errors);
    close(fd);
    return 0;
}
