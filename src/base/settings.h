/* What the user asked for, through options of `belay run` or the BELAY_* variables behind them. */
#ifndef BELAY_BASE_SETTINGS_H
#define BELAY_BASE_SETTINGS_H

#include "base/kinds.h"

enum on_fault { ON_FAULT_FAIL, ON_FAULT_CONTINUE, ON_FAULT_ABORT };
enum device_type { DEVICE_TYPE_CPU, DEVICE_TYPE_GPU };
/* The widest instruction set that kernels may use; SIMD_OFF puts all on the scalar path. */
enum simd { SIMD_AUTO, SIMD_OFF, SIMD_SSE, SIMD_AVX2, SIMD_AVX512 };

struct settings {
    bool is_under_run; /* started by `belay run` */
    const char *driver;
    enum device_type device_type;
    uint32_t checks; /* a set of kinds */
    enum on_fault on_fault;
    uint64_t kernel_timeout_ns;       /* 0: off */
    const char *json_path, *log_path; /* NULL if not given */
    int error_exitcode;               /* negative if not given */
    unsigned threads;                 /* 0: as many as affinity and cgroup limits allow */
    enum simd simd;
};

/* This process's settings, read from the environment on first use. Any thread may call it. */
const struct settings *settings_get(void);

static inline bool settings_is_checking(enum kind kind)
{
    return settings_get()->checks & KIND_BIT(kind);
}

#endif
