#include "compiler/front/includes.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "program/container.h"
#include "program/dependencies.h"
#include "program/protocol.h"

/* Past this many places where a header might appear, checking them costs more than compiling. */
enum { MOST_CANDIDATES = 20000 };

typedef ARRAY(const char *) string_set;

static bool add_once(string_set *set, const char *string)
{
    ARRAY_FOR_EACH(item, set)
        if (strcmp(*item, string) == 0)
            return false;
    return ARRAY_PUSH(set, string);
}

/* Clang writes each name as the inside of a C string. */
static const char *unescape(char *name)
{
    char *to = name;
    for (const char *from = name; *from; from++)
        *to++ = *from == '\\' && from[1] ? *++from : *from;
    *to = '\0';
    return name;
}

static bool has_changed_since(const char *path, struct timespec start)
{
    struct stat status;
    if (stat(path, &status))
        return true;
    struct timespec changed = status.st_ctim;
    return changed.tv_sec != start.tv_sec ? changed.tv_sec > start.tv_sec
                                          : changed.tv_nsec > start.tv_nsec;
}

/* False if what is there now may not be what Clang read. */
static bool keep_file(const struct inclusion *inclusion, const char *path)
{
    bool is_kept = container_find_file(bytes_of_text(inclusion->sources), path).data;
    OWNED struct text contents = {0};
    bool is_read = dependency_add(inclusion->reply, path, &contents);
    if (is_read && !is_kept)
        container_put_file(inclusion->sources, CONTAINER_FILE, path, bytes_of_text(&contents));
    return is_read ? !has_changed_since(path, inclusion->start) : is_kept;
}

static void add_folder_of(string_set *folders, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash)
        add_once(folders, alloc_copy(path, (size_t)(slash - path)));
}

static void add_spelling(string_set *spellings, const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (length && strncmp(path, folder, length) == 0 &&
        (path[length] == '/' || folder[length - 1] == '/'))
        add_once(spellings, path + length + strspn(path + length, "/"));
}

/* A header that appears earlier on the search path changes the build too. Clang does not say how a
 * file was spelt or where it looked, so take every spelling that fits, in every folder it may try.
 */
static bool note_candidates(const struct inclusion *inclusion, string_set *paths,
                            const string_set *folders, string_set *spellings)
{
    ARRAY_FOR_EACH(path, paths)
        ARRAY_FOR_EACH(folder, folders)
            add_spelling(spellings, *path, *folder);
    if (spellings->count * folders->count > MOST_CANDIDATES)
        return false;
    bool is_settled = true;
    ARRAY_FOR_EACH(folder, folders)
        ARRAY_FOR_EACH(spelling, spellings) {
            const char *path = text_format("%s/%s", *folder, *spelling);
            OWNED struct text contents = {0};
            if (add_once(paths, path) && dependency_add(inclusion->reply, path, &contents))
                is_settled &= !has_changed_since(path, inclusion->start);
        }
    return is_settled;
}

static const char *const surroundings[] = {"__DATE__",      "__TIME__",           "__TIMESTAMP__",
                                           "__has_include", "__has_include_next", "__has_embed"};

void includes_forbid_surroundings(struct text *prelude)
{
    for (size_t i = 0; i < COUNT(surroundings); i++)
        text_printf(prelude, "#pragma clang poison %s\n", surroundings[i]);
}

/* Macros on the command line are defined before the prelude, and so escape it. */
static bool asks_about_surroundings(const struct options *options)
{
    ARRAY_FOR_EACH(word, &options->clang_args)
        for (size_t i = 0; i < COUNT(surroundings); i++)
            if (strstr(*word, surroundings[i]))
                return true;
    return false;
}

/* Clang does not list the files that #embed reads. */
static bool may_embed(struct bytes text)
{
    const char *end = text.data + text.size;
    for (const char *word = text.data;
         (word = memmem(word, (size_t)(end - word), "embed", strlen("embed"))); word++) {
        const char *before = word;
        while (before > text.data && isblank((unsigned char)before[-1]))
            before--;
        if (before > text.data && before[-1] == '#')
            return true;
    }
    return false;
}

bool includes_record(const struct inclusion *inclusion, char *listing)
{
    string_set paths = {0}, folders = {0}, spellings = {0};
    add_once(&folders, ".");
    ARRAY_FOR_EACH(folder, &inclusion->options->include_folders)
        add_once(&folders, *folder);
    add_folder_of(
        &folders,
        record_get(record_get(bytes_of_text(inclusion->sources), CONTAINER_FILE), FILE_NAME).data);
    bool is_repeatable = true;
    for (char *line; (line = strsep(&listing, "\n"));) {
        if (strncmp(line, BELAY_CLANG_HEADERS, strlen(BELAY_CLANG_HEADERS)) == 0) {
            add_spelling(&spellings, line, BELAY_CLANG_HEADERS);
        } else if (*line && add_once(&paths, unescape(line))) {
            is_repeatable &= keep_file(inclusion, line);
            add_folder_of(&folders, line);
        }
    }
    return is_repeatable && !asks_about_surroundings(inclusion->options) &&
           !may_embed(bytes_of_text(inclusion->sources)) &&
           note_candidates(inclusion, &paths, &folders, &spellings);
}
