#include <stdbool.h>

#include "base/box.h"
#include "support/check.h"

enum { SPACE_BYTES = 1024 };

static struct box random_box(uint64_t *seed)
{
    size_t origin[3], region[3];
    for (int i = 0; i < 3; i++) {
        origin[i] = next_random(seed) % 3;
        region[i] = 1 + next_random(seed) % 4;
    }
    size_t row_pitch = region[0] + next_random(seed) % 5;
    return box_of_rect(origin, region, row_pitch, row_pitch * (region[1] + next_random(seed) % 3));
}

static void paint(struct box box, unsigned char *space, unsigned char bit)
{
    for (size_t z = 0; z < box.slices; z++)
        for (size_t y = 0; y < box.rows; y++)
            for (size_t x = 0; x < box.width; x++)
                space[box.offset + z * box.slice_pitch + y * box.row_pitch + x] |= bit;
}

static void boxes_agree_with_their_bytes(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        unsigned char space[SPACE_BYTES] = {0};
        struct box a = random_box(&seed), b = random_box(&seed);
        paint(a, space, 1);
        paint(b, space, 2);
        bool is_shared = false, is_b_inside = true;
        size_t end_of_a = 0;
        for (size_t i = 0; i < SPACE_BYTES; i++) {
            is_shared |= space[i] == 3;
            is_b_inside &= space[i] != 2;
            end_of_a = space[i] & 1 ? i + 1 : end_of_a;
        }
        assert_int_equal(box_overlaps(a, b), is_shared);
        assert_int_equal(a.offset + box_extent(a), end_of_a);
        assert_true(is_b_inside || !box_covers(a, b));
    }
}

static void absurd_pitches_do_not_wrap(void **state)
{
    (void)state;
    const size_t origin[] = {0, 0, 0}, region[] = {8, 3, 1};
    assert_int_equal(box_extent(box_of_rect(origin, region, SIZE_MAX / 2 + 1, 0)), SIZE_MAX);
}

static void unsound_rectangles_have_one_row(void **state)
{
    (void)state;
    const size_t origin[] = {0, 0, 0}, empty[] = {0, SIZE_MAX, 1}, cube[] = {4, 1000, 1000};
    assert_int_equal(box_of_rect(origin, empty, 0, 0).rows, 1);
    struct box folded = box_of_rect(origin, cube, 4, 1);
    assert_int_equal(folded.rows * folded.slices, 1);
    assert_int_equal(box_extent(folded), 4000 + 999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_agree_with_their_bytes),
        cmocka_unit_test(absurd_pitches_do_not_wrap),
        cmocka_unit_test(unsound_rectangles_have_one_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
