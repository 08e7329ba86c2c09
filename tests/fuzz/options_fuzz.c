/* Build options: each is taken or refused with a reason, and none becomes a response file. */
#include "base/alloc.h"
#include "fuzz.h"
#include "program/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *string = alloc_copy(data, size);
    for (enum option_step step = STEP_COMPILE; step <= STEP_LINK; step++) {
        struct options options;
        struct text log = {0};
        enum build_status status = options_parse(string, step, &options, &log);
        assert((status == BUILD_OK) == (log.length == 0));
        ARRAY_FOR_EACH(arg, &options.clang_args)
            assert(**arg != '@');
        options_free(&options);
        text_free(&log);
    }
    free(string);
    return 0;
}
