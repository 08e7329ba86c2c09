/* Puts data races and uses of uninitialised values into words. */
#include <inttypes.h>
#include <string.h>

#include "cpu/shadow/shadow.h"

static bool is_same_line(const struct abi_site *one, const struct abi_site *other)
{
    return one->line == other->line && !strcmp(fault_file_of(one), fault_file_of(other));
}

/* As seen from the place that the report is about. */
static void name_line(struct text *text, const struct fault *fault, const struct abi_site *site)
{
    if (is_same_line(site, fault->site)) {
        text_puts(text, "this line");
        return;
    }
    text_printf(text, "line %" PRIu64, site->line);
    if (strcmp(fault_file_of(site), fault_file_of(fault->site)) != 0)
        text_printf(text, " of %s", fault_file_of(site));
}

static void quote_other_line(struct text *text, const struct fault_scene *scene,
                             const struct fault *fault)
{
    const struct abi_site *site = fault->other_site;
    if (is_same_line(site, fault->site))
        return;
    OWNED char *line =
        program_source_line(scene->program, fault_file_of(site), (unsigned)site->line);
    if (line)
        text_printf(text, ": %s", line + strspn(line, " \t"));
}

static void hint_at_race(struct text *hint, const struct fault_scene *scene,
                         const struct fault *fault)
{
    const char *flag =
        scene->object.space == SPACE_LOCAL ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    if (fault->idle_barrier) {
        text_puts(hint, "the barrier on ");
        name_line(hint, fault, fault->idle_barrier);
        text_printf(hint, " is between them, but its flags lack %s", flag);
    } else if (fault->is_same_group && (fault->site->is_copy || fault->other_site->is_copy)) {
        text_puts(hint, "an asynchronous copy is under way until wait_group_events, and needs a "
                        "barrier after the accesses that come before it");
    } else if ((fault->site->detail | fault->other_site->detail) & WATCH_ATOMIC) {
        text_puts(hint, "make both accesses atomic, or keep them apart with a barrier or a launch");
    } else if (!scene->kernel->sees_groups) {
        text_puts(hint, "work-items run in any order: give each a place of its own to write to, "
                        "or use an atomic");
    } else if (fault->is_same_group) {
        text_printf(hint, "they are in one work-group: put barrier(%s) between them", flag);
    } else {
        text_puts(hint, "they are in different work-groups, which no barrier orders: use an "
                        "atomic, or split the kernel in two");
    }
}

static const char *verb_of(const struct abi_site *site)
{
    static const char *const verbs[] = {[0] = "reads",
                                        [WATCH_WRITES] = "writes",
                                        [WATCH_ATOMIC] = "atomically reads",
                                        [WATCH_ATOMIC | WATCH_WRITES] = "atomically writes"};
    return verbs[site->is_guess ? 0 : site->detail];
}

void shadow_word_race(struct fault_words *words, const struct fault_scene *scene,
                      const struct fault *fault)
{
    struct text *detail = &words->detail;
    text_puts(&words->title, "data race on ");
    fault_name_object(&words->title, scene->object.name);
    fault_name_work_item(detail, fault);
    text_printf(detail, " %s offset %" PRId64 " of ", verb_of(fault->site), fault->offset);
    fault_name_object(detail, scene->object.name);
    fault_count_others(detail, fault, "access races here", "accesses race here");
    text_puts(detail, "\n");
    struct fault other = {0};
    memcpy(other.work_item, fault->other_work_item, sizeof other.work_item);
    fault_name_work_item(detail, &other);
    text_printf(detail, " %s it on ", verb_of(fault->other_site));
    name_line(detail, fault, fault->other_site);
    quote_other_line(detail, scene, fault);
    hint_at_race(&words->hint, scene, fault);
}

void shadow_word_uninitialized(struct fault_words *words, const struct fault_scene *scene,
                               const struct fault *fault)
{
    static const char *const outcomes[] = {[SINK_STORE] = "the result is stored",
                                           [SINK_BRANCH] = "it decides a branch",
                                           [SINK_ADDRESS] = "it goes into an address"};
    static const struct {
        const char *noun, *hint;
    } spaces[] = {
        [SPACE_PRIVATE] = {"the variable ", "give the variable a value on every path to this use"},
        [SPACE_GLOBAL] = {"", "a new buffer or image holds anything: fill or write all of it that "
                              "kernels read"},
        [SPACE_LOCAL] = {"the local memory ",
                         "local memory holds anything when a work-group starts: write every "
                         "element that is read, in the last tile too"},
    };
    const struct fault_object *origin = &scene->object;
    enum space space = origin->space == SPACE_CONSTANT ? SPACE_GLOBAL : origin->space;
    struct text *detail = &words->detail;
    text_puts(&words->title, "use of an uninitialised value");
    fault_name_work_item(detail, fault);
    text_puts(detail, " uses a value that was never written");
    if (fault->object != OBJECT_NONE) {
        text_puts(&words->title, " from ");
        fault_name_object(&words->title, origin->name);
        text_printf(detail, " to %s", spaces[space].noun);
        fault_name_object(detail, origin->name);
        text_puts(&words->hint, spaces[space].hint);
    }
    fault_count_others(detail, fault, "use here does", "uses here do");
    text_printf(detail, "\n%s on ", outcomes[fault->other_site->detail]);
    name_line(detail, fault, fault->other_site);
    quote_other_line(detail, scene, fault);
}
