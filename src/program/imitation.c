#include "program/imitation.h"

#include <pthread.h>
#include <stdio.h>

#include "base/file.h"
#include "base/settings.h"
#include "program/options.h"

enum {
    NVIDIA_VENDOR_ID = 0x10de,
    NVIDIA_PRIVATE_BYTES = 512 << 10, /* CUDA's limit for a thread, which no query gives */
    WIDEST_SUB_GROUP = 32,            /* whose ballot the built-ins can hold */
};

/* Belay answers these queries from the description, and its compiler takes the others anyway. */
static const cl_name_version nvidia_extensions[] = {
    {CL_MAKE_VERSION(1, 0, 0), "cl_nv_compiler_options"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_nv_device_attribute_query"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_nv_pragma_unroll"},
};

/* Extensions and features whose names start so are offered only along with another. */
static const struct {
    const char *prefix, *needs;
} dependencies[] = {
    {"cl_khr_subgroup_", "__opencl_c_subgroups"},
    {"cl_khr_3d_image_writes", "__opencl_c_images"},
    {"cl_khr_depth_images", "__opencl_c_images"},
    {"cl_khr_image2d_from_buffer", "__opencl_c_images"},
    {"__opencl_c_3d_image_writes", "__opencl_c_images"},
    {"__opencl_c_read_write_images", "__opencl_c_images"},
};

/* Clang insists that a device has both or neither. */
static const char *const pairs[][2] = {{"cl_khr_fp64", "__opencl_c_fp64"},
                                       {"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"}};

static uint64_t number_of(const struct imitation *imitation, cl_device_info query,
                          uint64_t otherwise)
{
    const struct described *value = description_find(&imitation->description, query);
    return value ? value->numbers[0] : otherwise;
}

/* ---- Extensions and features ---- */

/* Whether some answer shows that the device lacks it. A 0 is taken for that only where there is no
 * list to say otherwise, since drivers are careless with such numbers. */
static bool is_denied(const struct imitation *imitation, const char *name, bool has_list)
{
    for (const struct description_key *key = description_keys; key->name; key++)
        if (key->needs && !strcmp(key->needs, name) && (key->type == KEY_BOOL || !has_list) &&
            !number_of(imitation, key->query, 1))
            return true;
    return false;
}

static bool is_listed(const struct imitation *imitation, const char *name)
{
    const struct description *description = &imitation->description;
    const struct described *extensions = description_find(description, CL_DEVICE_EXTENSIONS),
                           *features = description_find(description, CL_DEVICE_OPENCL_C_FEATURES);
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (!strcmp(name, pairs[i][0]) || !strcmp(name, pairs[i][1]))
            name = pairs[i][!extensions && features];
    const struct described *list = text_has_prefix(name, "cl_") ? extensions : features;
    return (!list || described_lists(list, name)) && !is_denied(imitation, name, list);
}

static bool is_possessed(const struct imitation *imitation, const char *name)
{
    if (!strcmp(name, "cl_khr_icd")) /* or no loader would take the driver */
        return true;
    if (!strcmp(name, "__opencl_c_subgroups") && imitation->lock_step_width > WIDEST_SUB_GROUP)
        return false;
    if (!strcmp(name, "cl_khr_il_program"))
        return number_of(imitation, CL_DEVICE_IL_VERSION, is_listed(imitation, name));
    for (size_t i = 0; i < COUNT(dependencies); i++)
        if (text_has_prefix(name, dependencies[i].prefix) &&
            !is_possessed(imitation, dependencies[i].needs))
            return false;
    return is_listed(imitation, name);
}

static void add_name(struct imitated_names *names, cl_name_version name)
{
    if (names->count < COUNT(names->items))
        names->items[names->count++] = name;
}

static void choose_names(const struct imitation *imitation, struct feature_list own,
                         struct imitated_names *chosen)
{
    for (size_t i = 0; i < own.count; i++)
        if (is_possessed(imitation, own.items[i].name))
            add_name(chosen, own.items[i]);
}

static void choose_nvidia_extensions(struct imitation *imitation)
{
    const struct description *description = &imitation->description;
    const struct described *list = description_find(description, CL_DEVICE_EXTENSIONS);
    for (size_t i = 0; i < COUNT(nvidia_extensions); i++)
        if (description_find(description, CL_DEVICE_WARP_SIZE_NV) &&
            (!list || described_lists(list, nvidia_extensions[i].name)))
            add_name(&imitation->extensions, nvidia_extensions[i]);
}

static bool has_name(const struct imitated_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (!strcmp(names->items[i].name, name))
            return true;
    return false;
}

bool imitation_offers(const struct imitation *imitation, const char *name)
{
    return has_name(&imitation->extensions, name) || has_name(&imitation->features, name);
}

/* ---- Languages ---- */

/* `version` is 120 for OpenCL C 1.2. */
static bool has_language(const struct imitation *imitation, unsigned version)
{
    const struct described *list =
        description_find(&imitation->description, CL_DEVICE_OPENCL_C_ALL_VERSIONS);
    char word[32];
    (void)snprintf(word, sizeof word, "C:%#x",
                   CL_MAKE_VERSION(version / 100, version / 10 % 10, 0));
    if (list && described_lists(list, word))
        return true;
    /* This query names the latest that keeps to the earlier ones, which 3.0 does not. */
    uint64_t device = number_of(imitation, CL_DEVICE_VERSION, 300);
    if (version <= number_of(imitation, CL_DEVICE_OPENCL_C_VERSION, MIN(device, 200)))
        return version != 200 || !list;
    return version == 300 && !list && device >= 300;
}

static void choose_languages(struct imitation *imitation)
{
    struct feature_list own = features_language_versions();
    for (const cl_name_version *item = own.items; item < own.items + own.count; item++)
        if (has_language(imitation, 100 * CL_VERSION_MAJOR(item->version) +
                                        10 * CL_VERSION_MINOR(item->version)))
            add_name(&imitation->languages, *item);
}

/* 0 if the options leave it to the device. */
static unsigned find_language(const char *string)
{
    OWNED_BY(options_free) struct options options = {0};
    OWNED struct text ignored = {0};
    unsigned version = 0;
    options_parse(string, STEP_COMPILE, &options, &ignored);
    ARRAY_FOR_EACH(word, &options.clang_args)
        if (text_has_prefix(*word, "-cl-std=CL") && strlen(*word) == strlen("-cl-std=CL1.2")) {
            const char *digits = *word + strlen("-cl-std=CL");
            version = 100U * (unsigned)(digits[0] - '0') + 10U * (unsigned)(digits[2] - '0');
        }
    return version;
}

static void define_names(const struct imitated_names *names, struct text *dialect)
{
    for (size_t i = 0; i < names->count; i++)
        text_printf(dialect, "%s=1\n", names->items[i].name);
}

bool imitation_write_dialect(const struct imitation *imitation, const char *options,
                             struct text *dialect, struct text *log)
{
    unsigned language = find_language(options);
    if (language && !has_language(imitation, language)) {
        text_printf(log, "error: -cl-std=CL%u.%u: the imitated %s does not have that language\n",
                    language / 100, language / 10 % 10, imitation->name);
        return false;
    }
    text_printf(dialect, "__OPENCL_VERSION__=%u\n__IMAGE_SUPPORT__%s\n",
                (unsigned)MIN(number_of(imitation, CL_DEVICE_VERSION, 300), 300),
                imitation_offers(imitation, "__opencl_c_images") ? "=1" : "");
    define_names(&imitation->extensions, dialect);
    if (language >= 200)
        define_names(&imitation->features, dialect);
    if (language == 200)
        text_puts(dialect, "memory_scope_all_svm_devices=memory_scope_device\n");
    return true;
}

/* ---- Reading ---- */

/* Only two vendors say how wide their hardware is. For another's GPU the preferred multiple is the
 * best that there is to go by. */
static unsigned find_lock_step_width(const struct imitation *imitation)
{
    bool is_gpu = number_of(imitation, CL_DEVICE_TYPE, 0) & CL_DEVICE_TYPE_GPU;
    uint64_t width =
        is_gpu ? number_of(imitation, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 1) : 1;
    width = number_of(imitation, CL_DEVICE_WAVEFRONT_WIDTH_AMD, width);
    width = number_of(imitation, CL_DEVICE_WARP_SIZE_NV, width);
    width = number_of(imitation, KEY_LOCK_STEP_WIDTH, width);
    return width < 4 || (width & (width - 1)) ? 1 : (unsigned)MIN(width, 64);
}

/* A device of OpenCL 1 cannot be asked about these, and has none of them. */
static void deny_later_features(struct description *description)
{
    static const cl_device_info queries[] = {
        CL_DEVICE_SVM_CAPABILITIES,
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
        CL_DEVICE_MAX_NUM_SUB_GROUPS,
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
        CL_DEVICE_IL_VERSION,
    };
    for (size_t i = 0; i < COUNT(queries); i++)
        if (!description_find(description, queries[i]))
            description->values[description_key_of(queries[i]) - description_keys] =
                (struct described){.line = UINT32_MAX, .text = ""};
}

static void draw_conclusions(struct imitation *imitation)
{
    const struct described *name = description_find(&imitation->description, CL_DEVICE_NAME);
    imitation->name = name && *name->text ? name->text : "device";
    /* OpenCL 2 would promise pipes and device-side queues, which 3.0 makes optional. */
    uint64_t version = number_of(imitation, CL_DEVICE_VERSION, 300);
    imitation->version = version < 200 ? (unsigned)version : 300;
    if (version < 200)
        deny_later_features(&imitation->description);
    imitation->is_nvidia = number_of(imitation, CL_DEVICE_VENDOR_ID, 0) == NVIDIA_VENDOR_ID;
    imitation->private_bytes = number_of(imitation, KEY_PRIVATE_MEM_SIZE,
                                         imitation->is_nvidia ? NVIDIA_PRIVATE_BYTES : UINT64_MAX);
    imitation->lock_step_width = find_lock_step_width(imitation);
    choose_names(imitation, features_extensions(), &imitation->extensions);
    choose_nvidia_extensions(imitation);
    choose_names(imitation, features_language(), &imitation->features);
    choose_languages(imitation);
}

bool imitation_read(struct imitation *imitation, const char *setting, const char *prefix,
                    struct text *errors)
{
    struct text *source = &imitation->description.source;
    const char *preset = imitation_preset(setting);
    if (preset)
        text_puts(source, preset);
    const char *problem =
        preset ? NULL : file_read_setting(setting, DESCRIPTION_MOST_KIB << 10, source);
    if (problem && errno == EFBIG)
        text_printf(errors, "%s--imitate: '%s' is larger than %d KiB\n", prefix, setting,
                    DESCRIPTION_MOST_KIB);
    else if (problem)
        text_printf(errors, "%s--imitate: '%s' is not nvidia, minimum or a readable file: %s\n",
                    prefix, setting, problem);
    if (problem || !description_parse(&imitation->description, prefix, setting, errors))
        return false;
    draw_conclusions(imitation);
    return true;
}

static const struct imitation *current;

static void read_setting(void)
{
    static struct imitation storage;
    ERRNO_KEEP_IN_SCOPE();
    const char *setting = settings_get()->imitate;
    OWNED struct text errors = {0};
    if (setting && imitation_read(&storage, setting, "belay: warning: ", &errors))
        current = &storage;
    else if (setting)
        file_complain("%sbelay: warning: ignoring BELAY_IMITATE\n", text_string(&errors));
}

const struct imitation *imitation_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return current;
}

/* ---- This process's device ---- */

static struct feature_list list_of(const struct imitated_names *names)
{
    return (struct feature_list){names->items, names->count};
}

struct feature_list imitation_language_versions(void)
{
    return imitation_get() ? list_of(&current->languages) : features_language_versions();
}

struct feature_list imitation_language(void)
{
    return imitation_get() ? list_of(&current->features) : features_language();
}

struct feature_list imitation_extensions(void)
{
    return imitation_get() ? list_of(&current->extensions) : features_extensions();
}

struct feature_list imitation_ils(void)
{
    struct feature_list ils = features_ils();
    if (imitation_get() && !imitation_offers(current, "cl_khr_il_program"))
        ils.count = 0;
    return ils;
}
