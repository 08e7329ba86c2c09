#include "program/dependencies.h"

#include <sys/stat.h>

#include "base/file.h"
#include "program/digest.h"
#include "program/limits.h"
#include "program/protocol.h"

enum { TAG_PATH = 1, TAG_DIGEST /* absent for a file that was not there */ };

static bool read_regular_file(const char *path, struct text *contents)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_read(path, LIMIT_SOURCE_BYTES, contents);
}

bool dependency_add(struct text *reply, const char *path, struct text *contents)
{
    struct text dependency = {0};
    record_put_string(&dependency, TAG_PATH, path);
    bool is_there = read_regular_file(path, contents);
    if (is_there) {
        struct digest digest = digest_of(bytes_of_text(contents));
        record_put(&dependency, TAG_DIGEST, (struct bytes){(const char *)&digest, sizeof digest});
    }
    record_put_record(reply, REPLY_DEPENDENCY, &dependency);
    return is_there;
}

bool dependencies_are_current(struct bytes reply)
{
    bool is_current = true;
    for (struct bytes dependency;
         is_current && record_next(&reply, REPLY_DEPENDENCY, &dependency);) {
        struct bytes stored = record_get(dependency, TAG_DIGEST);
        OWNED struct text contents = {0};
        if (read_regular_file(record_get(dependency, TAG_PATH).data, &contents))
            is_current = digest_is(digest_of(bytes_of_text(&contents)), stored);
        else
            is_current = !stored.size && !contents.is_broken;
    }
    return is_current;
}
