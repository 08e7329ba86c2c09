/* The operations of reductions and scans over T, and their identities. */
#ifndef BELAY_BUILTINS_COMBINE_H
#define BELAY_BUILTINS_COMBINE_H

#include "builtins/overloads.h"

#define COMBINE_add(a, b) (T)((a) + (b))
#define COMBINE_mul(a, b) (T)((a) * (b))
#define COMBINE_and(a, b) (T)((a) & (b))
#define COMBINE_or(a, b) (T)((a) | (b))
#define COMBINE_xor(a, b) (T)((a) ^ (b))
#define IDENTITY_add (T)0
#define IDENTITY_mul (T)1
#define IDENTITY_and (T) ~(T)0
#define IDENTITY_or (T)0
#define IDENTITY_xor (T)0

#if IS_REAL(T)
/* As with fmin and fmax, a NaN loses. */
#define COMBINE_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define COMBINE_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))
#define IDENTITY_min (T) INFINITY
#define IDENTITY_max (T)(-INFINITY)
#else
#define COMBINE_min(a, b) __builtin_elementwise_min(a, b)
#define COMBINE_max(a, b) __builtin_elementwise_max(a, b)
#define IDENTITY_min HIGHEST(T)
#define IDENTITY_max LOWEST(T)
#endif

#endif
