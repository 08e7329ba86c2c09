#include "launch/file.h"

#include <inttypes.h>
#include <pthread.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "launch/encoding.h"
#include "program/digest.h"
#include "report/lazy.h"

enum { FORMAT_VERSION = 1, BEST_RATIO = 1032 /* of zlib's compression */ };
/* The blocks, and as much again for the program and the stretches that are unset. */
#define MOST_BODY_BYTES (2 * VALUE_MOST_BYTES)

/* The line ends in it show up a file that was sent as text. */
static const char magic[8] = {'\x89', 'B', 'L', 'R', 'U', 'N', '\r', '\n'};

struct launch_header {
    char magic[8];
    uint64_t version;
    uint64_t body_bytes;    /* before compression */
    struct digest checksum; /* of all that follows the header */
};

#define ZLIB_FUNCTIONS(X) X(compressBound) X(compress2) X(uncompress)
static struct {
    ZLIB_FUNCTIONS(LAZY_MEMBER)
} zlib;
static bool has_zlib;

static void load_zlib(void)
{
    static const char *const names[] = {ZLIB_FUNCTIONS(LAZY_NAME)};
    has_zlib = lazy_load("libz.so.1", names, COUNT(names), &zlib, "no launch files");
}

static bool need_zlib(struct text *problem)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zlib);
    if (!has_zlib)
        text_puts(problem, "zlib is not installed");
    return has_zlib;
}

bool launch_file_seal(struct bytes body, struct text *file, struct text *problem)
{
    if (body.size > MOST_BODY_BYTES) {
        text_printf(problem, "it is past the limit of %" PRIu64 " MiB", MOST_BODY_BYTES >> 20);
        return false;
    }
    if (!need_zlib(problem))
        return false;
    struct launch_header header = {.version = FORMAT_VERSION, .body_bytes = body.size};
    uLongf packed_bytes = zlib.compressBound(body.size);
    char *room = text_reserve(file, sizeof header + packed_bytes);
    if (!room || zlib.compress2((Bytef *)room + sizeof header, &packed_bytes,
                                (const Bytef *)body.data, body.size, Z_BEST_SPEED) != Z_OK) {
        text_puts(problem, "memory ran out");
        return false;
    }
    memcpy(header.magic, magic, sizeof magic);
    header.checksum = digest_of((struct bytes){room + sizeof header, packed_bytes});
    memcpy(room, &header, sizeof header);
    text_commit(file, sizeof header + packed_bytes);
    return true;
}

static bool read_header(struct bytes file, struct launch_header *header, struct text *problem)
{
    if (file.size < sizeof magic || memcmp(file.data, magic, sizeof magic) != 0) {
        text_puts(problem, "it is not a launch that Belay has captured");
        return false;
    }
    if (file.size < sizeof *header) {
        text_puts(problem, "it is cut short, in its header");
        return false;
    }
    memcpy(header, file.data, sizeof *header);
    struct bytes packed = {file.data + sizeof *header, file.size - sizeof *header};
    if (header->version != FORMAT_VERSION)
        text_printf(problem, "it has format %" PRIu64 ", and this Belay reads format %d",
                    header->version, FORMAT_VERSION);
    else if (!digest_is(digest_of(packed),
                        (struct bytes){(const char *)&header->checksum, sizeof header->checksum}))
        text_puts(problem, "it is damaged or cut short: its checksum does not match");
    else if (header->body_bytes > MIN(MOST_BODY_BYTES, packed.size * BEST_RATIO))
        text_puts(problem, "it is damaged: its header gives an impossible size");
    else
        return true;
    return false;
}

struct launch_value *launch_file_open(struct bytes file, struct text *problem)
{
    struct launch_header header;
    if (!read_header(file, &header, problem) || !need_zlib(problem))
        return NULL;
    OWNED char *body = alloc_zeroed(header.body_bytes + 1);
    if (!body) {
        text_puts(problem, "memory ran out");
        return NULL;
    }
    uLongf body_bytes = header.body_bytes;
    if (zlib.uncompress((Bytef *)body, &body_bytes, (const Bytef *)file.data + sizeof header,
                        file.size - sizeof header) != Z_OK ||
        body_bytes != header.body_bytes) {
        text_puts(problem, "it is damaged: it cannot be decompressed");
        return NULL;
    }
    OWNED struct text cause = {0};
    struct launch_value *value = value_decode((struct bytes){body, body_bytes}, &cause);
    if (!value)
        text_printf(problem, "it is damaged: %s", text_string(&cause));
    return value;
}

struct launch_value *launch_file_read(const char *path, struct text *problem)
{
    OWNED struct text file = {0};
    if (file_read(path, MOST_BODY_BYTES, &file))
        return launch_file_open(bytes_of_text(&file), problem);
    text_printf(problem, "%m");
    return NULL;
}
