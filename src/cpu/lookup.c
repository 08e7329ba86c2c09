#include "cpu/lookup.h"

/* The objects that could hold an address are the kernel's own and one SVM allocation, whose number
 * this gives. */
static uint64_t nearest_allocation(const struct launch *launch, uintptr_t address)
{
    uint64_t low = launch->code->object_count, high = launch->object_count;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *((uintptr_t)launch->objects[middle].memory.base <= address ? &low : &high) = middle;
    }
    return low;
}

static uint64_t next_candidate(const struct launch *launch, uint64_t number, uintptr_t address)
{
    uint64_t own_count = launch->code->object_count;
    if (number + 1 == own_count)
        return nearest_allocation(launch, address);
    return number < own_count ? number + 1 : launch->object_count;
}

#define FOR_EACH_CANDIDATE(number, launch, address)                                                \
    for (uint64_t number = next_candidate(launch, OBJECT_NONE, address);                           \
         (number) < (launch)->object_count; (number) = next_candidate(launch, number, address))

static bool has_address(const struct launch_object *object)
{
    return object->memory.size_bytes && !object->is_interleaved && !object->is_shadow;
}

/* 0 if the object is nowhere near the address, 1 if it ends there, and else more the larger it is.
 */
static uint64_t claim_on(const struct worker *worker, uint64_t number, uintptr_t address)
{
    const struct launch_object *object = &worker->launch->objects[number];
    uint64_t offset = address - lookup_start(worker, number, 0),
             size_bytes = object->memory.size_bytes;
    if (!has_address(object))
        return 0;
    if (object->lane_bytes && offset < object->lane_bytes * worker->launch->code->width)
        offset %= object->lane_bytes;
    return offset < size_bytes ? size_bytes + 1 : offset == size_bytes;
}

uint64_t lookup_object(const struct worker *worker, uintptr_t address)
{
    uint64_t best = OBJECT_NONE, best_claim = 0;
    FOR_EACH_CANDIDATE(number, worker->launch, address)
    {
        uint64_t claim = claim_on(worker, number, address);
        if (claim > best_claim) {
            best = number;
            best_claim = claim;
        }
    }
    return best;
}

/* All that claim_on() gives more than 0 for, and the gaps between lanes. */
static struct abi_range claimed_range(const struct worker *worker, uint64_t number)
{
    const struct launch_object *object = &worker->launch->objects[number];
    uint64_t lanes_bytes = object->lane_bytes * (worker->launch->code->width - 1);
    return (struct abi_range){lookup_start(worker, number, 0),
                              lanes_bytes + object->memory.size_bytes + 1, number};
}

struct abi_range lookup_range(const struct worker *worker, uint64_t found, uintptr_t address)
{
    struct abi_range own = claimed_range(worker, found);
    uintptr_t start = own.start, end = own.start + own.bytes;
    FOR_EACH_CANDIDATE(number, worker->launch, end - 1)
    {
        struct abi_range other = claimed_range(worker, number);
        if (number == found || !has_address(&worker->launch->objects[number]))
            continue;
        if (other.start > address)
            end = MIN(end, other.start);
        else if (other.start + other.bytes <= address)
            start = MAX(start, other.start + other.bytes - 1);
    }
    return (struct abi_range){start, end - start, found};
}

static bool allows(const struct worker *worker, uint64_t number, const struct abi_site *site,
                   uintptr_t address, unsigned lane)
{
    const struct launch_object *object = &worker->launch->objects[number];
    uint64_t offset = address - lookup_start(worker, number, lane),
             bytes = site->component_bytes * site->component_count;
    return has_address(object) && bytes <= object->memory.size_bytes &&
           offset <= object->memory.size_bytes - bytes &&
           (site->kind == SITE_LOAD || !object->memory.is_read_only);
}

static bool may_be_mistaken_for(const struct worker *worker, uint64_t number, uint64_t found,
                                unsigned lane)
{
    const struct launch *launch = worker->launch;
    uintptr_t start = lookup_start(worker, number, lane), other = lookup_start(worker, found, lane);
    return (number < launch->code->object_count && launch->code->objects[number].is_exposed) ||
           (start <= other + launch->objects[found].memory.size_bytes &&
            other <= start + launch->objects[number].memory.size_bytes);
}

uint64_t lookup_again(const struct worker *worker, uint64_t found, const struct abi_site *site,
                      uintptr_t address, unsigned lane)
{
    if (worker->launch->objects[found].is_shadow || allows(worker, found, site, address, lane))
        return found;
    FOR_EACH_CANDIDATE(number, worker->launch, address)
    if (allows(worker, number, site, address, lane) &&
        may_be_mistaken_for(worker, number, found, lane))
        return number;
    return found;
}
