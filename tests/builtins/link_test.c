/* library_link() and the lowering of printf, on modules written as text. */
#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/front/library.h"
#include "support/check.h"

struct outcome {
    bool is_linked;
    char *log, *module;
    unsigned definition_count;
};

static struct outcome link_text(const char *source)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(source, strlen(source), "test");
    LLVMModuleRef module = NULL;
    char *complaint = NULL;
    if (LLVMParseIRInContext2(context, buffer, &module, &complaint))
        fail_msg("%s", complaint);
    LLVMDisposeMemoryBuffer(buffer);

    struct text log = {0};
    struct outcome outcome = {.is_linked = library_link(module, &log)};
    outcome.log = text_format("%s", text_string(&log));
    outcome.module = LLVMPrintModuleToString(module);
    assert_false(LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        outcome.definition_count += !LLVMIsDeclaration(f);
    text_free(&log);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return outcome;
}

static void outcome_free(struct outcome *outcome)
{
    free(outcome->log);
    LLVMDisposeMessage(outcome->module);
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

static void takes_only_what_is_called_across_files(void **state)
{
    (void)state;
    struct outcome outcome = link_text("declare half @_Z3sinDh(half)\n"
                                       "declare float @_Z3cosf(float)\n"
                                       "define half @f(half %x) {\n"
                                       "  %y = call half @_Z3sinDh(half %x)\n  ret half %y\n}");
    assert_true(outcome.is_linked);
    assert_string_equal(outcome.log, "");
    assert_holds(outcome.module, "define internal spir_func float @_Z3sinf(");
    assert_holds(outcome.module, "call spir_func half @_Z3sinDh(");
    assert_holds(outcome.module, "define internal spir_func <2 x i32> @_ZL10huge_anglef(");
    assert_in_range(outcome.definition_count, 4, 5); /* the unused cos may come along */
    outcome_free(&outcome);
}

static void names_each_undefined_function(void **state)
{
    (void)state;
    struct outcome outcome =
        link_text("declare void @helper()\ndeclare void @_Z5blendf(float)\n"
                  "declare void @unused()\ndeclare void @__belay_barrier(i32)\n"
                  "define void @f() {\n  call void @helper()\n"
                  "  call void @_Z5blendf(float 1.0)\n"
                  "  call void @__belay_barrier(i32 1)\n  ret void\n}");
    assert_false(outcome.is_linked);
    assert_string_equal(outcome.log, "error: function 'helper' is called but never defined\n"
                                     "error: function 'blend' is called but never defined\n");
    outcome_free(&outcome);
}

static void refuses_a_built_in_declared_with_the_wrong_type(void **state)
{
    (void)state;
    struct outcome outcome = link_text("declare i32 @_Z3expf(float)\ndefine i32 @f() {\n"
                                       "  %y = call i32 @_Z3expf(float 1.0)\n  ret i32 %y\n}");
    assert_false(outcome.is_linked);
    assert_holds(outcome.log, "function 'exp' is declared with another type");
    outcome_free(&outcome);
}

static void the_library_ignores_a_programs_own_overload(void **state)
{
    (void)state;
    struct outcome outcome = link_text("declare float @_Z10native_expf(float)\n"
                                       "define float @_Z3expf(float %x) {\n"
                                       "  %y = call float @_Z10native_expf(float %x)\n"
                                       "  ret float %y\n}");
    assert_true(outcome.is_linked);
    assert_holds(outcome.module, "define float @program._Z3expf(");
    assert_holds(outcome.module, "define internal spir_func float @_Z3expf(");
    outcome_free(&outcome);
}

static void printf_packs_its_arguments(void **state)
{
    (void)state;
    struct outcome outcome =
        link_text("declare i32 @printf(ptr addrspace(2), ...)\n"
                  "define i32 @f(ptr addrspace(2) %s, <3 x float> %v, ptr %p) {\n"
                  "  %r = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %s, i32 7,"
                  " <3 x float> %v, ptr addrspace(2) %s, ptr byval([9 x i64]) %p)\n"
                  "  ret i32 %r\n}");
    assert_true(outcome.is_linked);
    assert_holds(outcome.module, "alloca [64 x i8]");
    assert_holds(outcome.module, "store <3 x float> %v");
    assert_holds(outcome.module, "@__belay_printf(ptr addrspace(2) %s, ptr %printf.args, i32 64)");
    assert_null(strstr(outcome.module, "@printf"));
    outcome_free(&outcome);
}

static void a_programs_own_printf_is_left_alone(void **state)
{
    (void)state;
    struct outcome outcome = link_text("define i32 @printf(ptr %s) {\n  ret i32 0\n}\n"
                                       "define i32 @f() {\n  %r = call i32 @printf(ptr null)\n"
                                       "  ret i32 %r\n}");
    assert_true(outcome.is_linked);
    assert_null(strstr(outcome.module, "__belay_printf"));
    outcome_free(&outcome);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_only_what_is_called_across_files),
        cmocka_unit_test(names_each_undefined_function),
        cmocka_unit_test(refuses_a_built_in_declared_with_the_wrong_type),
        cmocka_unit_test(the_library_ignores_a_programs_own_overload),
        cmocka_unit_test(printf_packs_its_arguments),
        cmocka_unit_test(a_programs_own_printf_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
