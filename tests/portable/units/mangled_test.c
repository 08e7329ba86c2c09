#include "compiler/portable/mangled.h"
#include "support/check.h"

static void follows_substitutions(void **state)
{
    (void)state;
    struct signature signature;
    assert_true(mangled_read("_Z6remquoDv4_fS_PU3AS1Dv4_i", &signature));
    assert_string_equal(signature.name, "remquo");
    assert_int_equal(signature.count, 3);
    assert_string_equal(signature.parameters[1].type, "float");
    assert_int_equal(signature.parameters[1].width, 4);
    assert_false(signature.parameters[1].is_pointer);
    assert_string_equal(signature.parameters[2].type, "int");
    assert_true(signature.parameters[2].is_pointer);

    assert_true(
        mangled_read("_Z39atomic_compare_exchange_strong_explicitPU3AS4VU7_AtomicjPU3AS4jj12"
                     "memory_orderS4_12memory_scope",
                     &signature));
    assert_true(signature.parameters[0].is_atomic);
    assert_string_equal(signature.parameters[4].type, "memory_order");
}

static void refuses_what_is_no_built_in(void **state)
{
    (void)state;
    struct signature signature;
    assert_false(mangled_read("helper", &signature));
    assert_false(mangled_read("_Z99short", &signature));
    assert_false(mangled_read("_Z1fS3_", &signature));
    assert_false(mangled_read("_Z1f5Point", &signature));
    assert_false(mangled_read("_Z1fiiiiiiiii", &signature));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_substitutions),
                                       cmocka_unit_test(refuses_what_is_no_built_in)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
