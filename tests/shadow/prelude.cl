// Each kernel runs as 4 work-groups of 64. With FIXED it is correct and leaves out[i] == i. Without,
// a finding must name a line marked FAULT; a kernel with no such line is correct either way.
// in[i] is i, `zeros` is 1024 zeros, and `fresh` is as large but was never written.
#define CASE(name)                                                                     \
    kernel void name(global const int *in, global int *out, global int *zeros, global int *fresh)
#define GID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define FLAG(i) ((global atomic_int *)zeros + (i))
