/* Descriptions of devices: a file is taken whole or has an error, and what is taken can be run. */
#include <stdio.h>
#include <unistd.h>

#include "base/fd.h"
#include "fuzz.h"
#include "program/abi.h"
#include "program/imitation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = fd_from_bytes("device", data, size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct imitation imitation = {0};
    OWNED struct text errors = {0};
    bool is_whole = imitation_read(&imitation, path, "", &errors);
    assert(is_whole == !errors.length);
    unsigned width = imitation.lock_step_width;
    assert(!is_whole || (width && width <= ABI_MAX_LANES && !(width & (width - 1))));
    assert(imitation_offers(&imitation, "cl_khr_fp64") ==
           imitation_offers(&imitation, "__opencl_c_fp64"));
    description_free(&imitation.description);
    close(fd);
    return 0;
}
