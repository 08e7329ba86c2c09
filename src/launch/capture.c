#include "launch/capture.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/settings.h"
#include "launch/encoding.h"
#include "launch/file.h"

/* Of one process. A fault in a loop must neither fill the disk, nor use up the files that other
 * faults would get. */
enum { MOST_FILES = 1000, MOST_REPEATS = 100, MOST_WARNINGS = 10, LONGEST_NAME = 100 };
#define MOST_FILE_BYTES (UINT64_C(4) << 30)

static atomic_uint file_count, repeat_count, warning_count;
static _Atomic uint64_t file_bytes;

static bool is_full(void)
{
    return file_count >= MOST_FILES || file_bytes >= MOST_FILE_BYTES;
}

bool capture_is_on(void)
{
    return settings_get()->capture_path && !is_full();
}

bool capture_is_named(const char *kernel_name)
{
    const char *pattern = settings_get()->capture_kernel;
    return pattern && !fnmatch(pattern, kernel_name, 0);
}

static char *path_for(const char *kernel_name, unsigned number)
{
    struct text path = {0};
    text_printf(&path, "%s/", settings_get()->capture_path);
    for (size_t i = 0; kernel_name[i] && i < LONGEST_NAME; i++)
        text_append(&path, isalnum((unsigned char)kernel_name[i]) ? kernel_name + i : "_", 1);
    text_printf(&path, ".%d.%04u.launch", getpid(), number);
    return text_take(&path);
}

/* Process ids come round again, above all in containers, so a name may be taken. */
static char *publish(const char *temporary, const char *kernel_name)
{
    static atomic_uint latest_number;
    for (char *path; (path = path_for(kernel_name, ++latest_number));) {
        if (!renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) ||
            ((errno == EINVAL || errno == ENOSYS) && !rename(temporary, path)))
            return path;
        ERRNO_KEEP_IN_SCOPE();
        free(path);
        if (errno != EEXIST)
            break;
    }
    return NULL;
}

/* The path, which the caller frees, or NULL. mkostemp() makes a file that only its owner can read.
 */
static char *store(const struct text *file, const char *kernel_name, struct text *problem)
{
    const char *folder = settings_get()->capture_path;
    mkdir(folder, 0700);
    OWNED char *temporary = text_format("%s/.unfinished-XXXXXX", folder);
    int fd = temporary ? mkostemp(temporary, O_CLOEXEC) : -1;
    bool is_written = fd >= 0 && file_write_fd(fd, file->bytes, file->length);
    if (!is_written)
        text_printf(problem, "cannot write in '%s': %m", folder);
    char *path = fd >= 0 && !close(fd) && is_written ? publish(temporary, kernel_name) : NULL;
    if (!path && is_written)
        text_printf(problem, "cannot write in '%s': %m", folder);
    if (!path && fd >= 0)
        unlink(temporary);
    return path;
}

static char *write_file(const struct capture *capture, struct text *problem)
{
    if (capture->is_too_large) {
        text_printf(problem, "its memory is past the limit of %" PRIu64 " MiB",
                    VALUE_MOST_BYTES >> 20);
        return NULL;
    }
    if (!capture->value) {
        text_puts(problem, "Belay could not copy its inputs");
        return NULL;
    }
    OWNED struct text body = {0}, file = {0};
    value_encode(capture->value, &body);
    if (body.is_broken)
        text_puts(problem, "memory ran out");
    if (body.is_broken || !launch_file_seal(bytes_of_text(&body), &file, problem))
        return NULL;
    char *path = store(&file, capture->kernel_name, problem);
    file_count += path != NULL;
    file_bytes += path ? file.length : 0;
    return path;
}

static void write_once(struct capture *capture)
{
    CANCEL_DEFER_IN_SCOPE();
    ERRNO_KEEP_IN_SCOPE();
    if (is_full() || atomic_exchange(&capture->is_written, true))
        return;
    OWNED struct text problem = {0};
    OWNED char *path = write_file(capture, &problem);
    if (path)
        finding_print("belay: note: captured a launch of kernel '%s' in %s\n", capture->kernel_name,
                      path);
    else if (++warning_count <= MOST_WARNINGS)
        finding_print("belay: warning: a launch of kernel '%s' is not captured: %s\n",
                      capture->kernel_name, text_string(&problem));
    if (path && is_full())
        finding_print("belay: note: no more launches are captured: the limit is %d files or "
                      "%" PRIu64 " GiB\n",
                      MOST_FILES, MOST_FILE_BYTES >> 30);
}

static void hear(struct finding_listener *listener, const struct finding *finding, bool is_repeat)
{
    struct capture *capture = (struct capture *)listener;
    if (finding->kind == KIND_UNCHECKED || capture->is_written)
        return;
    unsigned repeats = is_repeat ? ++repeat_count : 0;
    if (repeats <= MOST_REPEATS)
        write_once(capture);
    else if (repeats == MOST_REPEATS + 1)
        finding_print("belay: note: %d launches that only repeat a finding have been captured; no "
                      "more of those will be\n",
                      MOST_REPEATS);
}

void capture_open(struct capture *capture, const char *kernel_name)
{
    *capture = (struct capture){.listener = {hear}, .kernel_name = kernel_name};
}

bool capture_admit(struct capture *capture, struct launch_value *value)
{
    const struct settings *settings = settings_get();
    value->optional_checks = settings->checks & KINDS_OPTIONAL & KINDS_OF_KERNELS;
    value->kernel_timeout_ns = settings->kernel_timeout_ns;
    value->same_value_races = settings->same_value_races;
    capture->is_too_large = value_total_bytes(value) > VALUE_MOST_BYTES;
    return !capture->is_too_large;
}

void capture_note_inputs(struct capture *capture)
{
    if (capture_is_named(capture->kernel_name))
        write_once(capture);
}
