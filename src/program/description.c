#include "program/description.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/spelling.h"

#define BLANKS " \t"
#define SEPARATORS " \t,;|"

enum { MOST_SHOWN_ERRORS = 10, LONGEST_QUOTE = 60, WIDEST_LOCK_STEP = 64 };

/* ---- Values ---- */

/* Appends "'WORDS' " and the complaint, and returns false. */
static PRINTF_LIKE(3, 4) bool complain(struct text *error, const char *words, const char *format,
                                       ...)
{
    text_puts(error, "'");
    text_escape(error, ESCAPE_QUOTED, words, MIN(strlen(words), (size_t)LONGEST_QUOTE));
    text_puts(error, "' ");
    TEXT_PRINT_ARGUMENTS(error, format);
    return false;
}

/* Takes a number, and any unit after it, off the front of `*rest`. */
static bool take_number(const char **rest, uint64_t *number)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    if (!isdigit((unsigned char)**rest))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*rest, &end, strncasecmp(*rest, "0x", 2) ? 10 : 16);
    bool fits = !errno;
    *rest = end + strspn(end, BLANKS);
    for (unsigned i = 0; i < COUNT(units); i++)
        if (!strncasecmp(*rest, units[i], strlen(units[i]))) {
            *rest += strlen(units[i]);
            return fits && !__builtin_mul_overflow(*number, UINT64_C(1024) << 10 * i, number);
        }
    return fits;
}

static bool parse_numbers(const struct description_key *key, struct described *value,
                          struct text *error)
{
    unsigned count = key->type == KEY_SIZES ? 3 : 1;
    const char *rest = value->text;
    bool is_read = true;
    for (unsigned i = 0; is_read && i < count; i++)
        is_read = take_number(&rest, &value->numbers[i]);
    if (!is_read || *rest)
        return complain(error, value->text, "is not %s",
                        count > 1 ? "three whole numbers, such as 1024 1024 64"
                                  : "a whole number, such as 49152, 0xc000 or 48 KiB");
    uint64_t most = key->type == KEY_UINT ? UINT32_MAX : UINT64_MAX;
    for (unsigned i = 0; i < count; i++)
        if (value->numbers[i] < key->least || value->numbers[i] > most)
            return complain(error, value->text, "is not from %" PRIu64 " to %" PRIu64, key->least,
                            most);
    return true;
}

static bool parse_constant(const struct description_key *key, const char *word, uint64_t *bits,
                           struct text *error)
{
    for (const struct key_constant *constant = key->constants; constant->name; constant++)
        if (!strcasecmp(word, constant->name) ||
            !strcasecmp(word, constant->name + strlen("CL_"))) {
            *bits |= constant->value;
            return true;
        }
    if (key->type == KEY_BITS && (!strcmp(word, "0") || description_is_idle_name(word)))
        return true;
    complain(error, word, "is not one of");
    for (const struct key_constant *constant = key->constants; constant->name; constant++)
        text_printf(error, "%s %s", constant == key->constants ? "" : ",", constant->name);
    return false;
}

static bool parse_constants(const struct description_key *key, struct described *value,
                            struct text *error)
{
    if (key->type != KEY_BITS)
        return parse_constant(key, value->text, value->numbers, error);
    OWNED char *copy = alloc_string(value->text);
    if (!copy)
        return complain(error, value->text, "cannot be read: out of memory");
    for (char *rest = copy, *word; (word = strsep(&rest, SEPARATORS));)
        if (*word && !parse_constant(key, word, value->numbers, error))
            return false;
    return value->numbers[0] >= key->least ||
           complain(error, value->text, "names no kind of device, such as CL_DEVICE_TYPE_GPU");
}

/* "PREFIX 1.2 anything" has the number 120. */
static bool parse_version(const char *prefix, struct described *value, struct text *error)
{
    const char *digits = value->text + strnlen(value->text, strlen(prefix));
    digits += strspn(digits, BLANKS);
    if (strncasecmp(value->text, prefix, strlen(prefix)) != 0 || *digits < '1' || *digits > '9' ||
        digits[1] != '.' || !isdigit((unsigned char)digits[2]))
        return complain(error, value->text, "does not start with a version, such as '%s 1.2'",
                        prefix);
    value->numbers[0] = 100U * (unsigned)(digits[0] - '0') + 10U * (unsigned)(digits[2] - '0');
    return true;
}

static bool parse_string(const struct description_key *key, struct described *value,
                         struct text *error)
{
    if (strlen(value->text) > DESCRIPTION_LONGEST_STRING)
        return complain(error, value->text, "is longer than %d bytes", DESCRIPTION_LONGEST_STRING);
    for (const char *c = value->text; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\t')
            return complain(error, value->text, "has a control character");
    if (key->query == CL_DEVICE_VERSION)
        return parse_version("OpenCL", value, error);
    return key->query != CL_DEVICE_OPENCL_C_VERSION || parse_version("OpenCL C", value, error);
}

/* A word with any other character would match no name, and silently take an extension away. */
static bool parse_list(struct described *value, struct text *error)
{
    for (const char *c = value->text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(SEPARATORS "_:.-", *c))
            return complain(error, c, "is not a list of names with spaces between them");
    value->numbers[0] = *value->text != '\0';
    return true;
}

/* The rules that concern one key only. */
static bool check_number(const struct description_key *key, const struct described *value,
                         struct text *error)
{
    uint64_t number = value->numbers[0];
    bool is_power = !(number & (number - 1));
    if (key->query == KEY_FORMAT && number > DESCRIPTION_FORMAT)
        return complain(error, value->text, "is a later format than %d; upgrade Belay to read it",
                        DESCRIPTION_FORMAT);
    if (key->query == KEY_LOCK_STEP_WIDTH &&
        (!is_power || number == 2 || number > WIDEST_LOCK_STEP))
        return complain(error, value->text, "is not one of 1, 4, 8, 16, 32 and 64");
    if (key->query == CL_DEVICE_MEM_BASE_ADDR_ALIGN && !is_power)
        return complain(error, value->text, "is not a power of two");
    return true;
}

static bool parse_value(const struct description_key *key, struct described *value,
                        struct text *error)
{
    if (key->type == KEY_STRING)
        return parse_string(key, value, error);
    if (key->type == KEY_WORDS || key->type == KEY_VERSIONS)
        return parse_list(value, error);
    if (key->constants)
        return parse_constants(key, value, error);
    return parse_numbers(key, value, error) && check_number(key, value, error);
}

/* ---- Lines ---- */

static const struct description_key *find_key(const char *name, struct text *error)
{
    for (const struct description_key *key = description_keys; key->name; key++)
        if (!strcasecmp(name, key->name))
            return key;
    /* OpenCL 1's name for the same query. */
    if (!strcasecmp(name, "CL_DEVICE_QUEUE_PROPERTIES"))
        return description_key_of(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
    if (description_is_idle_name(name))
        return NULL;
    struct spelling spelling = {.typed = name};
    for (const struct description_key *key = description_keys; key->name; key++)
        spelling_offer(&spelling, key->name);
    complain(error, name, "is not the name of a device query");
    spelling_put_guess(&spelling, error);
    return NULL;
}

/* clinfo starts a line with the platform and the device, as in "[NV/0]". */
static char *skip_label(char *line)
{
    char *end = *line == '[' ? strchr(line, ']') : NULL;
    return end ? text_trim(end + 1) : line;
}

static void parse_line(struct description *description, char *line, unsigned number,
                       struct text *error)
{
    char *name = skip_label(text_trim(line)), *end = name + strcspn(name, BLANKS "=:");
    if (!*name || *name == '#')
        return;
    char *text = end + strspn(end, BLANKS);
    text += *text == '=' || *text == ':';
    *end = '\0';
    const struct description_key *key = find_key(name, error);
    if (!key)
        return;
    if (key->type != KEY_STRING)
        text[strcspn(text, "#")] = '\0';
    struct described value = {number, text_trim(text), {0}};
    /* That is how clinfo shows a query that has failed. */
    if (*value.text == '<')
        return;
    struct described *old = &description->values[key - description_keys];
    OWNED struct text problem = {0};
    if (old->line && (key->query == CL_DEVICE_NAME || strcmp(old->text, value.text) != 0))
        text_printf(error, "%s is also on line %u; a file describes one device", key->name,
                    old->line);
    else if (parse_value(key, &value, &problem))
        *old = value;
    else
        text_printf(error, "%s: %s", key->name, text_string(&problem));
}

static bool is_empty(const struct description *description)
{
    for (const struct description_key *key = description_keys; key->name; key++)
        if (key->query != KEY_FORMAT && description->values[key - description_keys].line)
            return false;
    return true;
}

bool description_parse(struct description *description, const char *prefix, const char *path,
                       struct text *errors)
{
    ERRNO_KEEP_IN_SCOPE();
    char *rest = description->words = alloc_string(text_string(&description->source));
    if (!rest || description->source.is_broken) {
        text_printf(errors, "%s%s: out of memory\n", prefix, path);
        return false;
    }
    if (text_has_prefix(rest, BYTE_ORDER_MARK))
        rest += strlen(BYTE_ORDER_MARK);
    unsigned bad_lines = 0;
    for (unsigned number = 1; *rest; number++) {
        OWNED struct text error = {0};
        parse_line(description, text_take_line(&rest), number, &error);
        if ((error.length || error.is_broken) && ++bad_lines <= MOST_SHOWN_ERRORS)
            text_printf(errors, "%s%s:%u: %s\n", prefix, path, number, text_string(&error));
    }
    if (bad_lines > MOST_SHOWN_ERRORS)
        text_printf(errors, "%s%s: %u more bad lines\n", prefix, path,
                    bad_lines - MOST_SHOWN_ERRORS);
    if (bad_lines || !is_empty(description))
        return !bad_lines;
    text_printf(errors, "%s%s: it describes nothing; 'belay doctor --describe' writes such files\n",
                prefix, path);
    return false;
}

void description_free(struct description *description)
{
    text_free(&description->source);
    free(description->words);
    description->words = NULL;
}

const struct described *description_find(const struct description *description,
                                         cl_device_info query)
{
    const struct description_key *key = description_key_of(query);
    const struct described *value = key ? &description->values[key - description_keys] : NULL;
    return value && value->line ? value : NULL;
}

bool described_lists(const struct described *list, const char *word)
{
    for (const char *at = list->text; (at = strcasestr(at, word)); at++)
        if ((at == list->text || strchr(SEPARATORS, at[-1])) &&
            strchr(SEPARATORS ":", at[strlen(word)]))
            return true;
    return false;
}

/* ---- Writing ---- */

static void put_constants(struct text *out, const struct description_key *key, uint64_t number)
{
    const char *separator = " ";
    for (const struct key_constant *constant = key->constants; constant->name; constant++)
        if (key->type == KEY_BITS ? number & constant->value : number == constant->value) {
            text_printf(out, "%s%s", separator, constant->name);
            separator = " | ";
        }
}

static void put_words(struct text *out, const char *words, size_t most_bytes)
{
    text_puts(out, " ");
    text_escape(out, ESCAPE_NAME, words, strnlen(words, most_bytes));
}

static void put_versions(struct text *out, struct bytes answer)
{
    cl_name_version item;
    for (size_t at = 0; answer.size - at >= sizeof item; at += sizeof item) {
        memcpy(&item, answer.data + at, sizeof item);
        put_words(out, item.name, sizeof item.name);
        text_printf(out, ":%#x", item.version);
    }
}

void description_put_line(struct text *out, const struct description_key *key, struct bytes answer)
{
    static const size_t number_bytes[KEY_VERSIONS + 1] = {[KEY_UINT] = 4, [KEY_ULONG] = 8,
                                                          [KEY_BOOL] = 4, [KEY_CHOICE] = 4,
                                                          [KEY_BITS] = 8, [KEY_SIZES] = 24};
    uint64_t numbers[3] = {0};
    if (answer.size < number_bytes[key->type])
        return;
    memcpy(numbers, answer.data, number_bytes[key->type]);
    text_puts(out, key->name);
    if (key->type == KEY_VERSIONS)
        put_versions(out, answer);
    else if (!number_bytes[key->type])
        put_words(out, answer.data,
                  key->type == KEY_STRING ? MIN(answer.size, (size_t)DESCRIPTION_LONGEST_STRING)
                                          : answer.size);
    else if (key->constants)
        put_constants(out, key, key->type == KEY_BOOL ? numbers[0] != 0 : numbers[0]);
    else if (key->query == CL_DEVICE_VENDOR_ID)
        text_printf(out, " %#" PRIx64, numbers[0]);
    else
        for (unsigned i = 0; i < (key->type == KEY_SIZES ? 3U : 1U); i++)
            text_printf(out, " %" PRIu64, numbers[i]);
    text_puts(out, "\n");
}
