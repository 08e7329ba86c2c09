/* The faults of a launch, folded by their place in the source. */
#ifndef BELAY_PROGRAM_FAULT_H
#define BELAY_PROGRAM_FAULT_H

#include "base/kinds.h"
#include "base/text.h"
#include "program/abi.h"
#include "program/notes.h"

/* Addresses this close to zero come from a null pointer and an index. */
#define FAULT_NEAR_NULL_BYTES (UINT64_C(1) << 22)

/* The bits of an operation's numbers, in one component of its result. */
struct fault_numbers {
    uint64_t operands[NOTE_MAX_NUMBERS], result, component;
};

struct fault {
    enum kind kind;
    const struct abi_site *site;
    uint64_t object;
    bool is_fatal; /* the launch did not do all that the kernel said */
    uint64_t count;
    uint64_t reported_count; /* of those, while the launch was running */
    /* Of the first work-item to commit it, in the order of global ids. */
    bool has_work_item;
    uint64_t work_item[3];
    int64_t offset; /* from the object's start; with no object, the address */
    bool is_pixel;
    int64_t pixel[3];
    /* A divergent barrier: how many of the group's work-items came to it, and where another went.
     */
    uint64_t arrived, group_items;
    /* NULL for the end of the kernel. In a data race it is the other access, and for an
     * uninitialised value the sink. */
    const struct abi_site *other_site;
    /* A data race: the other work-item, and a barrier between the two whose flags do not cover it.
     */
    uint64_t other_work_item[3];
    bool is_same_group;
    const struct abi_site *idle_barrier;
    struct fault_numbers numbers; /* at a SITE_ARITHMETIC. A NaN is stored at the other site. */
};

struct faults {
    struct fault *items;
    size_t count, capacity;
    bool has_lost_failure; /* there was no memory for the first, and it should fail the launch */
};

/* Returns how often that fault has now occurred. Past a limit, or if memory runs out, one at a new
 * place counts towards the last. One of the group `suspect` is left out, and gives UINT64_MAX. */
uint64_t faults_add(struct faults *faults, const struct fault *fault);
bool faults_has(const struct faults *faults, enum kind kind);
void faults_remove(struct faults *faults, enum kind kind);

void faults_sort(struct faults *faults); /* into the order of the source */

/* Under this process's --on-fault. */
bool fault_fails_launch(const struct fault *fault);

static inline bool fault_is_near_null(uint64_t address)
{
    return address + FAULT_NEAR_NULL_BYTES < 2 * FAULT_NEAR_NULL_BYTES;
}

#endif
