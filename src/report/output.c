#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static long mpi_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "MV2_COMM_WORLD_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *rank = getenv(variables[i]);
        if (rank && *rank)
            return strtol(rank, NULL, 10);
    }
    return 0;
}

char *output_path(const char *pattern, pid_t pid)
{
    struct text path = {0};
    for (const char *next = pattern; *next; next++) {
        bool is_escape = *next == '%' && next[1];
        next += is_escape;
        if (is_escape && *next != '%')
            text_printf(&path, "%ld", *next == 'p' ? pid : mpi_rank());
        else
            text_append(&path, next, 1);
    }
    return text_take(&path);
}

static int open_pattern(const char *pattern, pid_t pid, int flags)
{
    OWNED char *path = output_path(pattern, pid);
    return path ? open(path, flags | O_CLOEXEC | O_NOCTTY, 0666) : -1;
}

bool output_append(const char *pattern, pid_t pid, const struct text *text, off_t *end)
{
    OWNED_FD int fd = open_pattern(pattern, pid, O_WRONLY | O_APPEND | O_CREAT);
    bool is_written = fd >= 0 && file_write_fd(fd, text->bytes, text->length);
    if (!is_written)
        file_complain("belay: warning: cannot write to %s: %s\n", pattern, strerror(errno));
    *end = is_written ? lseek(fd, 0, SEEK_CUR) : -1;
    return is_written;
}

void output_replace(const char *pattern, pid_t pid, off_t offset, const char *before,
                    const char *after)
{
    char found[64];
    ssize_t length = (ssize_t)MIN(strlen(before), sizeof found);
    OWNED_FD int fd = open_pattern(pattern, pid, O_RDWR);
    if (fd >= 0 && pread(fd, found, (size_t)length, offset) == length &&
        !memcmp(found, before, (size_t)length) && lseek(fd, offset, SEEK_SET) == offset)
        file_write_fd(fd, after, (size_t)length);
}
