/* Objects that were never released. */
#ifndef BELAY_GUARD_OBJECTS_LEAK_H
#define BELAY_GUARD_OBJECTS_LEAK_H

/* For the end of the process. It takes the guard's lock itself. */
void leak_report_all(void);

/* In a forked child, whose objects are its parent's to release. */
void leak_forget(void);

#endif
