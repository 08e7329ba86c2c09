/* From generic pointers back to named address spaces. Clang turns to_global(p) into __to_global. */
#include "builtins/overloads.h"
#include "builtins/primitives.h"

enum { SPACE_private = 0, SPACE_global = 1, SPACE_local = 3 };

#define TO_SPACE(space)                                                                            \
    space void *__to_##space(generic void *pointer)                                                \
    {                                                                                              \
        return __belay_address_space(pointer) == SPACE_##space ? (space void *)pointer : 0;        \
    }

TO_SPACE(private)
TO_SPACE(global)
TO_SPACE(local)

BUILTIN cl_mem_fence_flags get_fence(const generic void *pointer)
{
    return __belay_address_space(pointer) == SPACE_local ? CLK_LOCAL_MEM_FENCE
                                                         : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(generic void *pointer)
{
    return get_fence((const generic void *)pointer);
}
