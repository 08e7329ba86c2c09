/* `belay doctor`: says why OpenCL does not work on this machine, and changes nothing. */
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/doctor/steps.h"
#include "cli/options.h"

enum { DEFAULT_TIMEOUT_S = 10, LONGEST_TIMEOUT_S = 3600 };

static const char help[] =
    "Usage: belay doctor [--json] [--timeout=SECONDS]\n"
    "       belay doctor --describe [DIR]\n"
    "Finds the OpenCL loader and drivers that programs get, tries each, and says what is wrong\n"
    "and how to mend it. It changes nothing. The status is 1 if something is broken.\n"
    "\n"
    "Options:\n"
    "  --json             Print one JSON object\n"
    "  --describe         Instead, write a file for each device into DIR or the current folder,\n"
    "                     for 'belay run --imitate=FILE', and print its path\n"
    "  --timeout=SECONDS  How long a driver may take over one step (default 10)\n"
    "\n"
    "Examples:\n"
    "  belay doctor\n"
    "  OCL_ICD_VENDORS=/opt/vendor/etc belay doctor --json\n";

struct request {
    bool wants_json, wants_descriptions;
    uint64_t timeout_ns;
};

static const struct setting options[] = {
    {"json", .type = SETTING_FLAG, offsetof(struct request, wants_json), "no|yes"},
    {"describe", .type = SETTING_FLAG, offsetof(struct request, wants_descriptions), "no|yes"},
    {"timeout", .type = SETTING_DURATION, offsetof(struct request, timeout_ns), "SECONDS"},
};

static void die_of_exhaustion(void)
{
    fputs("belay: error: out of memory\n", stderr);
    _exit(EXIT_USAGE);
}

/* Ends the process, which is what frees the diagnosis. `folder` is NULL but for --describe. */
static _Noreturn void examine(bool wants_json, const char *folder, unsigned timeout_s)
{
    struct diagnosis diagnosis = {0};
    loader_examine(&diagnosis, timeout_s);
    loader_list_drivers(&diagnosis);
    if (folder) {
        int status = describe_devices(&diagnosis, folder, timeout_s);
        _exit(fflush(stdout) ? cli_fail(EXIT_USAGE, "cannot write the paths: %m") : status);
    }
    drivers_examine(&diagnosis, timeout_s);
    system_examine(&diagnosis.problems);
    (wants_json ? print_as_json : print_as_text)(&diagnosis);
    bool is_broken = problems_are_fatal(&diagnosis.problems);
    ARRAY_FOR_EACH(driver, &diagnosis.drivers)
        is_broken |= problems_are_fatal(&driver->problems);
    if (fflush(stdout))
        _exit(cli_fail(EXIT_USAGE, "cannot write the diagnosis: %m"));
    _exit(is_broken ? EXIT_FAILURE : EXIT_SUCCESS);
}

int cli_doctor(char **words)
{
    const uint64_t second_ns = 1000000000;
    alloc_on_failure(die_of_exhaustion);
    const struct syntax syntax = {"doctor", help, options, COUNT(options), .handle = option_store};
    struct request request = {.timeout_ns = DEFAULT_TIMEOUT_S * second_ns};
    char **operands = options_read(&syntax, words, &request);
    const char *folder = NULL;
    if (request.wants_descriptions)
        folder = *operands ? *operands++ : ".";
    if (folder && request.wants_json)
        return cli_fail(EXIT_USAGE, "--describe and --json cannot be given together");
    if (*operands)
        option_refuse(&syntax, *operands);
    if (request.timeout_ns % second_ns || request.timeout_ns > LONGEST_TIMEOUT_S * second_ns)
        return cli_fail(EXIT_USAGE, "--timeout takes whole seconds, from 1 to %d",
                        LONGEST_TIMEOUT_S);
    examine(request.wants_json, folder, (unsigned)(request.timeout_ns / second_ns));
}
