/* `belay doctor --describe`: a file for each installed device, which --imitate reads. */
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/doctor/probe.h"
#include "cli/doctor/steps.h"
#include "program/description.h"

enum { LONGEST_STEM = 60, MOST_NAMESAKES = 100 };

/* ---- In the probe's child ---- */

void describe_device(struct probe *probe, cl_api_clGetDeviceInfo get_info, cl_device_id device)
{
    static char answer[1 << 16];
    OWNED struct text lines = {0};
    text_printf(&lines,
                "# A device, for 'belay run --imitate=FILE'. Where a line is left out, Belay's own "
                "answer stands.\n%s %d\n",
                description_key_of(KEY_FORMAT)->name, DESCRIPTION_FORMAT);
    for (const struct description_key *key = description_keys; key->name; key++) {
        size_t size_bytes = 0;
        if (key->query >= CL_DEVICE_TYPE &&
            get_info(device, key->query, sizeof answer, answer, &size_bytes) == CL_SUCCESS)
            description_put_line(&lines, key,
                                 (struct bytes){answer, MIN(size_bytes, sizeof answer)});
    }
    if (probe->device_count < PROBE_MOST_DEVICES)
        snprintf(probe->descriptions[probe->device_count++], PROBE_DESCRIPTION_BYTES, "%s",
                 text_string(&lines));
}

/* ---- In the doctor ---- */

/* "nvidia-h200" for "NVIDIA H200". */
static void put_stem(struct text *stem, const char *name)
{
    for (const char *c = name; *c && stem->length < LONGEST_STEM; c++)
        if (isalnum((unsigned char)*c))
            text_printf(stem, "%s%c", stem->length && !isalnum((unsigned char)c[-1]) ? "-" : "",
                        tolower((unsigned char)*c));
    text_puts(stem, stem->length ? "" : "unnamed");
}

static bool has_contents(const char *path, const struct text *contents)
{
    OWNED struct text found = {0};
    struct stat about;
    return !stat(path, &about) && S_ISREG(about.st_mode) &&
           file_read(path, contents->length, &found) &&
           bytes_are_equal(bytes_of_text(&found), bytes_of_text(contents));
}

/* A file that is there may have been edited, so it is never replaced. Returns an exit status. */
static int save(const char *folder, const char *name, const struct text *contents)
{
    OWNED struct text stem = {0};
    put_stem(&stem, name);
    for (unsigned i = 1; i <= MOST_NAMESAKES; i++) {
        OWNED char *path = i == 1 ? text_format("%s/%s.device", folder, stem.bytes)
                                  : text_format("%s/%s-%u.device", folder, stem.bytes, i);
        OWNED_FD int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        bool is_there = fd < 0 && errno == EEXIST;
        if (is_there && !has_contents(path, contents))
            continue;
        if (is_there || (fd >= 0 && file_write_fd(fd, contents->bytes, contents->length))) {
            puts(path);
            return EXIT_SUCCESS;
        }
        cli_fail(0, "cannot write '%s': %m", path);
        if (fd >= 0)
            unlink(path);
        return EXIT_USAGE;
    }
    return cli_fail(EXIT_USAGE, "'%s' has %d other files for that device", folder, MOST_NAMESAKES);
}

/* A driver's answers may make no sense. The file is still written, for its user to mend. */
static int check_and_save(const char *folder, const char *library, const char *lines)
{
    OWNED_BY(description_free) struct description description = {0};
    OWNED struct text errors = {0};
    text_puts(&description.source, lines);
    bool is_sound =
        description_parse(&description, "belay: warning: the description from ", library, &errors);
    fputs(text_string(&errors), stderr);
    const struct described *name = description_find(&description, CL_DEVICE_NAME);
    int status = save(folder, name ? name->text : "", &description.source);
    return status ? status : !is_sound;
}

int describe_devices(const struct diagnosis *diagnosis, const char *folder, unsigned timeout_s)
{
    if (mkdir(folder, 0777) && errno != EEXIST)
        return cli_fail(EXIT_USAGE, "cannot make the folder '%s': %m", folder);
    int status = EXIT_SUCCESS;
    unsigned device_count = 0;
    ARRAY_FOR_EACH(driver, &diagnosis->drivers) {
        const struct probe *probe =
            driver->library ? probe_run(&(struct probe_request){driver->library, NULL,
                                                                PROBE_DESCRIBE, timeout_s})
                            : NULL;
        for (unsigned i = 0; probe && i < probe->device_count; i++, device_count++) {
            int result = check_and_save(folder, driver->library, probe->descriptions[i]);
            status = MAX(status, result);
        }
        if (!probe || probe->outcome != PROBE_PASSED)
            status =
                cli_fail(MAX(status, EXIT_FAILURE),
                         "the driver of %s does not work; 'belay doctor' says why", driver->icd);
    }
    if (!device_count && !status)
        return cli_fail(EXIT_FAILURE, "there is no device to describe; 'belay doctor' says why");
    return status;
}
