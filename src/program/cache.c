#include "program/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/fd.h"
#include "base/file.h"

enum {
    CACHE_LIMIT_BYTES = 1 << 30,
    BLOCK_BYTES = 4096,
    KEY_DIGITS = 32,
    /* The folder is trimmed each time that this share of its limit has been written. */
    TRIM_SHARE = 16,
    FRESH_SECONDS = 3600,
};

char *cache_folder(void)
{
    /* The XDG specification says to ignore a relative path. */
    const char *base = secure_getenv("XDG_CACHE_HOME");
    if (base && *base == '/')
        return text_format("%s/belay", base);
    base = secure_getenv("HOME");
    return base && *base == '/' ? text_format("%s/.cache/belay", base) : NULL;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

struct cache_entry cache_entry_create(struct digest key, const char *suffix)
{
    struct cache_entry entry = {.key = key, .limit_bytes = CACHE_LIMIT_BYTES};
    OWNED char *folder = cache_folder();
    if (folder && access(folder, F_OK))
        make_folders(folder);
    struct stat status;
    if (folder && stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && is_private(&status))
        entry.path =
            text_format("%s/%016" PRIx64 "%016" PRIx64 ".%s", folder, key.high, key.low, suffix);
    return entry;
}

static bool strip_checksum(struct digest key, struct text *contents)
{
    if (contents->length < sizeof key)
        return false;
    contents->length -= sizeof key;
    char *end = contents->bytes + contents->length;
    bool is_intact = digest_is(digest_add(key, contents->bytes, contents->length),
                               (struct bytes){end, sizeof key});
    *end = '\0';
    return is_intact;
}

bool cache_load(const struct cache_entry *entry, struct text *contents)
{
    OWNED_FD int fd =
        entry->path ? open(entry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW) : -1;
    if (fd < 0)
        return false;
    struct stat status;
    bool is_loaded = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && is_private(&status) &&
                     file_read_fd(fd, entry->limit_bytes, contents) &&
                     strip_checksum(entry->key, contents);
    if (is_loaded && time(NULL) - status.st_mtime > FRESH_SECONDS)
        futimens(fd, NULL);
    if (!is_loaded)
        text_free(contents);
    return is_loaded;
}

struct stored_file {
    char name[KEY_DIGITS + 32];
    struct timespec used;
    uint64_t size_bytes;
};

static int compare_newest_first(const void *left, const void *right)
{
    struct timespec a = ((const struct stored_file *)left)->used;
    struct timespec b = ((const struct stored_file *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? 1 : -1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* The size of the files in an entry that is a folder. */
static uint64_t visit_inside(int folder, const char *name, bool should_remove)
{
    OWNED_FD int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (inner < 0)
        return 0;
    uint64_t total_bytes = 0;
    OWNED struct dirent **names = NULL;
    int count = scandirat(inner, ".", &names, NULL, NULL);
    for (int i = 0; i < count; i++) {
        struct stat status;
        if (fstatat(inner, names[i]->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            total_bytes += ROUND_UP((uint64_t)status.st_size, BLOCK_BYTES);
        if (should_remove)
            unlinkat(inner, names[i]->d_name, 0);
        free(names[i]);
    }
    return total_bytes;
}

/* Entries and the halves that killed writers left. Whatever else is in the folder is not ours. */
static bool describe_file(int folder, const char *name, struct stored_file *file)
{
    struct stat status;
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS || strlen(name) >= sizeof file->name ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW))
        return false;
    memcpy(file->name, name, strlen(name) + 1);
    file->used = status.st_mtim;
    file->size_bytes = ROUND_UP((uint64_t)status.st_size, BLOCK_BYTES);
    if (S_ISDIR(status.st_mode))
        file->size_bytes += visit_inside(folder, name, false);
    return true;
}

static void trim(int folder, uint64_t keep_bytes)
{
    OWNED struct dirent **names = NULL;
    int count = scandirat(folder, ".", &names, NULL, NULL);
    OWNED ARRAY(struct stored_file) files = {0};
    struct stored_file found;
    for (int i = 0; i < count; i++) {
        if (describe_file(folder, names[i]->d_name, &found))
            ARRAY_PUSH(&files, found);
        free(names[i]);
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, compare_newest_first);
    uint64_t total_bytes = 0;
    ARRAY_FOR_EACH(file, &files) {
        total_bytes += file->size_bytes;
        if (total_bytes > keep_bytes && unlinkat(folder, file->name, 0)) {
            visit_inside(folder, file->name, true);
            unlinkat(folder, file->name, AT_REMOVEDIR);
        }
    }
}

/* Counts blocks in the length of a file, since appending needs no lock. */
static bool add_to_ledger(int ledger, size_t size_bytes, uint64_t *written_bytes)
{
    static const char marks[256];
    struct stat status;
    size_t blocks = DIVIDE_UP(size_bytes, BLOCK_BYTES);
    if (fstat(ledger, &status))
        return false;
    *written_bytes = ((uint64_t)status.st_size + blocks) * BLOCK_BYTES;
    for (size_t done = 0; done < blocks; done += sizeof marks)
        if (!file_write_fd(ledger, marks, MIN(blocks - done, sizeof marks)))
            return false;
    return true;
}

/* Listing the folder for every entry would make a full cache slow. */
static void account_for(const struct cache_entry *entry, size_t size_bytes)
{
    OWNED char *path = alloc_copy(entry->path, (size_t)(strrchr(entry->path, '/') - entry->path));
    OWNED_FD int folder = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0)
        return;
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW;
    OWNED_FD int ledger = fd_above_streams(openat(folder, "ledger", flags, 0600));
    uint64_t share_bytes = entry->limit_bytes / TRIM_SHARE;
    uint64_t written_bytes = 0;
    if (ledger < 0 || !add_to_ledger(ledger, size_bytes, &written_bytes) ||
        written_bytes >= share_bytes) {
        unlinkat(folder, "ledger", 0);
        trim(folder, entry->limit_bytes - share_bytes);
    }
}

static bool replace_file(const char *path, struct bytes contents, struct bytes ending)
{
    OWNED char *partial = text_format("%s.XXXXXX", path);
    int fd = partial ? fd_above_streams(mkostemp(partial, O_CLOEXEC)) : -1;
    if (fd < 0)
        return false;
    bool is_stored = file_write_fd(fd, contents.data, contents.size) &&
                     file_write_fd(fd, ending.data, ending.size);
    is_stored = close(fd) == 0 && is_stored && rename(partial, path) == 0;
    if (!is_stored)
        unlink(partial);
    return is_stored;
}

bool cache_store(const struct cache_entry *entry, struct bytes contents)
{
    if (!entry->path || contents.size > entry->limit_bytes / 4)
        return false;
    struct digest checksum = digest_add(entry->key, contents.data, contents.size);
    bool is_stored = replace_file(entry->path, contents,
                                  (struct bytes){(const char *)&checksum, sizeof checksum});
    if (is_stored)
        account_for(entry, contents.size + sizeof checksum);
    return is_stored;
}

void cache_store_inside(const struct cache_entry *entry, const char *name, struct bytes contents)
{
    OWNED char *path = entry->path ? text_format("%s/%s", entry->path, name) : NULL;
    if (path && access(path, F_OK)) {
        mkdir(entry->path, 0700);
        if (replace_file(path, contents, (struct bytes){"", 0}))
            account_for(entry, contents.size);
    }
}
