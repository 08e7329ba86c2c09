/* The faults of a launch, folded by their place in the source. */
#ifndef BELAY_CPU_FAULT_H
#define BELAY_CPU_FAULT_H

#include "base/kinds.h"
#include "base/text.h"
#include "program/abi.h"

struct launch;

struct fault {
    enum kind kind;
    const struct abi_site *site;
    uint64_t object;
    bool is_fatal; /* the launch did not do all that the kernel said */
    uint64_t count;
    /* Of the first work-item to commit it, in the order of global ids. */
    bool has_work_item;
    uint64_t work_item[3];
    int64_t offset; /* from the object's start; with no object, the address */
    bool is_pixel;
    int64_t pixel[3];
    /* A divergent barrier: how many of the group's work-items came to it, and where another went.
     */
    uint64_t arrived, group_items;
    const struct abi_site *other_site; /* NULL for the end of the kernel */
};

struct faults {
    struct fault *items;
    size_t count, capacity;
};

/* Returns how often that fault has now occurred. Past a limit, or if memory runs out, one at a new
 * place counts towards the last. */
uint64_t faults_add(struct faults *faults, const struct fault *fault);
bool faults_has(const struct faults *faults, enum kind kind);

/* In fault_report.c: makes findings of a launch's faults, and answers as launch_finish() does. */
bool faults_report(struct launch *launch, struct text *why);

#endif
