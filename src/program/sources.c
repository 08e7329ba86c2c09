#include "program/sources.h"

#include "base/alloc.h"
#include "program/cache.h"
#include "program/container.h"
#include "program/recipe.h"

struct bytes sources_of(const struct program *program)
{
    return program->sources.length ? bytes_of_text(&program->sources) : container_body(program);
}

bool sources_forbid_contraction(const struct program *program)
{
    static const char name[] = "FP_CONTRACT";
    struct bytes text = sources_of(program);
    const char *at = text.data, *end = at + text.size;
    while ((at = memmem(at, (size_t)(end - at), name, strlen(name)))) {
        at += strlen(name);
        if (!strncmp(at + strspn(at, " \t"), "OFF", strlen("OFF")))
            return true;
    }
    return false;
}

static struct cache_entry entry_for(const struct program *program)
{
    struct bytes stored = record_get(container_body(program), CONTAINER_SOURCES_KEY);
    struct digest key;
    if (stored.size != sizeof key)
        return (struct cache_entry){0};
    memcpy(&key, stored.data, sizeof key);
    return cache_entry_create(key, "text");
}

void program_save_sources(const struct program *program)
{
    recipe_save(program);
    if (!program->sources.length)
        return;
    OWNED struct cache_entry entry = entry_for(program);
    OWNED struct text saved = {0};
    if (!cache_load(&entry, &saved))
        cache_store(&entry, bytes_of_text(&program->sources));
}

void program_recall_sources(struct program *program)
{
    OWNED struct cache_entry entry = entry_for(program);
    cache_load(&entry, &program->sources);
    recipe_recall(program);
}

char *program_source_line(const struct program *program, const char *file, unsigned line)
{
    const char *text = container_find_file(sources_of(program), file).data;
    if (!text || !line)
        return NULL;
    for (; line > 1 && *text; line--) {
        text += strcspn(text, "\r\n");
        if (*text)
            text += text[0] == '\r' && text[1] == '\n' ? 2 : 1;
    }
    return *text ? alloc_copy(text, strcspn(text, "\r\n")) : NULL;
}
