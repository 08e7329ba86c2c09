#include "cpu/study.h"

#include <string.h>

#include "cpu/run.h"

void study_note_access(struct worker *worker, const struct abi_site *site, uint64_t object,
                       uint64_t lanes)
{
    struct launch *launch = worker->launch;
    struct study *study = launch->study;
    if (!study->probed || !(site->detail & WATCH_WRITES))
        return;
    uint64_t wanted = (uintptr_t)study->probed - (uintptr_t)worker->frame.bounds[object].base;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        uint64_t offset = worker->frame.offsets[site->width > 1 ? lane : 0];
        if (wanted - offset >= site->component_bytes * site->component_count)
            continue;
        struct fault place = {0};
        host_place_lane(worker, lane, &place);
        pthread_mutex_lock(&launch->lock);
        study->store = site;
        memcpy(study->work_item, place.work_item, sizeof study->work_item);
        pthread_mutex_unlock(&launch->lock);
    }
}
