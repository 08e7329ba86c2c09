#include "base/settings.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/spelling.h"

/* A day stands for no limit, and leaves room for the multiples that the mirror works with. */
#define LONGEST_MIRROR_NS UINT64_C(86400000000000)

#define FIELD(member) offsetof(struct settings, member)

const struct setting settings_table[] = {
    {"driver", "BELAY_DRIVER", SETTING_STRING, FIELD(driver), "belay|system|PATH", "belay",
     .help = "Belay's own device, the installed drivers, or those of one .icd file or folder"},
    {"device-type", "BELAY_DEVICE_TYPE", SETTING_CHOICE, FIELD(device_type), "cpu|gpu", "cpu",
     .help = "What Belay's device calls itself, for programs that filter on that"},
    {"imitate", "BELAY_IMITATE", SETTING_INPUT, FIELD(imitate), "none|nvidia|minimum|FILE",
     .help = "Give Belay's device the type, limits, extensions and lock-step width of another"},
    {"checks", "BELAY_CHECKS", SETTING_KINDS, FIELD(checks),
     "default|all|suspect|none|KIND,-KIND...", "default",
     .help = "The kinds of finding to look for"},
    {"same-value-races", "BELAY_SAME_VALUE_RACES", SETTING_FLAG, FIELD(same_value_races), "no|yes",
     "no", .help = "Count unordered writes of one value as a data race too"},
    {"suppress", "BELAY_SUPPRESS", SETTING_INPUT, FIELD(suppress_path), "FILE",
     .help = "Leave out the findings that match a rule of FILE, such as 'data-race kernel:blur_*'"},
    {"on-fault", "BELAY_ON_FAULT", SETTING_CHOICE, FIELD(on_fault), "fail|continue|abort", "fail",
     .help = "Fail the faulty command, only report it, or stop for a debugger or a core"},
    {"kernel-timeout", "BELAY_KERNEL_TIMEOUT", SETTING_DURATION, FIELD(kernel_timeout_ns), "TIME",
     "off", .help = "Report a kernel that runs longer than this, such as 2s or 500ms"},
    {"json", "BELAY_JSON", SETTING_OUTPUT, FIELD(json_path), "FILE",
     .help = "Write findings as JSON Lines; %p is the process id, %r the MPI rank"},
    {"log", "BELAY_LOG", SETTING_OUTPUT, FIELD(log_path), "FILE",
     .help = "Write findings as text to FILE instead of stderr; %p and %r as above"},
    {"error-exitcode", "BELAY_ERROR_EXITCODE", SETTING_NUMBER, FIELD(error_exitcode), "N",
     .help = "Exit with status N if there was an error finding", .maximum = 255},
    {"trace", "BELAY_TRACE", SETTING_FLAG, FIELD(trace), "no|yes", "no",
     .help = "Write every call with its arguments, result and time; repeats are folded"},
    {"timeline", "BELAY_TIMELINE", SETTING_OUTPUT, FIELD(timeline_path), "FILE",
     .help = "Write calls and device commands in the format that Perfetto opens"},
    {"profile", "BELAY_PROFILE", SETTING_FLAG, FIELD(profile), "no|yes", "no",
     .help = "Write a table of time by kernel and transfer at exit"},
    {"gdb", "BELAY_GDB", SETTING_FLAG, FIELD(gdb), "no|yes", "no",
     .help = "Run under gdb, and stop at each finding in the line at fault"},
    {"sync", "BELAY_SYNC", SETTING_FLAG, FIELD(sync), "no|yes", "no",
     .help = "Finish each command before the next, to pin a late error on the right one"},
    {"crash-stacks", "BELAY_CRASH_STACKS", SETTING_FLAG, FIELD(crash_stacks), "no|yes", "yes",
     .help = "Trace a program on a vendor's driver; say no to attach a debugger yourself"},
    {"long-kernel", "BELAY_LONG_KERNEL", SETTING_DURATION, FIELD(long_kernel_ns), "TIME",
     .help = "The threshold of the long-kernel check; 30ms on a GPU and 250ms elsewhere"},
    {"slice", "BELAY_SLICE", SETTING_DURATION, FIELD(slice_ns), "TIME", "off",
     .help = "Run launches on a vendor's device in pieces of about this long, such as 10ms"},
    {"compare", "BELAY_COMPARE", SETTING_FLAG, FIELD(compare), "no|yes", "no",
     .help = "Run a vendor's launches on Belay's device too, and report results that differ"},
    {"tolerance", "BELAY_TOLERANCE", SETTING_NUMBER, FIELD(tolerance_ulps), "ULPS", "64",
     .help = "The error that --compare allows each floating-point operation; 0 allows none",
     .maximum = 1 << 20},
    {"mirror-time", "BELAY_MIRROR_TIME", SETTING_DURATION, FIELD(mirror_time_ns), "TIME", "2s",
     .help = "How long Belay's device works on one launch of a vendor's; off has no limit"},
    {"capture", "BELAY_CAPTURE", SETTING_INPUT, FIELD(capture_path), "DIR",
     .help = "Write each launch that has a finding to a file in DIR, for 'belay replay'"},
    {"capture-kernel", "BELAY_CAPTURE_KERNEL", SETTING_STRING, FIELD(capture_kernel), "PATTERN",
     .help = "Also capture the launches of kernels whose names match, such as 'blur_*'"},
    {"threads", "BELAY_THREADS", SETTING_NUMBER, FIELD(threads), "N", "0",
     .help = "Threads of Belay's device; 0 is as many as the process may use", .maximum = 4096},
    {"simd", "BELAY_SIMD", SETTING_CHOICE, FIELD(simd), "auto|off|sse|avx2|avx512", "auto",
     .help = "The widest instruction set for kernels on Belay's device"},
};
const size_t settings_count = COUNT(settings_table);

/* The position of `word` in "a|b|c", or -1. */
static int find_choice(const char *choices, const char *word)
{
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && !strncmp(choices, word, length))
            return index;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

static bool parse_choice(const struct setting *setting, char *value, void *field,
                         struct text *error)
{
    bool is_flag = setting->type == SETTING_FLAG;
    int index = find_choice(is_flag ? "no|yes|0|1|off|on|false|true" : setting->values, value);
    if (index < 0)
        text_printf(error, "'%s' is not one of %s", value, setting->values);
    else if (is_flag)
        *(bool *)field = index % 2;
    else
        memcpy(field, &index, sizeof index);
    return index >= 0;
}

static bool parse_number(const struct setting *setting, char *value, void *field,
                         struct text *error)
{
    char *end;
    long number = strtol(value, &end, 10);
    if (end == value || *end || number < 0 || number > setting->maximum) {
        text_printf(error, "'%s' is not a whole number from 0 to %d", value, setting->maximum);
        return false;
    }
    *(int *)field = (int)number;
    return true;
}

static bool parse_duration(const struct setting *setting, char *value, void *field,
                           struct text *error)
{
    static const double unit_ns[] = {1e9, 1e3, 1e6, 1e9, 60e9, 60e9, 3600e9};
    /* Not strtod: the application's locale may want a decimal comma. */
    double amount = 0, scale = 1;
    char *next = value;
    for (; isdigit((unsigned char)*next); next++)
        amount = amount * 10 + (*next - '0');
    if (*next == '.' && isdigit((unsigned char)next[1]))
        for (next++; isdigit((unsigned char)*next); next++)
            amount += (*next - '0') * (scale /= 10);
    int unit = next > value ? find_choice("|us|ms|s|m|min|h", text_trim(next)) : -1;
    if (!strcmp(value, "off"))
        unit = 0;
    if (unit < 0 || amount * unit_ns[unit] > 1e18) {
        text_printf(error, "'%s' is not a time such as 500ms, 2s, 1.5m or off", value);
        return false;
    }
    /* Zero means off, or "not given" in a setting that has no default. */
    uint64_t duration_ns = (uint64_t)MAX(amount * unit_ns[unit] + 0.5, amount > 0);
    if (!duration_ns && !setting->default_text)
        duration_ns = next > value ? 1 : UINT64_MAX;
    *(uint64_t *)field = duration_ns;
    return true;
}

static bool find_kinds(const char *name, kind_set *kinds, struct text *error)
{
    static const kind_set groups[] = {KINDS_DEFAULT, KINDS_ALL, KINDS_SUSPECT, 0};
    int group = find_choice("default|all|suspect|none", name);
    if (group >= 0) {
        *kinds = groups[group];
        return true;
    }
    enum kind kind;
    if (kind_from_name(name, &kind)) {
        *kinds = KIND_BIT(kind);
        return true;
    }
    struct spelling spelling = {.typed = name};
    spelling_offer(&spelling, "default");
    spelling_offer(&spelling, "suspect");
    for (kind = 0; kind < KIND_COUNT; kind++)
        spelling_offer(&spelling, kind_name(kind));
    text_printf(error, "'%s' is not a kind of check", name);
    spelling_put_guess(&spelling, error);
    return false;
}

/* Items apply from left to right, starting from the default set. */
static bool parse_kinds(const struct setting *setting, char *value, void *field, struct text *error)
{
    (void)setting;
    kind_set checks = KINDS_DEFAULT, kinds;
    for (char *item; (item = strsep(&value, ","));) {
        item = text_trim(item);
        if (!*item)
            continue;
        if (!find_kinds(item + (*item == '-' || *item == '+'), &kinds, error))
            return false;
        if (*item == '-')
            checks &= ~kinds;
        else
            checks = kinds ? checks | kinds : 0;
    }
    *(kind_set *)field = checks;
    return true;
}

/* File names are made absolute, because the application may change folder before they are used. */
static bool parse_string(const struct setting *setting, char *value, void *field,
                         struct text *error)
{
    bool is_pattern = setting->type == SETTING_OUTPUT;
    for (const char *mark = value; is_pattern && (mark = strchr(mark, '%')); mark += 2)
        if (!mark[1] || !strchr("pr%", mark[1])) {
            text_printf(error, "'%s' has a %% that is not %%p, %%r or %%%%", value);
            return false;
        }
    struct text whole = {0};
    bool is_word = setting->type == SETTING_STRING ||
                   (islower((unsigned char)*value) && find_choice(setting->values, value) >= 0);
    OWNED char *folder = is_word || *value == '/' ? NULL : getcwd(NULL, 0);
    for (const char *next = folder; next && *next; next++)
        text_printf(&whole, is_pattern && *next == '%' ? "%%%c" : "%c", *next);
    text_printf(&whole, "%s%s", folder ? "/" : "", value);
    char *string = text_take(&whole);
    if (string)
        *(const char **)field = string;
    else
        text_puts(error, "out of memory");
    return string;
}

bool setting_parse(const struct setting *setting, const char *value, void *values,
                   struct text *error)
{
    static bool (*const parsers[])(const struct setting *, char *, void *, struct text *) = {
        [SETTING_FLAG] = parse_choice,   [SETTING_CHOICE] = parse_choice,
        [SETTING_NUMBER] = parse_number, [SETTING_DURATION] = parse_duration,
        [SETTING_KINDS] = parse_kinds,   [SETTING_STRING] = parse_string,
        [SETTING_INPUT] = parse_string,  [SETTING_OUTPUT] = parse_string,
    };
    enum { LONGEST_VALUE = 4095 };
    char copy[LONGEST_VALUE + 1];
    if (snprintf(copy, sizeof copy, "%s", value) > LONGEST_VALUE) {
        text_printf(error, "the value is longer than %d bytes", LONGEST_VALUE);
        return false;
    }
    char *trimmed = text_trim(copy);
    if (!*trimmed) {
        text_printf(error, "a value is needed: %s", setting->values);
        return false;
    }
    return parsers[setting->type](setting, trimmed, (char *)values + setting->offset, error);
}

const char *setting_read_variable(const struct setting *setting)
{
    const char *value = secure_getenv(setting->variable);
    return value && value[strspn(value, " \t\r\n")] ? value : NULL;
}

void settings_warn_of_idle(const struct settings *settings, const char *prefix)
{
    bool is_own_device = !strcmp(settings->driver, "belay");
    bool checks_long_kernels = settings->checks & KIND_BIT(KIND_LONG_KERNEL);
    const struct {
        bool is_idle;
        const char *option, *need;
    } rows[] = {
        {settings->same_value_races && !(settings->checks & KIND_BIT(KIND_DATA_RACE)),
         "same-value-races", "--checks=data-race"},
        {settings->long_kernel_ns && !checks_long_kernels, "long-kernel", "--checks=long-kernel"},
        {settings->long_kernel_ns && checks_long_kernels && is_own_device, "long-kernel",
         "a vendor's driver, as with --driver=system"},
        {settings->compare && is_own_device, "compare",
         "a vendor's driver, as with --driver=system"},
        {settings->imitate && !is_own_device, "imitate", "Belay's own device"},
        {settings->capture_kernel && !settings->capture_path, "capture-kernel", "--capture=DIR"},
        {settings->slice_ns && is_own_device, "slice",
         "a vendor's driver, as with --driver=system"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].is_idle)
            file_complain("%s--%s does nothing without %s\n", prefix, rows[i].option, rows[i].need);
}

static struct settings current = {.error_exitcode = -1};

static void read_environment(void)
{
    current.is_under_run = secure_getenv(SETTINGS_RUN_VARIABLE);
    for (const struct setting *row = settings_table; row < settings_table + settings_count; row++) {
        OWNED struct text error = {0};
        if (row->type == SETTING_STRING)
            *(const char **)((char *)&current + row->offset) = row->default_text;
        else if (row->default_text)
            setting_parse(row, row->default_text, &current, &error);
        const char *value = setting_read_variable(row);
        if (value && !setting_parse(row, value, &current, &error))
            file_complain("belay: warning: ignoring %s: %s\n", row->variable, text_string(&error));
    }
    if (current.imitate && !strcmp(current.imitate, "none")) {
        free((char *)current.imitate);
        current.imitate = NULL;
    }
    if (current.compare)
        current.checks |= KIND_BIT(KIND_RESULT_MISMATCH);
    if (!current.mirror_time_ns || current.mirror_time_ns > LONGEST_MIRROR_NS)
        current.mirror_time_ns = LONGEST_MIRROR_NS;
}

const struct settings *settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &current;
}
