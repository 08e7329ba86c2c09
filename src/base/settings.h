/* What the user asked for, through options of `belay run` or the BELAY_* variables behind them. */
#ifndef BELAY_BASE_SETTINGS_H
#define BELAY_BASE_SETTINGS_H

#include "base/kinds.h"
#include "base/text.h"

enum on_fault { ON_FAULT_FAIL, ON_FAULT_CONTINUE, ON_FAULT_ABORT };
enum device_type { DEVICE_TYPE_CPU, DEVICE_TYPE_GPU };
/* The widest instruction set that kernels may use; SIMD_OFF puts all on the scalar path. */
enum simd { SIMD_AUTO, SIMD_OFF, SIMD_SSE, SIMD_AVX2, SIMD_AVX512 };

struct settings {
    bool is_under_run; /* started by `belay run` */
    const char *driver;
    enum device_type device_type;
    const char *imitate; /* "nvidia", "minimum" or a path; NULL for none */
    kind_set checks;
    bool same_value_races;
    const char *suppress_path; /* NULL if not given */
    enum on_fault on_fault;
    uint64_t kernel_timeout_ns;       /* 0: off */
    const char *json_path, *log_path; /* NULL if not given */
    int error_exitcode;               /* negative if not given */
    unsigned threads;                 /* 0: as many as affinity and cgroup limits allow */
    enum simd simd;
    bool sync; /* finish each command before its call returns */
    bool crash_stacks;
    bool trace, profile, gdb;
    const char *timeline_path; /* NULL if not given */
    uint64_t long_kernel_ns;   /* 0: by the type of device */
    uint64_t slice_ns;         /* 0: off */
    bool compare;
    unsigned tolerance_ulps;
    uint64_t mirror_time_ns;
    const char *capture_path, *capture_kernel; /* NULL if not given */
};

/* This process's settings, read from the environment on first use. Any thread may call it. */
const struct settings *settings_get(void);

static inline bool settings_is_checking(enum kind kind)
{
    return settings_get()->checks & KIND_BIT(kind);
}

/* Set by `belay run` alone: where the record that it shares with the program is, and the path
 * of the OpenCL loader that the program would otherwise have got. */
#define SETTINGS_RUN_VARIABLE "BELAY_RUN"
#define SETTINGS_LOADER_VARIABLE "BELAY_LOADER"

enum setting_type {
    SETTING_FLAG,
    SETTING_CHOICE,
    SETTING_NUMBER,
    SETTING_DURATION,
    SETTING_KINDS,
    SETTING_STRING,
    SETTING_INPUT,  /* a file name, or one of the lower-case words among its `values` */
    SETTING_OUTPUT, /* a file name that may hold %p, %r and %% */
};

/* One option of a subcommand. Those of `belay run` have a variable behind them. */
struct setting {
    const char *name, *variable;
    enum setting_type type;
    size_t offset;            /* of its field, in struct settings for `belay run` */
    const char *values;       /* as the help shows them; for a choice, "a|b" in the enum's order */
    const char *default_text; /* NULL: not given */
    const char *help;
    int maximum; /* of a number */
};

extern const struct setting settings_table[];
extern const size_t settings_count;

/* Stores `value` in the setting's field of the struct `values`, copying strings for good. If it is
 * not valid, says why in `error` and leaves the field alone. */
bool setting_parse(const struct setting *setting, const char *value, void *values,
                   struct text *error);

/* Writes a line to stderr, after `prefix`, for each option of `belay run` that the others leave
 * without effect. */
void settings_warn_of_idle(const struct settings *settings, const char *prefix);

/* The value of the setting's variable, or NULL if it is unset or blank. */
const char *setting_read_variable(const struct setting *setting);

#endif
