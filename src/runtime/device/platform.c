#include "runtime/device/platform.h"

#include <pthread.h>
#include <string.h>

#include "base/text.h"
#include "program/imitation.h"
#include "runtime/core/api.h"

static const struct object_type platform_type = {TAG_PLATFORM, "platform", CL_INVALID_PLATFORM,
                                                 NULL};
static struct object platform;

static void create_platform(void)
{
    object_init_static(&platform, &platform_type);
}

cl_platform_id platform_handle(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_platform);
    return object_handle(&platform);
}

cl_int platform_check(const void *handle)
{
    if (handle && handle != platform_handle())
        return refuse(CL_INVALID_PLATFORM, "%p is not Belay's platform", handle);
    return CL_SUCCESS;
}

cl_int api_get_platform_ids(cl_uint capacity, cl_platform_id *out, cl_uint *count_out)
{
    if (out && !capacity)
        return refuse(CL_INVALID_VALUE, "platforms is given, but num_entries is 0");
    if (!out && !count_out)
        return refuse(CL_INVALID_VALUE, "platforms and num_platforms are both NULL");
    if (out)
        *out = platform_handle();
    if (count_out)
        *count_out = 1;
    return CL_SUCCESS;
}

cl_int platform_reply_extensions(const void *unused, struct reply reply)
{
    (void)unused;
    struct feature_list extensions = imitation_extensions();
    struct text names = {0};
    for (size_t i = 0; i < extensions.count; i++)
        text_printf(&names, "%s%s", i ? " " : "", extensions.items[i].name);
    return reply_text(reply, &names);
}

static const struct info_row platform_info[] = {
    {CL_PLATFORM_PROFILE, STRING(PLATFORM_PROFILE)},
    {CL_PLATFORM_VERSION, STRING(PLATFORM_VERSION)},
    {CL_PLATFORM_NUMERIC_VERSION, CONSTANT(cl_version, PLATFORM_NUMERIC_VERSION)},
    {CL_PLATFORM_NAME, STRING(PLATFORM_NAME)},
    {CL_PLATFORM_VENDOR, STRING(PLATFORM_NAME)},
    {CL_PLATFORM_EXTENSIONS, .compute = platform_reply_extensions},
    {CL_PLATFORM_EXTENSIONS_WITH_VERSION, FEATURES(imitation_extensions)},
    {CL_PLATFORM_HOST_TIMER_RESOLUTION, CONSTANT(cl_ulong, 1)},
    {CL_PLATFORM_ICD_SUFFIX_KHR, STRING("BELAY")},
};

cl_int api_get_platform_info(cl_platform_id handle, cl_platform_info name, struct reply reply)
{
    cl_int err = platform_check(handle);
    return err ? err : info_answer(INFO_TABLE("platform", platform_info), NULL, name, reply);
}

cl_int api_get_extension_function_address_for_platform(cl_platform_id handle, const char *name,
                                                       void **out)
{
    /* Loaders call the first, and the guard must see that as it sees clGetPlatformIDs. */
    const cl_icd_dispatch *front = ((const struct slot *)platform_handle())->dispatch;
    const struct {
        const char *name;
        void *function;
    } calls[] = {{"clIcdGetPlatformIDsKHR", (void *)front->clGetPlatformIDs}, RUNTIME_FETCHED};
    for (size_t i = 0; name && i < COUNT(calls); i++)
        if (!strcmp(name, calls[i].name))
            *out = calls[i].function;
    return platform_check(handle);
}

/* The compiler is a process that ends with each build: there is nothing to unload. */
cl_int api_unload_compiler(void)
{
    return CL_SUCCESS;
}

cl_int api_unload_platform_compiler(cl_platform_id handle)
{
    return handle ? platform_check(handle) : refuse(CL_INVALID_PLATFORM, "the platform is NULL");
}
