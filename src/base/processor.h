/* All that depends on the processor's architecture, outside the compiler. This is x86-64.
 *
 * It describes the processor as this process sees it. belay-cc may see another: an emulator or
 * valgrind runs the application, but not the programs that it starts. */
#ifndef BELAY_BASE_PROCESSOR_H
#define BELAY_BASE_PROCESSOR_H

#include <elf.h>
#include <stdint.h>
#include <sys/user.h>

#include "base/settings.h"
#include "base/text.h"

#define PROCESSOR_ARCHITECTURE "x86-64"
enum { PROCESSOR_ELF_MACHINE = EM_X86_64 };

/* ---- What it is ---- */

struct processor_identity {
    char name[49];
    uint32_t vendor_id;   /* its maker's PCI number, or 0 */
    bool has_fast_gather; /* its gathers beat a load for each lane */
};

/* Slow in a virtual machine, so keep the answer. */
struct processor_identity processor_identify(void);

/* The set of extensions to x86-64 that the system lets this process use, of those that kernels can
 * gain from. Only the functions below give the bits a meaning. */
uint64_t processor_features(void);

/* Family, model and stepping. */
uint32_t processor_model(void);

enum simd processor_widest_simd(uint64_t features);

/* Appends the set as LLVM spells it: "+sse3,+ssse3,-avx". */
void processor_spell_features(uint64_t features, struct text *out);

/* ---- Running kernels ---- */

/* For each iteration of a loop that spins. */
static inline void processor_pause(void)
{
    __builtin_ia32_pause();
}

/* Rounds to nearest, with no traps and with denormals. Returns the thread's state before that. */
uint64_t processor_enter_kernel(void);
/* Restores that state, and orders the kernel's streamed stores before whatever follows. */
void processor_leave_kernel(uint64_t state);

/* ---- Registers ---- */

/* DWARF's numbers for those from which compilers address a function's variables. */
enum { REGISTER_BASE_POINTER = 3, REGISTER_FRAME_POINTER = 6, REGISTER_STACK_POINTER = 7 };
/* The general ones, and a bit for each that is the same after a call. */
enum { REGISTER_COUNT = 16, REGISTERS_PRESERVED = 0xf0c8 };

/* Those that hold a function's first two arguments: as gdb names them, and as asm constraints. */
#define REGISTER_FIRST_ARGUMENT "$rdi"
#define REGISTER_SECOND_ARGUMENT "$rsi"
#define IN_FIRST_ARGUMENT "D"
#define IN_SECOND_ARGUMENT "S"

/* Some of a thread's registers, as a perf event with this `sample_regs_user` writes them. */
enum { PROCESSOR_SAMPLED_REGISTERS = 0x1f2 };
struct sampled_registers {
    uint64_t base_pointer, second_argument, first_argument, frame_pointer, stack_pointer;
    uint64_t program_counter;
};

/* How many watchpoints a thread has, and whether one reports the instruction after the access. */
enum { PROCESSOR_WATCHPOINTS = 4, PROCESSOR_WATCHPOINTS_TRAP_AFTER = true };

uintptr_t processor_program_counter(const struct user_regs_struct *registers);
/* Appends indented lines. */
void processor_put_registers(struct text *out, const struct user_regs_struct *registers);

#endif
