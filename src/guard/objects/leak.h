/* Objects that were never released. */
#ifndef BELAY_GUARD_OBJECTS_LEAK_H
#define BELAY_GUARD_OBJECTS_LEAK_H

/* Has them reported at the end of the process. */
void leak_schedule(void);

/* In a forked child, whose objects are its parent's to release. */
void leak_forget(void);

#endif
