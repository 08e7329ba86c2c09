/* Objects that were never released. */
#ifndef BELAY_GUARD_OBJECTS_LEAK_H
#define BELAY_GUARD_OBJECTS_LEAK_H

/* Has them reported at the end of the process. */
void leak_schedule(void);

#endif
