/* What the files of this folder share. See custody.h for what they do.
 *
 * An area is host memory that is the device's at some times. Between two changes to who may use it,
 * it is planned: it says which bytes the host must keep off, and gathers evidence that it did not.
 * Before any change it is settled, which judges that evidence. There are three sorts of evidence:
 *
 * - A copy of the bytes shows any write that changes them, while no command uses the area.
 * - A cover shows any access to whole pages, likewise.
 * - A sample shows one access and its stack: to a word under a watchpoint, or to a covered page. */
#ifndef BELAY_GUARD_CUSTODY_AREA_H
#define BELAY_GUARD_CUSTODY_AREA_H

#include "guard/custody/cover.h"
#include "guard/custody/sampler.h"
#include "guard/host/pins.h"
#include "guard/order/command.h"

enum area_sort {
    AREA_HOST_PTR,    /* behind a CL_MEM_USE_HOST_PTR memory object */
    AREA_SVM,         /* a coarse-grained allocation */
    AREA_VIEW,        /* the driver's memory that maps of a memory object have given out */
    AREA_DESTINATION, /* of a non-blocking read, until the host has waited for that */
};

/* A map. The host has the bytes from when it has waited for the map until the unmap can start. */
struct loan {
    struct stretch bytes;
    bool is_write, is_granted;
    struct guarded_command *map, *unmap; /* held; `unmap` is NULL until it is enqueued */
};

struct touch {
    struct sample sample;
    bool is_doubtful; /* it may be a wide or speculative read that is meant for a neighbour */
};

/* All stretches are of addresses. */
struct area {
    struct link in_all;
    uint64_t turn; /* higher for an area that was planned later */
    enum area_sort sort;
    struct stretch bytes;
    /* Its bytes, and any padding of Belay's device around them. Empty if no cover may be laid. */
    struct stretch coverable;
    bool may_copy;
    bool is_fleeting;             /* a view that the driver may take away at the unmap */
    bool is_vendors;              /* so the driver may change it for reasons of its own */
    struct record *owner;         /* held, or NULL: the memory object, or the context of SVM */
    struct pin *pin;              /* keeps the memory, or tells that it has gone; or NULL */
    struct guarded_command *read; /* held: what a destination is for */
    struct box box;               /* of a destination */
    const struct callsite *created, *last_used, *last_unmapped;

    ARRAY(struct guarded_command *) users; /* held: those that may still touch it, oldest first */
    ARRAY(struct loan) loans;

    /* These belong to AREA_HOST_PTR, where the host may read what the device has not changed, and
     * may write what no command goes on to read. */
    struct stretches stale; /* changed by the device, and not mapped or read back since */
    struct stretches dirty; /* changed by the host, which has not told the device */
    struct touch *dirtier;  /* how, or NULL */
    /* What the users use, what they may write, and what they move between host and buffer. */
    struct stretches used, written, moved;

    const struct call *settler; /* which will plan it again as it ends; NULL while it is planned */
    bool is_resting;            /* it was planned with no users */
    struct stretches closed;    /* to the host */
    struct stretches guarded;   /* against its writes; these include the closed bytes */
    char *copy;                 /* of the guarded bytes, each at its offset; or NULL */
    ARRAY(struct cover) covers;
    bool are_covers_in_use;    /* by commands, so that they prove nothing and cannot be lifted */
    bool have_covers_lingered; /* past a settling, so the host may have the bytes by now */
    ARRAY(struct touch) touches;
};

static inline bool stretch_has(struct stretch stretch, uintptr_t address)
{
    return stretch.start <= address && address < stretch.end;
}

static inline bool stretch_meets(struct stretch a, struct stretch b)
{
    return a.start < b.end && b.start < a.end;
}

static inline struct stretch stretch_of_box(struct box box)
{
    return (struct stretch){box.offset, saturating_add(box.offset, box_extent(box))};
}

/* ---- custody.c ---- */

/* False once commands may run that the guard knows too little of. */
bool custody_is_in_sight(void);

/* ---- origins.c ---- */

/* The memory object that `mem` is made from, or itself. */
struct guarded_mem *origin_find_whole(const struct guarded_mem *mem);
/* Before the driver gets the call's non-blocking read, which has that pin. */
void origin_note_destination(struct call *call, const struct pin *pin);

/* ---- area.c ---- */

extern struct link areas;
#define AREAS_FOR_EACH(item) LIST_FOR_EACH(item, &areas, struct area, in_all)

/* It starts settled. Older areas may be dropped to make room. NULL when memory runs out. */
struct area *area_create(const struct call *call, enum area_sort sort, struct stretch bytes,
                         struct record *owner);
/* Stops following it, and judges nothing. */
void area_drop(struct area *area);

/* Each needs a settled area, and drops it and gives false if that is too much to follow. */
bool area_add_user(struct area *area, struct guarded_command *command);
bool area_add_loan(struct area *area, struct loan loan);

/* Judges the evidence so far, and leaves the memory as it would be without Belay until the end of
 * `call`. False if the memory turns out to have gone, and the area with it. */
bool area_settle(struct area *area, const struct call *call);
/* Plans what `call` has settled, and whatever has changed because commands have ended. */
void areas_update(const struct call *call);
/* So many that a walk over them must be charged to the budget. */
bool areas_are_many(void);
/* Hands the samples so far to their areas. */
void areas_take_samples(void);

/* ---- plan.c ---- */

void plan_area(struct area *area);
/* Covers a new destination before its command can start. */
void plan_early_covers(struct area *area);
/* Ends its covers, and says what happened to them. */
struct cover_use plan_lift_covers(struct area *area);
/* Appends the bytes of `within` that differ from the copy. Fewer than `gap_bytes` equal bytes do
 * not part two stretches. */
void plan_find_changes(const struct area *area, const struct stretches *within, size_t gap_bytes,
                       struct stretches *changes);
/* A map of these bytes of an AREA_HOST_PTR has ended, which leaves the host with the latest. */
void plan_note_handover(struct area *area, struct stretch bytes, bool was_granted);
void plan_free_copy(struct area *area);

/* ---- aim.c ---- */

/* Shares the watchpoints out among the areas. */
void aim_sampler(void);

/* ---- judge.c ---- */

void judge_sample(const struct sample *sample);
/* At a settling. */
void judge_area(struct area *area, struct cover_use use);
/* When an AREA_HOST_PTR comes to rest, and it is known what its users have changed. */
void judge_early_touches(struct area *area);
/* The call's command reads, or overwrites, `box` of an AREA_HOST_PTR through its buffer. */
void judge_device_read(struct area *area, struct box box);
void judge_device_write(struct area *area, struct box box);
/* A transfer is given part of the area as its host memory. */
void judge_transfer(const struct area *area, const struct pin *pin);

/* What the checks have had to do without. Each is reported once. */
enum shortfall {
    SHORT_OF_SAMPLES,
    SHORT_OF_COVERS,
    SHORT_OF_PAGES,
    SHORT_OF_OWN_DEVICE,
    SHORT_OF_TIME,
    SHORT_OF_ROOM,
    SHORT_OF_ORDER,
    SHORTFALL_COUNT
};
void judge_shortfall(enum shortfall what);

#endif
