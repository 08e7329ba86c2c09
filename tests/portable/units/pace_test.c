/* The sizes of slices, on a model of a GPU's compute unit. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/macros.h"
#include "guard/vendor/pace.h"

static const uint64_t slice_ns = 10000000;

/* A unit holds `resident` work-groups at once. One alone takes `alone_ms`, and many take `each_ms`
 * apiece. */
struct model {
    size_t items, resident;
    double alone_ms, each_ms;
};

static double time_ms(const struct model *model, size_t share)
{
    size_t waves = share / model->resident, rest = share % model->resident;
    double wave_ms = fmax(model->alone_ms, model->each_ms * (double)model->resident);
    return (double)waves * wave_ms +
           (rest ? fmax(model->alone_ms, model->each_ms * (double)rest) : 0);
}

struct outcome {
    double longest_ms, slowdown;
};

/* A launch that would run for about `whole_ms`. */
static struct outcome simulate(const struct model *model, double whole_ms)
{
    size_t whole = model->resident * (size_t)ceil(whole_ms / time_ms(model, model->resident));
    struct pace pace = pace_start(slice_ns, model->items, true);
    struct outcome outcome = {0};
    for (size_t done = 0; done < whole;) {
        size_t share = MIN(pace.share, whole - done);
        double piece_ms = time_ms(model, share);
        outcome.longest_ms = fmax(outcome.longest_ms, piece_ms);
        outcome.slowdown += piece_ms / time_ms(model, whole);
        done += share;
        pace_advance(&pace, (uint64_t)(piece_ms * 1e6), whole / 24);
    }
    return outcome;
}

static void pieces_are_short_and_keep_the_device_busy(void **state)
{
    (void)state;
    static const struct model models[] = {
        {256, 8, 0.01, 0.002}, {256, 8, 0.6, 0.1}, {128, 16, 12, 7.7}, {128, 16, 7, 6},
        {64, 32, 4, 0.1},      {256, 6, 4, 0.1},   {256, 8, 13, 0.1},  {1024, 2, 15, 15},
    };
    for (size_t i = 0; i < COUNT(models); i++) {
        struct outcome outcome = simulate(&models[i], 600);
        if (outcome.longest_ms > 20 || outcome.slowdown > 1.15)
            fail_msg("model %zu: %.1f ms, %.2fx", i, outcome.longest_ms, outcome.slowdown);
    }
}

static void long_work_groups_still_run_side_by_side(void **state)
{
    (void)state;
    struct outcome outcome = simulate(&(struct model){256, 8, 60, 0.1}, 6000);
    assert_true(outcome.longest_ms <= 120);
    assert_true(outcome.slowdown < 1.15);
}

static void a_step_that_has_become_too_long_is_shortened(void **state)
{
    (void)state;
    struct model model = {256, 8, 8, 0.1};
    struct pace pace = pace_start(slice_ns, model.items, true);
    for (int piece = 0; piece < 12; piece++) {
        model.each_ms = piece < 10 ? 0.1 : 6;
        pace_advance(&pace, (uint64_t)(time_ms(&model, pace.share) * 1e6), SIZE_MAX);
    }
    assert_true(time_ms(&model, pace.share) <= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_short_and_keep_the_device_busy),
        cmocka_unit_test(long_work_groups_still_run_side_by_side),
        cmocka_unit_test(a_step_that_has_become_too_long_is_shortened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
