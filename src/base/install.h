/* Where Belay's own files are. A build folder and an installed prefix have the same layout:
 * PREFIX/bin/belay, and everything else in PREFIX/lib/belay. */
#ifndef BELAY_BASE_INSTALL_H
#define BELAY_BASE_INSTALL_H

/* The absolute path of PREFIX/lib/belay/`name`, which the caller frees. PREFIX is the nearest
 * folder above the running code that has a lib/belay. NULL if there is none, or memory runs out. */
char *install_path(const char *name);

#endif
