/* `belay doctor`: says why OpenCL does not work on this machine, and changes nothing. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/spelling.h"
#include "cli/commands.h"
#include "cli/doctor/drivers.h"
#include "cli/doctor/loader.h"
#include "cli/doctor/print.h"
#include "cli/doctor/system.h"

enum { DEFAULT_TIMEOUT_S = 10, LONGEST_TIMEOUT_S = 3600 };

static const char help[] =
    "Usage: belay doctor [--json] [--timeout=SECONDS]\n"
    "Finds the OpenCL loader and drivers that programs get, tries each, and says what is wrong\n"
    "and how to mend it. It changes nothing. The status is 1 if something is broken.\n"
    "\n"
    "Options:\n"
    "  --json             Print one JSON object\n"
    "  --timeout=SECONDS  How long a driver may take over one step (default 10)\n"
    "\n"
    "Examples:\n"
    "  belay doctor\n"
    "  OCL_ICD_VENDORS=/opt/vendor/etc belay doctor --json\n";

static void die_of_exhaustion(void)
{
    fputs("belay: error: out of memory\n", stderr);
    _exit(EXIT_USAGE);
}

static int refuse_option(const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct spelling spelling = {.typed = name};
    spelling_offer(&spelling, "--json");
    spelling_offer(&spelling, "--timeout");
    spelling_offer(&spelling, "--help");
    if (spelling.best)
        return cli_fail(EXIT_USAGE, "unknown option '%s'; did you mean '%s'?", word, spelling.best);
    return cli_fail(EXIT_USAGE, "unknown option '%s'; see 'belay doctor --help'", word);
}

/* Ends the process, which is what frees the diagnosis. */
static _Noreturn void examine(bool wants_json, unsigned timeout_s)
{
    struct diagnosis diagnosis = {0};
    loader_examine(&diagnosis, timeout_s);
    loader_list_drivers(&diagnosis);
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

int cli_doctor(int argc, char **argv)
{
    static const char timeout_option[] = "--timeout=";
    alloc_on_failure(die_of_exhaustion);
    bool wants_json = false;
    unsigned long timeout_s = DEFAULT_TIMEOUT_S;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (strcmp(argv[i], "--json") == 0) {
            wants_json = true;
        } else if (strncmp(argv[i], timeout_option, strlen(timeout_option)) == 0) {
            char *end;
            timeout_s = strtoul(argv[i] + strlen(timeout_option), &end, 10);
            if ((*end && strcmp(end, "s") != 0) || !timeout_s || timeout_s > LONGEST_TIMEOUT_S)
                return cli_fail(EXIT_USAGE, "--timeout takes whole seconds, from 1 to %d",
                                LONGEST_TIMEOUT_S);
        } else {
            return refuse_option(argv[i]);
        }
    }
    examine(wants_json, (unsigned)timeout_s);
}
