#include "cpu/variables.h"

#include <string.h>

#include "base/alloc.h"

void variables_free(struct variables *variables)
{
    ARRAY_FOR_EACH(copy, &variables->copies)
        free(*copy);
    ARRAY_FREE(&variables->copies);
}

/* An initial value that points at a variable in the shared object must point at our copy of it. */
static void relocate(const struct variables *variables, const struct abi_kernel *kernel,
                     uint8_t *word)
{
    uintptr_t address;
    memcpy(&address, word, sizeof address);
    size_t index = 0;
    for (size_t i = 0; address && i < kernel->object_count; i++) {
        const struct abi_object *object = &kernel->objects[i];
        if (object->home != HOME_PROGRAM)
            continue;
        uintptr_t offset = address - (uintptr_t)object->address;
        if (offset <= object->size_bytes) {
            uint8_t *moved = variables->copies.items[index] + offset;
            memcpy(word, (void *)&moved, sizeof moved);
        }
        if (offset < object->size_bytes) /* the end of one may be the start of another */
            return;
        index++;
    }
}

static bool create_variables(struct variables *variables, const struct abi_kernel *kernel)
{
    const struct abi_object *end = kernel->objects + kernel->object_count;
    for (const struct abi_object *object = kernel->objects; object < end; object++) {
        if (object->home != HOME_PROGRAM)
            continue;
        uint8_t *copy = alloc_aligned(object->alignment, object->size_bytes + 1);
        if (!copy || !ARRAY_PUSH(&variables->copies, copy)) {
            free(copy);
            variables_free(variables);
            return false;
        }
        memcpy(copy, object->address, object->size_bytes);
    }
    size_t index = 0;
    for (const struct abi_object *object = kernel->objects; object < end; object++) {
        if (object->home != HOME_PROGRAM)
            continue;
        for (size_t at = 0; at + sizeof(void *) <= object->size_bytes; at += sizeof(void *))
            relocate(variables, kernel, variables->copies.items[index] + at);
        index++;
    }
    return true;
}

bool variables_ensure(struct variables *variables, const struct abi_kernel *kernel)
{
    return variables->are_made = variables->are_made || create_variables(variables, kernel);
}
