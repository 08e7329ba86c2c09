/* What the libraries that drivers bring with them say about the installation. */
#ifndef BELAY_CLI_DOCTOR_LIBRARIES_H
#define BELAY_CLI_DOCTOR_LIBRARIES_H

#include "cli/doctor/diagnosis.h"

/* Looks for helper libraries that come from another install. A driver that `is_unloaded` left no
 * trace of what it loaded, so the names in its file count instead. */
void libraries_check_install(struct driver *driver, bool is_unloaded);

/* Only after the last probe: see path_exports(). */
void libraries_check_llvm(struct diagnosis *diagnosis);

#endif
