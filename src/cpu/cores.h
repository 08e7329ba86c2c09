/* The cores that the process may use. Linux keeps a set only for each thread, and OpenMP or the
 * application may have pinned any of those, the main one included. */
#ifndef BELAY_CPU_CORES_H
#define BELAY_CPU_CORES_H

/* How many there were at the first call. Any thread may call it. */
unsigned cores_count(void);

/* Lets the calling thread, which inherited its creator's set, run on all of them. */
void cores_adopt(void);

#endif
