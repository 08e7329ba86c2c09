#include "cpu/grouping.h"

#include <assert.h>
#include <string.h>

#include "base/settings.h"
#include "cpu/machine.h"

enum {
    CHOSEN_ITEMS = 256,
    MAX_CHOSEN_ITEMS = 1024,
    STRAIGHT_ITEMS = 16384, /* enough for a kernel without loops to outweigh the cost of a call */
    GROUPS_PER_THREAD = 16,
    RACING_THREADS = 8, /* assumed under data-race, whose findings must not depend on threads */
};

static uint64_t most_items = MAX_CHOSEN_ITEMS;
static uint64_t most_sizes[3] = {MAX_CHOSEN_ITEMS, MAX_CHOSEN_ITEMS, MAX_CHOSEN_ITEMS};

void grouping_set_limits(uint64_t items, const uint64_t sizes[3])
{
    most_items = MIN(most_items, items);
    for (unsigned dim = 0; dim < 3; dim++)
        most_sizes[dim] = MIN(most_items, sizes[dim]);
}

/* The largest divisor up to `wanted`; failing a useful one, the smallest above it. */
static uint64_t pick_divisor(uint64_t size, uint64_t wanted, uint64_t limit, uint64_t lanes)
{
    assert(size && wanted && wanted <= MAX_CHOSEN_ITEMS);
    for (uint64_t divisor = wanted / lanes * lanes; divisor; divisor -= lanes)
        if (size % divisor == 0)
            return divisor;
    uint64_t divisor = MAX(MIN(wanted, size), 1);
    while (size % divisor)
        divisor--;
    for (uint64_t larger = wanted + 1; divisor < lanes && larger <= MIN(limit, size); larger++)
        if (size % larger == 0)
            return larger;
    return divisor;
}

/* At most `most`, and few enough for each thread to get several groups. */
static uint64_t items_per_group(const struct launch_request *request, uint64_t most, uint64_t least)
{
    unsigned threads =
        settings_is_checking(KIND_DATA_RACE) ? RACING_THREADS : machine_get()->threads;
    double share = launch_item_count(request) / (GROUPS_PER_THREAD * threads);
    return share >= (double)most ? most : MAX((uint64_t)share, least);
}

void grouping_choose(struct launch_request *request)
{
    uint64_t lanes = launch_sub_group_width(request->kernel),
             wanted = items_per_group(request, CHOSEN_ITEMS, 4 * lanes);
    wanted = MIN(wanted, most_items);
    request->local_size[0] =
        pick_divisor(request->global_size[0], MIN(wanted, most_sizes[0]), most_sizes[0], lanes);
    for (unsigned dim = 1; dim < 3; dim++) {
        wanted = MAX(wanted / request->local_size[dim - 1], 1);
        uint64_t most = MIN(wanted, most_sizes[dim]);
        request->local_size[dim] = pick_divisor(request->global_size[dim], most, most, 1);
    }
}

/* Without loops, long rows stream best, unless the kernel also goes down columns. With them,
 * work-items tend to share what they read with their neighbours in every dimension, so the shape
 * that the program asked for is kept. */
void grouping_replace(struct launch_request *request, const struct abi_kernel *code)
{
    uint64_t *local = request->local_size;
    const uint64_t *global = request->global_size;
    if (!code->has_loops && launch_item_count(request) <= (double)MAX_CHOSEN_ITEMS) {
        memcpy(local, global, sizeof request->local_size);
        return;
    }
    uint64_t wanted = items_per_group(request, code->has_loops ? CHOSEN_ITEMS : STRAIGHT_ITEMS,
                                      code->has_loops ? 1 : MAX_CHOSEN_ITEMS);
    bool is_tiled = (code->has_loops || code->has_columns) && global[1] * global[2] > 1;
    uint64_t row = is_tiled ? MAX(MIN(local[code->lane_dim], wanted), code->width) : wanted;
    local[code->lane_dim] = MIN(ROUND_UP(row, code->width), global[code->lane_dim]);
    wanted = MAX(wanted / local[code->lane_dim], 1);
    for (unsigned dim = 0; dim < 3; dim++)
        if (dim != code->lane_dim) {
            local[dim] = MIN(wanted, global[dim]);
            wanted /= MAX(local[dim], 1);
        }
}
