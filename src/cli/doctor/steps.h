/* The steps of `belay doctor`, in order. */
#ifndef BELAY_CLI_DOCTOR_STEPS_H
#define BELAY_CLI_DOCTOR_STEPS_H

#include "cli/doctor/diagnosis.h"

#define LOADER_NAME "libOpenCL.so.1"

void loader_examine(struct diagnosis *diagnosis, unsigned timeout_s);
void loader_list_drivers(struct diagnosis *diagnosis);

void drivers_examine(struct diagnosis *diagnosis, unsigned timeout_s);

/* Looks for helper libraries that come from another install. A driver that `is_unloaded` left no
 * trace of what it loaded, so the names in its file count instead. */
void libraries_check_install(struct driver *driver, bool is_unloaded);

/* Only after the last probe: see path_exports(). */
void libraries_check_llvm(struct diagnosis *diagnosis);

void system_examine(problem_list *problems);

/* In place of the steps after loader_list_drivers(): writes a file for each device into the folder,
 * and prints its path. Returns the exit status. */
int describe_devices(const struct diagnosis *diagnosis, const char *folder, unsigned timeout_s);

void print_as_text(const struct diagnosis *diagnosis);
void print_as_json(const struct diagnosis *diagnosis);

#endif
