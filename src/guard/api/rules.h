/* Everything that the rules of api.table may name. */
#ifndef BELAY_GUARD_API_RULES_H
#define BELAY_GUARD_API_RULES_H

#include "guard/api/argument_race.h"
#include "guard/api/arguments.h"
#include "guard/api/callback.h"
#include "guard/api/extension.h"
#include "guard/api/guard.h"
#include "guard/api/portability.h"
#include "guard/custody/custody.h"
#include "guard/host/backing.h"
#include "guard/host/pointer.h"
#include "guard/host/transfer.h"
#include "guard/mirror/rules.h"
#include "guard/objects/mem.h"
#include "guard/objects/query.h"
#include "guard/objects/svm.h"
#include "guard/order/access.h"
#include "guard/order/backlog.h"
#include "guard/order/command.h"
#include "guard/order/mapping.h"
#include "guard/order/poll.h"
#include "guard/types/rules.h"
#include "guard/vendor/binaries.h"
#include "guard/vendor/events.h"
#include "guard/vendor/prebuild.h"
#include "guard/vendor/steps.h"

/* A number of dimensions that is out of range is the driver's to refuse, before it reads any. */
#define DIMENSIONS(work_dim) ((work_dim) <= 3 ? (work_dim) : 0)

#define IMAGE_DESC(shape, width, height, depth, row_pitch, slice_pitch)                            \
    (&(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE##shape,                                    \
                      .image_width = (width),                                                      \
                      .image_height = (height),                                                    \
                      .image_depth = (depth),                                                      \
                      .image_row_pitch = (row_pitch),                                              \
                      .image_slice_pitch = (slice_pitch)})

#endif
