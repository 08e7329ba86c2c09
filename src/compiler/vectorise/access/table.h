/* Look-ups in a table so small that it can be loaded whole, and shuffled. */
#ifndef BELAY_COMPILER_VECTORISE_ACCESS_TABLE_H
#define BELAY_COMPILER_VECTORISE_ACCESS_TABLE_H

#include "compiler/vectorise/access/move.h"

/* An offset that is a uniform one plus `factor` times a key with few possible values. */
struct table {
    LLVMValueRef key, path[6]; /* the instructions from the offset down to the key */
    unsigned depth;
    int64_t low, high, factor;
    unsigned count; /* of the elements that it spans */
};

/* Both fail unless shuffles beat a load for each lane. The second takes the whole object for the
 * table, and returns how many elements it has, or 0. */
bool table_find(const struct shapes *shapes, const struct access *access, struct table *table);
unsigned table_fill_object(const struct shapes *shapes, const struct access *access);
unsigned table_count_entries(const struct shapes *shapes,
                             const struct access *access); /* either way */

/* Gives the offset of its start, and returns the test that all of it may be read. */
LLVMValueRef table_test(const struct move *move, const struct table *table, LLVMValueRef *offset);
LLVMValueRef table_indices(const struct move *move, const struct table *table);
/* Reads all `count` elements. A lane whose index, an i32, is not below that gets any value. */
void move_from_table(struct move *move, LLVMValueRef start, unsigned count, LLVMValueRef indices);

/* For a private array so short that each element can be tried in turn. `places` are the indices of
 * its struct scatter. */
bool array_is_small(const struct move *move);
void move_in_array(struct move *move, LLVMValueRef base, LLVMValueRef places);

#endif
