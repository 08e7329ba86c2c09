// Each kernel runs as 2 work-groups of 64. It must get one warning for each line with a mark, whose
// message has the words after the mark, and no other finding.
// in[i] is i - 37 up to 127. After that, even elements are infinite and odd ones NaN.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CASE(name) kernel void name(global const float *in, global float *out, write_only image1d_t image)
#define GID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define X in[GID]
#define N ((int)in[GID])
#define ZERO in[37]
#define TEN ((int)in[47])
#define GIVEN in[128 + GID]
#define INTS ((global int *)out)
#define LOCAL CLK_LOCAL_MEM_FENCE
