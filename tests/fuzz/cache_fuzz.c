/* Cache entries: a file of any bytes is a miss, and a stored one comes back whole and is safe to
 * check for stale dependencies. It works in the fuzzer's own folder. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "program/cache.h"
#include "program/dependencies.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char path[] = "corpus/entry";
    struct cache_entry entry = {path, {1, 2}, 1 << 30};
    struct bytes input = {(const char *)data, size};
    struct text loaded = {0};
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool is_written = fd >= 0 && file_write_fd(fd, data, size) && close(fd) == 0;
    assert(is_written);
    if (cache_load(&entry, &loaded)) /* the fuzzer can learn a checksum from the comparison */
        assert(loaded.length + sizeof entry.key == size);
    text_free(&loaded);

    bool is_loaded = cache_store(&entry, input) && cache_load(&entry, &loaded);
    assert(is_loaded && bytes_are_equal(bytes_of_text(&loaded), input));
    if (!memchr(data, '/', size)) /* so that no path leads out of the folder */
        dependencies_are_current(input);
    text_free(&loaded);
    return 0;
}
