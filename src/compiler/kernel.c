#include "compiler/kernel.h"

#include <string.h>

#include "compiler/front/library.h"
#include "compiler/pipeline.h"
#include "compiler/portable/vendor.h"
#include "compiler/target/machine.h"

bool kernel_open(struct unit *unit, const struct kernel_request *request, struct text *log)
{
    machine_initialise();
    if (request->is_portable)
        vendor_set_aside(request->module);
    bool is_linked = library_link(request->module, log);
    unit_open(unit, request->module, request->info, &request->variant);
    unit->target = target_for(request->variant.simd);
    unit->is_portable = request->is_portable;
    unit->is_unoptimised = request->is_unoptimised && !request->is_portable;
    unit->log = log;
    return is_linked;
}

bool kernel_run_passes(struct unit *unit, const char *last)
{
    struct pipeline_cursor cursor = {0};
    for (const struct pass *pass; (pass = pipeline_next(&cursor, unit));) {
        pipeline_apply(pass, unit);
        if (last && !strcmp(pass->name, last))
            break;
    }
    return !unit->has_failed;
}
