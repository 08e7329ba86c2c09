/* Libraries that are loaded privately, on first use. Linking libunwind instead would let its
 * _Unwind_* functions replace those of the application's C++ runtime, and linking libdw would cost
 * every correct program start-up time and memory. */
#ifndef BELAY_REPORT_LAZY_H
#define BELAY_REPORT_LAZY_H

#include <stdbool.h>
#include <stddef.h>

#define LAZY_QUOTE(name) #name
/* For X-macro lists of functions: a member of a struct of pointers, and its symbol's name. */
#define LAZY_MEMBER(name) __typeof__(name) *(name);
#define LAZY_NAME(name) LAZY_QUOTE(name),

/* Fills `functions`, a struct of `count` function pointers, with the symbols `names` of the
 * library. If it cannot, it says so on stderr, with `loss`: what the user will lack. */
bool lazy_load(const char *library, const char *const *names, size_t count, void *functions,
               const char *loss);

#endif
