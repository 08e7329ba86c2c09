/* The memory of points_to.h: which pointers each object may hold and where, and what loads, stores
 * and copies make of that. It only ever grows. */
#ifndef BELAY_COMPILER_ANALYSIS_CONTENTS_H
#define BELAY_COMPILER_ANALYSIS_CONTENTS_H

#include <llvm-c/Types.h>

#include "compiler/analysis/pointee.h"

/* What has been stored in part of an object. Data counts as a null pointer if it is zero, and
 * otherwise as an unknown one. */
struct cell {
    struct extent extent;
    struct pointee held;
};

struct referent {
    LLVMValueRef value; /* a parameter of the kernel, a global or an alloca */
    ARRAY(struct cell) cells;
    bool is_open;    /* the host, another launch or an unknown pointer can read and write it */
    bool is_exposed; /* its address has become data, so an unknown pointer may lead to it */
    /* A pointer in it may be read as data, or made from data. Otherwise no program could tell how
     * its pointers are represented. Objects that exchange pointers by one instruction agree. */
    bool shows_addresses;
    bool is_read, is_written;
    bool is_surely_written; /* through a pointer that can lead to nothing else */
};

struct contents {
    ARRAY(struct referent) referents;
    bool has_grown; /* set by each change */
};

void contents_expose(struct contents *contents, const struct pointee *pointee);
void contents_put(struct contents *contents, size_t referent, struct extent extent,
                  const struct pointee *held);

/* Each of these takes first the pointer that the access goes through. */
void contents_load_pointer(struct contents *contents, const struct pointee *from,
                           struct pointee *loaded);
void contents_store_pointer(struct contents *contents, const struct pointee *to,
                            const struct pointee *stored);
void contents_load_data(struct contents *contents, const struct pointee *from, uint64_t bytes);
void contents_store_data(struct contents *contents, const struct pointee *to, uint64_t bytes,
                         bool is_zero);
void contents_copy(struct contents *contents, const struct pointee *to, const struct pointee *from,
                   uint64_t bytes);

/* Passes on to exposed objects what happens through unknown pointers, and exposes what open objects
 * hold. */
void contents_settle(struct contents *contents);
void contents_free(struct contents *contents);

#endif
