#include "cpu/variables.h"

#include <string.h>

#include "base/alloc.h"
#include "program/container.h"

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

void variables_save(struct text *record, const void *variable, size_t size_bytes)
{
    struct text inner = {0};
    record_put(&inner, VARIABLE_BYTES, (struct bytes){variable, size_bytes});
    record_put_number(&inner, VARIABLE_ADDRESS, (uintptr_t)variable);
    record_put_record(record, CONTAINER_VARIABLE, &inner);
}

/* A saved value that points at a variable, where that was then, must point at our copy of it. */
static void relocate_saved(const struct variables *variables, uint8_t *word)
{
    uint64_t address;
    memcpy(&address, word, sizeof address);
    struct bytes rest = variables->saved, saved;
    for (size_t i = 0;
         i < variables->copies.count && record_next(&rest, CONTAINER_VARIABLE, &saved); i++) {
        uint64_t offset = address - record_get_number(saved, VARIABLE_ADDRESS);
        if (offset <= record_get(saved, VARIABLE_BYTES).size) {
            uint8_t *moved = variables->copies.items[i] + offset;
            memcpy(word, (void *)&moved, sizeof moved);
        }
    }
}

/* One whose size has changed, as in an edited source, keeps its initial value. */
static void restore(const struct variables *variables, const struct abi_kernel *kernel)
{
    struct bytes rest = variables->saved, saved;
    for (size_t i = 0, index = 0; i < kernel->object_count; i++) {
        if (kernel->objects[i].home != HOME_PROGRAM)
            continue;
        if (!record_next(&rest, CONTAINER_VARIABLE, &saved))
            return;
        uint8_t *copy = variables->copies.items[index++];
        struct bytes bytes = record_get(saved, VARIABLE_BYTES);
        if (bytes.size != kernel->objects[i].size_bytes)
            continue;
        memcpy(copy, bytes.data, bytes.size);
        for (size_t at = 0; at + sizeof(void *) <= bytes.size; at += sizeof(void *))
            relocate_saved(variables, copy + at);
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
    restore(variables, kernel);
    return true;
}

bool variables_ensure(struct variables *variables, const struct abi_kernel *kernel)
{
    return variables->are_made = variables->are_made || create_variables(variables, kernel);
}
