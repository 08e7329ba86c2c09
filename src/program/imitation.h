/* The device that Belay's imitates under --imitate: its description, and what follows from that.
 * It offers only the extensions and features that both devices have. */
#ifndef BELAY_PROGRAM_IMITATION_H
#define BELAY_PROGRAM_IMITATION_H

#include "program/description.h"
#include "program/features.h"

enum { IMITATION_MOST_NAMES = 64 };

struct imitated_names {
    cl_name_version items[IMITATION_MOST_NAMES];
    size_t count;
};

struct imitation {
    struct description description;
    const char *name;
    unsigned version;         /* of OpenCL, as Belay reports it: 120 for 1.2 */
    unsigned lock_step_width; /* 1 if work-items keep no step */
    uint64_t private_bytes;   /* that a work-item may have */
    bool is_nvidia;
    struct imitated_names extensions, features, languages;
};

/* This process's, read on first use. NULL if it has none, or one with mistakes, which then get a
 * warning. Any thread may call it. */
const struct imitation *imitation_get(void);

/* Fills a zeroed one from what --imitate names, or answers as description_parse(). The caller frees
 * its description either way. */
bool imitation_read(struct imitation *imitation, const char *setting, const char *prefix,
                    struct text *errors);
/* The description that goes by this name, or NULL. */
const char *imitation_preset(const char *name);

/* Whether it has this extension or feature. */
bool imitation_offers(const struct imitation *imitation, const char *name);

/* As those of features.h, for the device that this process has, imitated or not. */
struct feature_list imitation_language_versions(void);
struct feature_list imitation_language(void);
struct feature_list imitation_extensions(void);
struct feature_list imitation_ils(void);

/* Appends the macros of a build with these options, as the `dialect` of a struct build_request.
 * False, with an error in `log`, if the device lacks the language that they ask for. */
bool imitation_write_dialect(const struct imitation *imitation, const char *options,
                             struct text *dialect, struct text *log);

#endif
