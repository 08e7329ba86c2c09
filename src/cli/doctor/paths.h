/* Files and folders as the dynamic linker sees them. Strings are never freed: see diagnosis.h. */
#ifndef BELAY_CLI_DOCTOR_PATHS_H
#define BELAY_CLI_DOCTOR_PATHS_H

#include "cli/doctor/diagnosis.h"

/* With links resolved, or as it is if there is no such file. */
const char *path_resolved(const char *path);
const char *path_folder(const char *path);

/* Whether the file has `string`, with its NUL, among its bytes. */
bool path_mentions(const char *path, const char *string);
/* Whether the library defines the symbol for others. This loads elfutils, so call it only after the
 * last probe: a probe inherits the doctor's libraries, and some drivers bring their own libelf. */
bool path_exports(const char *path, const char *name);

/* What the file is, such as "a 32-bit library", if it is one that this process could not load. */
const char *path_foreign_kind(const char *path);

/* The elements of LD_LIBRARY_PATH, the empty ones too. */
string_list library_path_folders(void);
/* A command that sets LD_LIBRARY_PATH without that element. */
const char *library_path_without(const char *folder);

/* Every file of this name on LD_LIBRARY_PATH or in the linker's cache, of any architecture. */
string_list library_copies(const char *name);

#endif
