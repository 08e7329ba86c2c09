/* Belay's own device behind the guard. */
#ifndef BELAY_ENTRY_ICD_H
#define BELAY_ENTRY_ICD_H

#include <CL/cl_icd.h>

const cl_icd_dispatch *icd_dispatch(void);

#endif
