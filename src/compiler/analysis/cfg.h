/* A function's control-flow graph, with the dominators and loops that LLVM's C API lacks.
 *
 * Blocks are numbered so that every edge but a loop's back edge goes forward, the blocks of a loop
 * are consecutive, and within a loop so are the blocks that one block dominates. Loops are found
 * only in a reducible graph; unreachable blocks are left out. */
#ifndef BELAY_COMPILER_ANALYSIS_CFG_H
#define BELAY_COMPILER_ANALYSIS_CFG_H

#include "base/map.h"
#include "compiler/ir/ir.h"

enum { NO_BLOCK = -1 };

struct cfg_block {
    LLVMBasicBlockRef ref;
    int_list preds, succs;
    int dominator;  /* the immediate one */
    int loop;       /* the header of the innermost loop that holds it, or NO_BLOCK */
    int outer_loop; /* of a header: the header of the loop around its own */
    int loop_end;   /* of a header: the last block of its loop */
    unsigned depth; /* how many loops hold it */
};

struct cfg {
    struct cfg_block *blocks;
    int count;
    struct map numbers;
};

#define OWNED_CFG OWNED_BY(cfg_free)
struct cfg cfg_build(LLVMValueRef fn);
void cfg_free(struct cfg *cfg);

bool cfg_is_reducible(LLVMValueRef fn);
/* The reachable ones, each after those that dominate it. The caller frees the list. */
value_list cfg_list_instructions(LLVMValueRef fn);
/* Maps to `mark` each instruction that may run, from `first` on, before any in the set `ends` does.
 * It does not go past those that `reached` has already. */
void cfg_mark_reached(LLVMValueRef first, const struct map *ends, struct map *reached, void *mark);

/* Includes inner loops. A `break` would only go on to the next block. */
#define FOR_EACH_INST_IN_LOOP(inst, cfg, header)                                                   \
    for (int inst##_block = (header); inst##_block <= (cfg)->blocks[header].loop_end;              \
         inst##_block++)                                                                           \
        FOR_EACH_INST_IN(inst, (cfg)->blocks[inst##_block].ref)

int cfg_number(const struct cfg *cfg, LLVMBasicBlockRef block); /* NO_BLOCK if unreachable */
int cfg_block_of(const struct cfg *cfg, LLVMValueRef value);    /* NO_BLOCK unless an instruction */
unsigned cfg_deepest(const struct cfg *cfg);
bool cfg_loop_has_exit(const struct cfg *cfg, int header);
bool cfg_dominates(const struct cfg *cfg, int above, int below);

static inline bool cfg_is_header(const struct cfg *cfg, int block)
{
    return cfg->blocks[block].loop == block;
}

static inline bool cfg_is_in_loop(const struct cfg *cfg, int header, int block)
{
    return block >= header && block <= cfg->blocks[header].loop_end;
}

static inline LLVMValueRef cfg_terminator(const struct cfg *cfg, int block)
{
    return LLVMGetBasicBlockTerminator(cfg->blocks[block].ref);
}

/* This and the next need the normal form of edit/loops.h. */
static inline LLVMBasicBlockRef cfg_preheader(const struct cfg *cfg, int header)
{
    return cfg->blocks[cfg->blocks[header].dominator].ref;
}

static inline LLVMBasicBlockRef cfg_latch(const struct cfg *cfg, int header)
{
    return cfg->blocks[cfg->blocks[header].loop_end].ref;
}

/* How often a block runs, if each loop goes round eight times. */
static inline double cfg_weight(const struct cfg *cfg, int block)
{
    return 1 << 3 * MIN(cfg->blocks[block].depth, 8);
}

#endif
