/* Kernel descriptors as records. */
#ifndef BELAY_PROGRAM_DESCRIPTORS_H
#define BELAY_PROGRAM_DESCRIPTORS_H

#include "program/program.h"
#include "program/record.h"

void descriptor_write(const struct kernel_info *kernel, struct text *record);

/* The strings point into `record`. The caller frees kernel->args, even after a failure. */
enum build_status descriptor_read(struct bytes record, struct kernel_info *kernel);

#endif
