/* A description of a device: the text that `belay doctor --describe` writes and --imitate reads.
 * Each line has the name of a query of clGetDeviceInfo and its answer, as `clinfo --raw` prints
 * them. docs/imitate.md has the format. */
#ifndef BELAY_PROGRAM_DESCRIPTION_H
#define BELAY_PROGRAM_DESCRIPTION_H

#include <CL/cl_ext.h>

#include "program/record.h"

enum {
    DESCRIPTION_FORMAT = 1,
    DESCRIPTION_MOST_KIB = 256,
    DESCRIPTION_MOST_KEYS = 96,
    DESCRIPTION_LONGEST_STRING = 200, /* in bytes, of a name or a version */
};

/* Keys that stand for no query of OpenCL's, and NVIDIA's queries that its header lacks. */
enum {
    KEY_FORMAT = 1,
    KEY_LOCK_STEP_WIDTH,
    KEY_PRIVATE_MEM_SIZE,
    KEY_ASYNC_ENGINE_COUNT_NV = 0x4007,
    KEY_PCI_BUS_ID_NV,
    KEY_PCI_SLOT_ID_NV,
    KEY_PCI_DOMAIN_ID_NV,
};

/* The type of a query's answer. */
enum key_type {
    KEY_UINT,
    KEY_ULONG, /* or size_t */
    KEY_BOOL,
    KEY_CHOICE,   /* a cl_uint that has a name */
    KEY_BITS,     /* a cl_bitfield, whose bits have names */
    KEY_SIZES,    /* size_t[3] */
    KEY_STRING,   /* this and the next two are kept as text */
    KEY_WORDS,    /* a string that is a list */
    KEY_VERSIONS, /* cl_name_version[] */
};

/* What Belay's device answers, given the described value and its own. */
enum key_use {
    KEY_AS_GIVEN, /* but no more than `most`, if the key has that */
    KEY_LESSER,
    KEY_GREATER,
    KEY_COMMON,   /* the bits that both have */
    KEY_INDIRECT, /* program/imitation.c draws its conclusions from it */
};

struct key_constant {
    const char *name;
    uint64_t value;
};

struct description_key {
    const char *name;
    cl_device_info query;
    enum key_type type;
    enum key_use use;
    uint64_t least, most; /* a value below `least` is a mistake */
    const char *needs;    /* the extension or feature without which the answer is 0 */
    const struct key_constant *constants; /* ends with a zeroed one */
};

/* Ends with a zeroed one. */
extern const struct description_key description_keys[];
const struct description_key *description_key_of(cl_device_info query); /* or NULL */
/* Whether `clinfo --raw` may print this name, although imitating has no use for it. */
bool description_is_idle_name(const char *name);

struct described {
    unsigned line; /* 0 if the description leaves the key out */
    const char *text;
    uint64_t numbers[3];
};

struct description {
    struct text source; /* as it was read */
    char *words;        /* what the values point into */
    struct described values[DESCRIPTION_MOST_KEYS];
};

/* Fills a zeroed description from its `source`. False, with a line in `errors` for each mistake,
 * which starts with `prefix` and `path`. The caller frees the description either way. */
bool description_parse(struct description *description, const char *prefix, const char *path,
                       struct text *errors);
void description_free(struct description *description);

/* NULL if it is left out. */
const struct described *description_find(const struct description *description,
                                         cl_device_info query);
/* Whether a list has this word, with or without a version after it. */
bool described_lists(const struct described *list, const char *word);

/* Appends the line for what a device has answered, unless the answer is not of the key's type. */
void description_put_line(struct text *out, const struct description_key *key, struct bytes answer);

#endif
