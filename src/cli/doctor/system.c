/* What every driver depends on: the library path, device nodes, and folders to write code to. */
#include <glob.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/doctor/paths.h"
#include "cli/doctor/steps.h"
#include "program/cache.h"

static void check_library_path(problem_list *problems)
{
    string_list folders = library_path_folders();
    if (string_list_has(&folders, ""))
        problem_add(problems, WARNING, "empty-library-path-element", library_path_without(""),
                    "LD_LIBRARY_PATH has an empty element, which means the current folder, so what "
                    "a driver loads depends on where the program is started");
}

static const char *fix_for_device(const char *path)
{
    struct stat status;
    const mode_t both = S_IRGRP | S_IWGRP;
    const struct group *group =
        stat(path, &status) == 0 && status.st_gid && (status.st_mode & both) == both
            ? getgrgid(status.st_gid)
            : NULL;
    if (!group)
        return text_format("sudo setfacl -m \"u:$USER:rw\" %s", shell_word(path));
    return text_format("sudo usermod -aG %s \"$USER\"  # then log in again",
                       shell_word(group->gr_name));
}

static void check_devices(problem_list *problems)
{
    glob_t nodes;
    if (glob("/dev/{dri/renderD*,kfd,nvidia[0-9]*,nvidiactl,nvidia-uvm,mali[0-9]*}", GLOB_BRACE,
             NULL, &nodes))
        return;
    for (size_t i = 0; i < nodes.gl_pathc; i++)
        if (access(nodes.gl_pathv[i], R_OK | W_OK))
            problem_add(problems, WARNING, "device-permission", fix_for_device(nodes.gl_pathv[i]),
                        "this user may not open %s, so its GPU is invisible", nodes.gl_pathv[i]);
}

static void check_folder(problem_list *problems, const char *role, const char *folder,
                         const char *variable)
{
    const char *fix =
        text_format("export %s=FOLDER  # one of your own, on another file system", variable);
    struct stat status;
    struct statvfs mount;
    if (stat(folder, &status) || !S_ISDIR(status.st_mode) || access(folder, W_OK | X_OK))
        problem_add(
            problems, WARNING, text_format("%s-read-only", role), fix,
            "the %s folder, %s, cannot be written to, so drivers compile every time or fail "
            "to build",
            role, folder);
    if (statvfs(folder, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
        problem_add(problems, WARNING, text_format("%s-noexec", role), fix,
                    "the %s folder, %s, is mounted noexec, so some CPU drivers cannot load the "
                    "kernels that they compile",
                    role, folder);
}

/* Drivers make the folders that are missing, so the nearest one that exists is what counts. */
static void check_cache(problem_list *problems)
{
    const char *folder = cache_folder();
    if (!folder) {
        problem_add(problems, WARNING, "cache-read-only", "export XDG_CACHE_HOME=FOLDER",
                    "neither XDG_CACHE_HOME nor HOME names a folder, so drivers have no cache");
        return;
    }
    while (access(folder, F_OK) && strcmp(folder, "/") != 0)
        folder = path_folder(folder);
    check_folder(problems, "cache", folder, "XDG_CACHE_HOME");
}

void system_examine(problem_list *problems)
{
    check_library_path(problems);
    check_devices(problems);
    check_cache(problems);
    const char *temporary = getenv("TMPDIR");
    check_folder(problems, "temporary", temporary && *temporary ? temporary : "/tmp", "TMPDIR");
}
