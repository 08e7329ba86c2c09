#include "base/alloc.h"
#include "program/container.h"
#include "program/descriptors.h"
#include "support/check.h"

static struct text make_body(void)
{
    struct arg_info arg = {"a",         "real*", "float*", ARG_GLOBAL, .may_be_written = true,
                           .layout = ""};
    struct kernel_info kernel = {"k", "", 3, 1, &arg, {4, 2, 1}, .local_bytes = 1ULL << 40};
    struct text body = {0};
    struct text descriptor = {0};
    descriptor_write(&kernel, &descriptor);
    record_put_string(&descriptor, 999, "a field from a later release");
    record_put_string(&body, 999, "another");
    record_put_number(&body, CONTAINER_TYPE, PROGRAM_EXECUTABLE);
    record_put_string(&body, CONTAINER_BITCODE, "bitcode");
    record_put_record(&body, CONTAINER_KERNEL, &descriptor);
    const char source[] = "one\r\n\ntwo\rthree";
    container_put_file(&body, CONTAINER_FILE, "./a.h", (struct bytes){source, strlen(source)});
    return body;
}

static struct text make_binary(void)
{
    struct text body = make_body();
    struct text binary = {0};
    container_seal(bytes_of_text(&body), &binary);
    text_free(&body);
    return binary;
}

/* The copy has no byte to spare, so that ASan sees any read past its end. */
static enum build_status try_reading(const char *binary, size_t size_bytes)
{
    struct program *program;
    struct text log = {0};
    char *copy = malloc(size_bytes ? size_bytes : 1);
    memcpy(copy, binary, size_bytes);
    enum build_status status = program_from_binary(copy, size_bytes, &program, &log);
    assert_int_equal(status == BUILD_OK, program != NULL);
    assert_int_equal(status == BUILD_BAD_BINARY, log.length > 0);
    free(copy);
    program_destroy(program);
    text_free(&log);
    return status;
}

static void reads_what_was_written_and_skips_unknown_fields(void **state)
{
    (void)state;
    struct text binary = make_binary();
    struct text log = {0};
    struct program *program;
    assert_int_equal(program_from_binary(binary.bytes, binary.length, &program, &log), BUILD_OK);
    text_free(&binary);
    assert_int_equal(program->kernel_count, 1);
    assert_string_equal(program->kernels->name, "k");
    assert_int_equal(program->kernels->required_local_size[1], 2);
    assert_int_equal(program->kernels->local_bytes, 1ULL << 40);
    assert_string_equal(program->kernels->args->type_name, "real*");
    assert_true(program->kernels->args->may_be_written && !program->kernels->args->may_be_read);
    const char *lines[] = {NULL, "one", "", "two", "three", NULL};
    for (unsigned i = 0; i < COUNT(lines); i++) {
        char *line = program_source_line(program, "a.h", i);
        assert_string_equal(line ? line : "(none)", lines[i] ? lines[i] : "(none)");
        free(line);
    }
    assert_null(program_source_line(program, "b.h", 1));
    program_destroy(program);
}

static void refuses_every_truncation_and_every_changed_byte(void **state)
{
    (void)state;
    struct text binary = make_binary();
    for (size_t i = 0; i < binary.length; i++) {
        assert_int_equal(try_reading(binary.bytes, i), BUILD_BAD_BINARY);
        binary.bytes[i] ^= 4;
        assert_int_equal(try_reading(binary.bytes, binary.length), BUILD_BAD_BINARY);
        binary.bytes[i] ^= 4;
    }
    text_free(&binary);
}

static void survives_damage_under_a_right_checksum(void **state)
{
    (void)state;
    uint64_t seed = 1;
    unsigned refused_count = 0;
    for (int round = 0; round < 5000; round++) {
        struct text body = make_body();
        struct text binary = {0};
        for (int i = 0; i < 3; i++)
            body.bytes[next_random(&seed) % body.length] = (char)next_random(&seed);
        container_seal(bytes_of_text(&body), &binary);
        refused_count += try_reading(binary.bytes, binary.length) == BUILD_BAD_BINARY;
        text_free(&body);
        text_free(&binary);
    }
    assert_in_range(refused_count, 500, 4500);
}

static void survives_each_allocation_failing(void **state)
{
    (void)state;
    struct text binary = make_binary();
    for (long count = 0;; count++) {
        alloc_fail_after(count);
        enum build_status status = try_reading(binary.bytes, binary.length);
        bool has_failed = !alloc_is_failure_pending();
        alloc_fail_after(-1);
        assert_int_equal(status, has_failed ? BUILD_NO_MEMORY : BUILD_OK);
        if (!has_failed)
            break;
    }
    text_free(&binary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_was_written_and_skips_unknown_fields),
        cmocka_unit_test(refuses_every_truncation_and_every_changed_byte),
        cmocka_unit_test(survives_damage_under_a_right_checksum),
        cmocka_unit_test(survives_each_allocation_failing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
