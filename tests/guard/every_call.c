/* Spoils each handle and each pointer of each call in the API table, one at a time. The guard must
 * report the right kind, name the parameter and keep the call from the driver; and it must pass the
 * unspoilt call in silence. Runs under `belay run` on the mock driver. */
#include <dlfcn.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/macros.h"
#include "guard/api.h"
#include "support/check.h"

enum { PAGE_BYTES = 4096, ROOM_BYTES = 256, KEPT_BLOCKS = 64 };
enum handle { PLATFORM, DEVICE, CONTEXT, QUEUE, MEM, SAMPLER, PROGRAM, KERNEL, EVENT, NO_HANDLE };

/* Every parameter is an integer or a pointer, so one signature serves all calls. */
typedef uintptr_t word;
typedef word any_call(word, word, word, word, word, word, word, word, word, word, word, word, word,
                      word);

static cl_platform_id platform;
static cl_device_id device;
static cl_context context, other_context;
static size_t (*count_driver_calls)(void);
static FILE *findings;
static char *no_access, *read_only;
static const cl_image_format format = {CL_RGBA, CL_FLOAT};
static const cl_image_desc shape = {
    .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};

static enum handle handle_in(const char *type)
{
    static const char *const types[] = {"cl_platform_id",   "cl_device_id", "cl_context",
                                        "cl_command_queue", "cl_mem",       "cl_sampler",
                                        "cl_program",       "cl_kernel",    "cl_event"};
    type += strncmp(type, "const ", strlen("const ")) ? 0 : strlen("const ");
    enum handle handle = PLATFORM;
    while (handle < NO_HANDLE && (strcspn(type, " ") != strlen(types[handle]) ||
                                  strncmp(type, types[handle], strlen(types[handle])) != 0))
        handle++;
    return handle;
}

static void *create(enum handle handle, cl_context owner)
{
    const char *source = "";
    switch (handle) {
    case PLATFORM:
        return platform;
    case DEVICE:
        return device;
    case CONTEXT:
        return clRetainContext(owner) ? NULL : owner;
    case QUEUE:
        return clCreateCommandQueue(owner, device, 0, NULL);
    case MEM:
        return clCreateImage(owner, 0, &format, &shape, NULL, NULL);
    case SAMPLER:
        return clCreateSampler(owner, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
    case PROGRAM:
        return clCreateProgramWithSource(owner, 1, &source, NULL, NULL);
    case KERNEL:
        return clCreateKernel(create(PROGRAM, owner), "good", NULL);
    default: {
        cl_event event = clCreateUserEvent(owner, NULL);
        clSetUserEventStatus(event, CL_COMPLETE);
        return event;
    }
    }
}

static any_call *function_of(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    return (any_call *)(function ? function
                                 : clGetExtensionFunctionAddressForPlatform(platform, name));
}

static __attribute__((no_sanitize("undefined"))) void invoke(any_call *function, const word *a)
{
    function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
             a[13]);
}

static void *create_released(enum handle handle)
{
    static const char *const releases[] = {
        [CONTEXT] = "clReleaseContext", [QUEUE] = "clReleaseCommandQueue",
        [MEM] = "clReleaseMemObject",   [SAMPLER] = "clReleaseSampler",
        [PROGRAM] = "clReleaseProgram", [KERNEL] = "clReleaseKernel",
        [EVENT] = "clReleaseEvent"};
    void *object = handle == CONTEXT ? clCreateContext(NULL, 1, &device, NULL, NULL, NULL)
                                     : create(handle, context);
    invoke(function_of(releases[handle]), (word[API_MAX_PARAMETERS]){(word)object});
    return object;
}

static bool has(const char *text, const char *part)
{
    return strstr(text, part);
}

static word good_value(const struct api_parameter *parameter)
{
    const char *name = parameter->name;
    if (has(name, "num_") || !strcmp(name, "count") || !strcmp(name, "work_dim") ||
        has(name, "blocking"))
        return 1;
    if (has(parameter->type, "cl_mem_flags"))
        return CL_MEM_COPY_HOST_PTR;
    bool is_extent = has(name, "size") || has(name, "length") || has(name, "cb_args") ||
                     has(name, "width") || has(name, "height") || has(name, "depth");
    return is_extent ? 2 * (has(name, "size") ? 8 : 1) : 0;
}

static void *good_memory(const struct api_parameter *parameter)
{
    static const size_t extents[] = {2, 1, 1};
    /* A block is freed only long after its call has been waited for. */
    static void **blocks[KEPT_BLOCKS];
    static size_t block_count;
    void ***slot = &blocks[block_count++ % KEPT_BLOCKS];
    free((void *)*slot);
    void **memory = *slot = (void **)calloc(1, ROOM_BYTES);
    assert_non_null(memory);
    if (has(parameter->type, "cl_image_format") && parameter->role == ROLE_IN)
        memcpy((void *)memory, &format, sizeof format);
    else if (has(parameter->type, "cl_image_desc"))
        memcpy((void *)memory, &shape, sizeof shape);
    else if (!strcmp(parameter->name, "region") || !strcmp(parameter->name, "lengths"))
        memcpy((void *)memory, extents, sizeof extents);
    else if (has(parameter->type, "char **"))
        *memory = "x";
    else if (parameter->role == ROLE_IN && handle_in(parameter->type) != NO_HANDLE)
        *memory = create(handle_in(parameter->type), context);
    return (void *)memory;
}

static void fill_good_arguments(const struct api_call *api, word *arguments)
{
    for (unsigned i = 0; i < api->parameter_count; i++) {
        const struct api_parameter *parameter = &api->parameters[i];
        if (parameter->role == ROLE_HANDLE || parameter->role == ROLE_OR_NULL)
            arguments[i] = (word)create(handle_in(parameter->type), context);
        else if (parameter->role == ROLE_VALUE)
            arguments[i] = good_value(parameter);
        else
            arguments[i] = parameter->role == ROLE_OPAQUE ? 0 : (word)good_memory(parameter);
    }
}

/* The findings since the last look must be one of `kind` that names `name`, or none. */
static void expect_finding(const char *what, const char *kind, const char *name)
{
    char line[16384];
    clearerr(findings);
    json_t *finding = fgets(line, sizeof line, findings) ? json_loads(line, 0, NULL) : NULL;
    const char *message =
        finding ? json_string_value(json_object_get(finding, "message")) : "nothing";
    bool is_right = kind && finding
                        ? !strcmp(json_string_value(json_object_get(finding, "kind")), kind) &&
                              has(message, name) && has(message, what)
                        : !kind && !finding;
    if (!is_right || fgets(line, sizeof line, findings))
        fail_msg("%s, '%s': wanted only %s, got %s", what, name, kind ? kind : "silence", message);
    json_decref(finding);
}

/* Findings with one title and one stack would fold, so each attempt is made at its own depth. */
static __attribute__((noinline)) void invoke_at(unsigned depth, any_call *function,
                                                const word *arguments)
{
    if (depth)
        invoke_at(depth - 1, function, arguments);
    else
        invoke(function, arguments);
    __asm__ volatile("");
}

static void attempt(const struct api_call *api, unsigned index, const void *spoilt,
                    const char *kind)
{
    static unsigned attempt_count;
    word arguments[API_MAX_PARAMETERS] = {0};
    any_call *function = function_of(api->name);
    assert_non_null(function);
    fill_good_arguments(api, arguments);
    const struct api_parameter *parameter = &api->parameters[index];
    if (kind && parameter->role == ROLE_IN && !strcmp(kind, "invalid-handle"))
        *(const void **)arguments[index] = spoilt;
    else if (kind)
        arguments[index] = (word)spoilt;
    /* Only now, or the other arguments would be given its memory. */
    if (kind && !strcmp(kind, "host-use-after-free"))
        free((void *)spoilt);
    size_t calls_before = count_driver_calls();
    invoke_at(attempt_count++ % 8, function, arguments);
    expect_finding(api->name, kind, kind ? parameter->name : "");
    /* For an array that is too small, the guard first asks the driver how much it would write. */
    if (kind && count_driver_calls() > calls_before + (parameter->role == ROLE_ANSWER))
        fail_msg("%s reached the driver with a bad '%s'", api->name, parameter->name);
    clFinish((cl_command_queue)(!has(api->name, "clEnqueue") || (kind && !index)
                                    ? (word)create(QUEUE, context)
                                    : arguments[0]));
}

static void good_calls_pass_in_silence(void **state)
{
    (void)state;
    for (const struct api_call *api = api_calls; api < api_calls + API_COUNT; api++)
        /* The loader answers this one itself, and refuses it with no platform named. */
        if (api != &api_calls[API_clGetGLContextInfoKHR])
            attempt(api, 0, NULL, NULL);
}

static void spoil_handle(const struct api_call *api, unsigned index, enum handle handle)
{
    attempt(api, index, no_access, "invalid-handle");
    attempt(api, index, create(handle == SAMPLER ? EVENT : SAMPLER, context), "invalid-handle");
    if (api->parameters[index].role != ROLE_OR_NULL)
        attempt(api, index, NULL, "invalid-handle");
    if (handle >= CONTEXT)
        attempt(api, index, create_released(handle), "invalid-handle");
    if (handle > CONTEXT && index > 0 && api->parameters[0].role == ROLE_HANDLE)
        attempt(api, index, create(handle, other_context), "invalid-handle");
}

static void bad_handles_are_refused(void **state)
{
    (void)state;
    size_t count = 0;
    for (const struct api_call *api = api_calls; api < api_calls + API_COUNT; api++)
        for (unsigned i = 0; i < api->parameter_count; i++) {
            enum api_role role = api->parameters[i].role;
            enum handle handle = handle_in(api->parameters[i].type);
            if (handle != NO_HANDLE && role != ROLE_OUT && role != ROLE_ANSWER) {
                spoil_handle(api, i, handle);
                count++;
            }
        }
    assert_true(count > API_COUNT);
}

static void spoil_pointer(const struct api_call *api, unsigned index)
{
    const struct api_parameter *parameter = &api->parameters[index];
    char *one_byte = malloc(1), *freed = malloc(ROOM_BYTES + 1000);
    char *no_bytes = malloc(0); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    assert_non_null(one_byte);
    *one_byte = 'x';
    bool is_written = parameter->role == ROLE_OUT || parameter->role == ROLE_ANSWER;
    bool is_typed = !has(parameter->type, "void *") && parameter->role != ROLE_STRING;
    const struct {
        const void *pointer;
        const char *kind; /* NULL if it does not apply */
    } ways[] = {
        {no_access, "host-inaccessible"},
        /* The mock's answers are empty, so they fit in any room at all. */
        {parameter->role == ROLE_ANSWER ? no_bytes : one_byte, "host-out-of-bounds"},
        {read_only, is_written ? "host-inaccessible" : NULL},
        {(char *)good_memory(parameter) + 1, is_typed ? "host-misaligned" : NULL},
        {freed, "host-use-after-free"},
    };
    /* All from one place: to note a new stack the guard allocates, and may get the freed block. */
    for (volatile size_t i = 0; i < COUNT(ways); i++)
        if (ways[i].kind)
            attempt(api, index, ways[i].pointer, ways[i].kind);
    free(no_bytes);
    free(one_byte);
}

static void bad_pointers_are_refused(void **state)
{
    (void)state;
    size_t count = 0;
    for (const struct api_call *api = api_calls; api < api_calls + API_COUNT; api++)
        for (unsigned i = 0; i < api->parameter_count; i++)
            if (has(api->parameters[i].type, "*") && api->parameters[i].role != ROLE_OPAQUE) {
                spoil_pointer(api, i);
                count++;
            }
    assert_true(count > API_COUNT);
}

static int set_up(void **state)
{
    (void)state;
    no_access = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    read_only = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const char *path = getenv("BELAY_JSON");
    if (!path || !(findings = fopen(path, "r")) || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return -1;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    other_context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    count_driver_calls =
        (size_t (*)(void))clGetExtensionFunctionAddressForPlatform(platform, "clGetCallCountMock");
    return count_driver_calls ? 0 : -1;
}

int main(void)
{
    /* The good calls come last, because some of them switch checks off. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_handles_are_refused),
        cmocka_unit_test(bad_pointers_are_refused),
        cmocka_unit_test(good_calls_pass_in_silence),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
