#include "program/variant.h"

#include <stdatomic.h>

#include "base/processor.h"

enum simd variant_resolve_simd(enum simd wanted)
{
    static _Atomic enum simd known; /* every launch asks */
    enum simd widest = known;
    if (widest == SIMD_AUTO)
        known = widest = processor_widest_simd(processor_features());
    return wanted == SIMD_AUTO || wanted > widest ? widest : wanted;
}
