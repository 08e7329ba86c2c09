/* What the compiler knows of each instruction set. No code outside this folder asks which one it is
 * compiling for: it asks what the target has, and target/cost.h what that costs. */
#ifndef BELAY_COMPILER_TARGET_TARGET_H
#define BELAY_COMPILER_TARGET_TARGET_H

#include "compiler/ir/unit.h"

/* Figures of a typical core, in cycles. They only have to rank the choices. */
struct costs {
    /* Until a result is ready. */
    unsigned simple_latency, multiply_latency, divide_latency, load_latency;
    unsigned gather_latency; /* of a load whose lanes lie apart */
    unsigned vector_latency; /* the least, of any instruction on vectors */
    /* Between one instruction and the next, where neither waits for the other. */
    double simple, divide, load, store;
    double shuffle;   /* of one register */
    double spill;     /* to store and load again a value that a loop carries */
    double reloading; /* the share by which code gets slower with all its values in memory */
    /* How many instructions the CPU keeps decoded, and how many times slower it runs past that. */
    double decoded_instructions, decoding;
    double vector_factor;  /* a register of lanes takes so many times as long as a scalar */
    double permute;        /* a shuffle by variable indices, and a blend of its result */
    double chained_vector; /* for one of the vector instructions that fill a chain's waits */
    double missed_line;    /* to fetch a cache line for one element */
    double missed_branch;  /* on average, for a branch that depends on data */
    double loop_entry_cycles, vector_loop_entry_cycles; /* to start and end a loop for one lane */
    double hand_over_cycles; /* for a vector to leave a loop to its last lanes */
    /* For each lane of a vector whose lanes lie apart. */
    double gathered, scattered;
    double chosen;     /* added if each lane has chosen one of a few objects */
    double looked_up;  /* for each step of finding or using an object that only the run can tell */
    double packed;     /* of a load that is made together with its neighbours */
    double transposed; /* for each component of one of OpenCL's vectors */
};

struct target {
    unsigned lanes, registers; /* 32-bit lanes in a vector register, and how many registers */
    bool has_mask_registers;
    unsigned min_masked_bytes; /* the smallest element that a masked move takes; 0 if it has none */
    bool has_gathers;
    /* The intrinsic that shuffles 32-bit words by variable indices, or NULL. It takes a register,
     * the indices, and a second register if it chooses from two. */
    const char *permute;
    unsigned permuted_registers;
    /* The intrinsic for any bitwise function of three vectors, less their size in bits; or NULL. */
    const char *ternary_logic;
    unsigned narrow_shuffle_bytes; /* that a shuffle of chars or shorts by variable indices spans */
    bool converts_longs;           /* vectors of them, to doubles */
    bool lacks_unsigned_cast; /* from a vector of doubles, but can round one to whole numbers */
    unsigned line_bytes, cache_ways;
    unsigned conflict_bytes; /* rows a multiple of this apart compete for few sets of the cache */
    const char *removed_features; /* as LLVM spells them, to keep a better CPU to this target */
    const struct costs *costs;
};

/* What a type of ELF relocation refers to. */
enum reference {
    REFERENCE_UNKNOWN,
    REFERENCE_DISTANCE, /* the symbol, from the place of the reference */
    REFERENCE_CALL,     /* the same, or a stub that jumps to it */
    REFERENCE_SLOT,     /* a slot of the GOT, which holds the symbol's address */
    REFERENCE_POINTER,  /* the symbol's address */
    REFERENCE_OFFSET,   /* the symbol, from the start of its section of debug information */
};

/* What link/ needs to know of a family of processors. */
struct linking {
    uint16_t machine;
    unsigned page_bytes, stub_bytes;
    uint32_t relative_type, import_type; /* of the relocations that the dynamic linker is left */
    enum reference (*reference_of)(uint32_t type);
    /* Makes the bytes that will be at `address` refer to `target`. False if it is out of reach. */
    bool (*patch)(uint32_t type, char *bytes, uint64_t address, uint64_t target);
    /* Writes code that jumps to the address in a slot. */
    void (*write_stub)(char *bytes, uint64_t address, uint64_t slot);
};

/* What the targets of one family of processors share. */
struct architecture {
    const char *name, *triple;
    const struct linking *linking;
    const char *base_cpu;
    const char *vector_features, *scalar_features; /* added to the CPU's, for each path */
    const char *const *llvm_options;               /* ends with NULL */
    void (*initialise)(void);
    bool (*fuses)(const struct unit *unit); /* a product and a sum, in one instruction */
    /* For the function through which a kernel calls the host: see native/host.c. The first may
     * build instructions before the call. */
    void (*leave_vector_code)(const struct unit *unit, LLVMBuilderRef builder);
    const char *keeps_registers_attribute, *keeps_registers_features;
};

const struct target *target_for(enum simd simd);
const struct architecture *target_architecture(void);

#endif
