/* Under cl_khr_icd 2.0 a loader makes each platform's dispatch table itself. The one that a handle
 * begins with need hold nothing but a tag, in the slots of clGetPlatformIDs and clUnloadCompiler.
 */
#ifndef BELAY_BASE_ICD2_H
#define BELAY_BASE_ICD2_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ICD2_TAG UINT64_C(0x4F50454E434C3331)

static inline bool icd2_is_tagged(const void *dispatch_table)
{
    return !memcmp(dispatch_table, &(uint64_t){ICD2_TAG}, sizeof(uint64_t));
}

#endif
