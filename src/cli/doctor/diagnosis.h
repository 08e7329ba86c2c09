/* What the doctor has found. It lives until the command ends, and running out of memory ends the
 * command, so nothing here is checked or freed. */
#ifndef BELAY_CLI_DOCTOR_DIAGNOSIS_H
#define BELAY_CLI_DOCTOR_DIAGNOSIS_H

#include "base/array.h"
#include "base/text.h"

typedef ARRAY(const char *) string_list;

struct problem {
    const char *kind; /* scripts rely on these names */
    const char *message, *fix;
    bool is_fatal; /* a program cannot use the driver, or OpenCL at all */
};
typedef ARRAY(struct problem) problem_list;

struct driver {
    const char *icd;     /* its .icd file, or the library where a variable names that directly */
    const char *library; /* as the loader is to open it; NULL if the file names none */
    const char *path;    /* where that turned out to be; NULL if unknown */
    string_list devices; /* those that computed the right answer */
    string_list loaded;  /* the real paths of the libraries that came with it */
    problem_list problems;
};

struct diagnosis {
    const char *loader; /* NULL if there is none */
    ARRAY(struct driver) drivers;
    problem_list problems; /* of no single driver */
};

enum gravity { WARNING, FATAL };
void problem_add(problem_list *problems, enum gravity gravity, const char *kind, const char *fix,
                 const char *format, ...) PRINTF_LIKE(5, 6);
bool problems_are_fatal(const problem_list *problems);

/* False if the list has the string already. */
bool string_list_add(string_list *list, const char *string);
bool string_list_has(const string_list *list, const char *string);

/* The string as one word of a shell command. */
const char *shell_word(const char *string);

#endif
