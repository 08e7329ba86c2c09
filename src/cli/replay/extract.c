/* In the C program, block N is `bytesN` on the host and `bufferN` or `svmN` on the device, and
 * argument N is `argN`. */
#include "cli/replay/extract.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "launch/objects.h"
#include "launch/unpack.h"

struct extraction {
    const struct launch_value *value;
    const char *folder;
    struct unpacked unpacked;
    struct text code, *problem;
};

static void say(struct extraction *out, const char *format, ...) PRINTF_LIKE(2, 3);
static void say(struct extraction *out, const char *format, ...)
{
    text_puts(&out->code, "    ");
    TEXT_PRINT_ARGUMENTS(&out->code, format);
    text_puts(&out->code, "\n");
}

/* A C string literal, which the caller frees. A question mark could start a trigraph. */
static char *quote(const char *string)
{
    struct text literal = {0};
    text_puts(&literal, "\"");
    for (const unsigned char *next = (const unsigned char *)string; *next; next++)
        text_printf(&literal,
                    *next < ' ' || *next > '~' ? "\\%03o"
                    : strchr("\"\\?", *next)   ? "\\%c"
                                               : "%c",
                    *next);
    text_puts(&literal, "\"");
    return text_take(&literal);
}

static void write_file(struct extraction *out, const char *name, struct bytes contents)
{
    OWNED char *path = text_format("%s/%s", out->folder, name);
    if (!out->problem->length)
        unpack_write_file(path, contents, out->problem);
}

static enum arg_class class_of(const struct launch_value *value, size_t index)
{
    return index < value->kernel->arg_count ? value->kernel->args[index].arg_class : ARG_GLOBAL;
}

/* ---- The program ---- */

static char *name_of_unit(const struct extraction *out, size_t index)
{
    const char *ending = out->unpacked.units.items[index].is_spirv ? "spv" : "cl";
    return index ? text_format("program-%zu.%s", index + 1, ending)
                 : text_format("program.%s", ending);
}

static void put_unit(struct extraction *out, size_t index)
{
    const struct unpacked_unit *unit = &out->unpacked.units.items[index];
    OWNED char *name = name_of_unit(out, index);
    write_file(out, name, bytes_of_text(&unit->source));
    say(out, "const char *source%zu = load(\"%s\", size_of(\"%s\"));", index, name, name);
    if (unit->is_spirv)
        say(out,
            "units[%zu] = clCreateProgramWithIL(context, source%zu, size_of(\"%s\"), &status);",
            index, index, name);
    else
        say(out, "units[%zu] = clCreateProgramWithSource(context, 1, &source%zu, NULL, &status);",
            index, index);
    say(out, "CHECK(status);");
}

static void put_builds(struct extraction *out)
{
    const struct unpacked *unpacked = &out->unpacked;
    for (size_t i = 0; i < unpacked->units.count; i++) {
        OWNED char *options = quote(text_string(&unpacked->units.items[i].options));
        say(out, "check_build(units[%zu], %s(units[%zu], 1, &device, %s, %sNULL, NULL));", i,
            unpacked->link_options ? "clCompileProgram" : "clBuildProgram", i, options,
            unpacked->link_options ? "0, NULL, NULL, " : "");
    }
    if (!unpacked->link_options) {
        say(out, "cl_program program = units[0];");
        return;
    }
    OWNED char *options = quote(unpacked->link_options);
    say(out,
        "cl_program program = clLinkProgram(context, 1, &device, %s, %zu, units, NULL, NULL, "
        "&status);",
        options, unpacked->units.count);
    say(out, "check_build(program, status);");
}

static void put_program(struct extraction *out)
{
    const struct text *headers = &out->unpacked.working_folder;
    say(out, "cl_program units[%zu];", out->unpacked.units.count);
    for (size_t i = 0; i < out->unpacked.units.count; i++)
        put_unit(out, i);
    if (headers->length) {
        say(out, "char *home = getcwd(NULL, 0);");
        say(out, "CHECK(chdir(\"%s\"));", headers->bytes);
    }
    put_builds(out);
    if (headers->length)
        say(out, "CHECK(chdir(home));");
    OWNED char *name = quote(out->value->kernel->name);
    say(out, "cl_kernel kernel = clCreateKernel(program, %s, &status);", name);
    say(out, "CHECK(status);\n");
}

/* ---- Memory ---- */

/* One that holds only images is not: each of those gets a file of its own. */
static bool is_block_needed(const struct launch_value *value, uint64_t number)
{
    for (size_t i = 0; i < value->arg_count; i++)
        if (value->args[i].block == number && class_of(value, i) != ARG_IMAGE)
            return true;
    return false;
}

static void put_relocations(struct extraction *out, const char *name, size_t number,
                            uint64_t size_bytes)
{
    for (size_t i = 1; size_bytes >= sizeof(void *) && i <= out->value->blocks.count; i++) {
        const struct value_block *svm = &out->value->blocks.items[i - 1];
        if (svm->address && is_block_needed(out->value, i))
            say(out, "relocate(%s%zu, %" PRIu64 ", 0x%" PRIx64 ", svm%zu, %" PRIu64 ");", name,
                number, size_bytes, svm->address, i, svm->size_bytes);
    }
}

static void put_block(struct extraction *out, size_t number)
{
    const struct value_block *block = &out->value->blocks.items[number - 1];
    OWNED char *name = text_format("memory-%zu.bin", number);
    write_file(out, name, (struct bytes){block->bytes, block->size_bytes});
    say(out, "size_t size%zu = %" PRIu64 ";", number, block->size_bytes);
    say(out, "char *bytes%zu = load(\"%s\", size%zu);", number, name, number);
    put_relocations(out, "bytes", number, block->size_bytes);
    if (block->address) {
        say(out,
            "CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm%zu, bytes%zu, size%zu, 0, NULL, NULL));",
            number, number, number);
        return;
    }
    say(out,
        "cl_mem buffer%zu = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size%zu, bytes%zu, "
        "&status);",
        number, number, number);
    say(out, "CHECK(status);");
}

static void put_blocks(struct extraction *out)
{
    const struct launch_value *value = out->value;
    for (size_t i = 1; i <= value->blocks.count; i++)
        if (value->blocks.items[i - 1].address && is_block_needed(value, i)) {
            say(out, "char *svm%zu = clSVMAlloc(context, CL_MEM_READ_WRITE, %" PRIu64 ", 0);", i,
                value->blocks.items[i - 1].size_bytes);
            say(out, "CHECK(svm%zu ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);", i);
        }
    for (size_t i = 1; i <= value->blocks.count; i++)
        if (is_block_needed(value, i))
            put_block(out, i);
    text_puts(&out->code, "\n");
}

/* ---- Arguments ---- */

static void put_image(struct extraction *out, size_t index)
{
    const struct value_arg *arg = &out->value->args[index];
    struct value_image image = value_image_of(out->value, index);
    const cl_image_desc *shape = &image.description;
    OWNED char *name = text_format("image-%zu.bin", index);
    OWNED char *packed = alloc_zeroed(image.packed_bytes);
    value_pack_image(arg, value_block_of(out->value, arg)->bytes, packed);
    write_file(out, name, (struct bytes){packed, image.packed_bytes});
    say(out, "char *pixels%zu = load(\"%s\", %zu);", index, name, image.packed_bytes);
    say(out, "size_t origin%zu[3] = {0}, region%zu[] = {%zu, %zu, %zu};", index, index,
        image.region[0], image.region[1], image.region[2]);
    say(out, "cl_image_format format%zu = {0x%X, 0x%X};", index, image.format.image_channel_order,
        image.format.image_channel_data_type);
    say(out,
        "cl_image_desc shape%zu = {.image_type = 0x%X, .image_width = %zu, .image_height = %zu,\n"
        "        .image_depth = %zu, .image_array_size = %zu};",
        index, shape->image_type, shape->image_width, shape->image_height, shape->image_depth,
        shape->image_array_size);
    if (shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        say(out, "shape%zu.buffer = clCreateBuffer(context, 0, %zu, NULL, &status);", index,
            image.packed_bytes);
    say(out, "cl_mem arg%zu = clCreateImage(context, %s, &format%zu, &shape%zu, NULL, &status);",
        index, arg->is_read_only ? "CL_MEM_READ_ONLY" : "CL_MEM_READ_WRITE", index, index);
    say(out, "CHECK(status);");
    say(out,
        "CHECK(clEnqueueWriteImage(queue, arg%zu, CL_TRUE, origin%zu, region%zu, 0, 0, pixels%zu, "
        "0, NULL, NULL));",
        index, index, index, index);
}

static void put_buffer(struct extraction *out, size_t index)
{
    const struct value_arg *arg = &out->value->args[index];
    const struct value_block *block = value_block_of(out->value, arg);
    if (!block) {
        say(out, "cl_mem arg%zu = NULL;", index);
    } else if (block->address) {
        say(out,
            "cl_mem arg%zu = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, %" PRIu64 ", svm%" PRIu64
            " + %" PRIu64 ", &status);",
            index, arg->size_bytes, arg->block, arg->offset);
    } else if (arg->size_bytes == block->size_bytes && value_access_of(arg) == CL_MEM_READ_WRITE) {
        say(out, "cl_mem arg%zu = buffer%" PRIu64 ";", index, arg->block);
    } else {
        say(out,
            "cl_mem arg%zu = clCreateSubBuffer(buffer%" PRIu64
            ", %s, CL_BUFFER_CREATE_TYPE_REGION,\n"
            "        &(cl_buffer_region){%" PRIu64 ", %" PRIu64 "}, &status);",
            index, arg->block,
            arg->is_read_only    ? "CL_MEM_READ_ONLY"
            : arg->is_write_only ? "CL_MEM_WRITE_ONLY"
                                 : "0",
            arg->offset, arg->size_bytes);
        say(out, "CHECK(status);");
    }
}

static void put_sampler(struct extraction *out, size_t index)
{
    struct value_sampler modes = value_sampler_of(out->value->args[index].sampler);
    say(out, "cl_sampler arg%zu = clCreateSampler(context, %u, 0x%X, 0x%X, &status);", index,
        modes.is_normalized, modes.addressing, modes.filter);
    say(out, "CHECK(status);");
}

static void put_value(struct extraction *out, size_t index)
{
    enum { BYTES_IN_LINE = 12 };
    const struct value_arg *arg = &out->value->args[index];
    OWNED struct text list = {0};
    for (size_t i = 0; i < arg->size_bytes; i++)
        text_printf(&list, "%s0x%02x",
                    !i                  ? ""
                    : i % BYTES_IN_LINE ? ", "
                                        : ",\n        ",
                    (unsigned char)arg->bytes[i]);
    say(out, "unsigned char arg%zu[] = {%s};", index, text_string(&list));
    put_relocations(out, "arg", index, arg->size_bytes);
}

static void put_argument(struct extraction *out, size_t index)
{
    static void (*const makers[])(struct extraction *, size_t) = {
        [ARG_VALUE] = put_value, [ARG_GLOBAL] = put_buffer,   [ARG_CONSTANT] = put_buffer,
        [ARG_IMAGE] = put_image, [ARG_SAMPLER] = put_sampler,
    };
    const struct value_arg *arg = &out->value->args[index];
    const struct arg_info *declared = &out->value->kernel->args[index];
    OWNED char *name = quote(declared->name);
    say(out, "// %s", name);
    size_t first = value_first_alias(out->value, index);
    if (arg->is_svm) {
        say(out, "CHECK(clSetKernelArgSVMPointer(kernel, %zu, svm%" PRIu64 " + %" PRIu64 "));",
            index, arg->block, arg->offset + arg->entry_bytes);
    } else if (declared->arg_class == ARG_LOCAL) {
        say(out, "CHECK(clSetKernelArg(kernel, %zu, %" PRIu64 ", NULL));", index, arg->size_bytes);
    } else {
        if (first == index)
            makers[declared->arg_class](out, index);
        say(out, "CHECK(clSetKernelArg(kernel, %zu, sizeof arg%zu, &arg%zu));", index, first,
            first);
    }
}

static void put_arguments(struct extraction *out)
{
    const struct launch_value *value = out->value;
    for (size_t i = 0; i < value->kernel->arg_count; i++)
        put_argument(out, i);
    OWNED struct text list = {0};
    for (size_t i = value->kernel->arg_count; i < value->arg_count; i++)
        text_printf(&list, "%ssvm%" PRIu64, list.length ? ", " : "", value->args[i].block);
    if (!list.length)
        return;
    say(out, "void *indirect[] = {%s};", list.bytes);
    say(out, "CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof indirect, "
             "indirect));");
}

/* ---- The launch ---- */

static void put_sizes(struct extraction *out, const char *name, const uint64_t sizes[3])
{
    say(out, "const size_t %s[] = {%" PRIu64 "u, %" PRIu64 "u, %" PRIu64 "u};", name, sizes[0],
        sizes[1], sizes[2]);
}

static void put_launch(struct extraction *out)
{
    const struct launch_value *value = out->value;
    text_puts(&out->code, "\n");
    put_sizes(out, "offset", value->global_offset);
    put_sizes(out, "global", value->global_size);
    if (value->local_size[0])
        put_sizes(out, "local", value->local_size);
    say(out, "CHECK(clEnqueueNDRangeKernel(queue, kernel, %u, offset, global, %s, 0, NULL, NULL));",
        value->work_dim, value->local_size[0] ? "local" : "NULL");
    say(out, "CHECK(clFinish(queue));\n");
}

static void put_results(struct extraction *out)
{
    const struct launch_value *value = out->value;
    for (size_t i = 1; i <= value->blocks.count; i++) {
        if (!is_block_needed(value, i) || !value_may_write_block(value, i))
            continue;
        if (value->blocks.items[i - 1].address)
            say(out,
                "CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes%zu, svm%zu, size%zu, 0, NULL, "
                "NULL));",
                i, i, i);
        else
            say(out,
                "CHECK(clEnqueueReadBuffer(queue, buffer%zu, CL_TRUE, 0, size%zu, bytes%zu, 0, "
                "NULL, NULL));",
                i, i, i);
        say(out, "save(\"memory-%zu.out\", bytes%zu, size%zu);", i, i, i);
    }
    for (size_t i = 0; i < value->kernel->arg_count; i++) {
        if (class_of(value, i) != ARG_IMAGE || !value_may_write(value, i))
            continue;
        size_t first = value_first_alias(value, i);
        say(out,
            "CHECK(clEnqueueReadImage(queue, arg%zu, CL_TRUE, origin%zu, region%zu, 0, 0, "
            "pixels%zu, 0, NULL, NULL));",
            first, first, first, first);
        say(out, "save(\"image-%zu.out\", pixels%zu, %zu);", first, first,
            value_image_of(value, first).packed_bytes);
    }
}

static void put_start(struct extraction *out)
{
    OWNED char *kernel = quote(out->value->kernel->name);
    OWNED char *device = quote(out->value->device);
    OWNED char *source = name_of_unit(out, 0);
    text_printf(&out->code,
                "// One launch of kernel %s, as it was made on %s.\n//\n"
                "//     cc replay.c -o replay -lOpenCL\n"
                "//     ./replay [PLATFORM [DEVICE]]\n//\n"
                "// It writes the memory that the kernel may have changed to *.out.\n"
                "#define FIRST_SOURCE \"%s\"\n%s",
                kernel, device, source, extract_common_helpers);
    bool has_svm = false;
    ARRAY_FOR_EACH(block, &out->value->blocks)
        has_svm |= block->address != 0;
    text_printf(&out->code, "%sint main(int argc, char **argv)\n{\n",
                has_svm ? extract_svm_helpers : "");
    say(out, "open_device(argc, argv);\n");
}

/* Files that the user has edited are not to be written over. */
static bool claim_folder(const char *folder, struct text *problem)
{
    DIR *listing = !mkdir(folder, 0700) || errno == EEXIST ? opendir(folder) : NULL;
    if (!listing) {
        text_printf(problem, "cannot make '%s': %m", folder);
        return false;
    }
    for (const struct dirent *entry; !problem->length && (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            text_printf(problem, "'%s' is not empty", folder);
    closedir(listing);
    return !problem->length;
}

bool extract_launch(const struct launch_value *value, const char *folder, struct text *problem)
{
    struct extraction out = {.value = value, .folder = folder, .problem = problem};
    if (claim_folder(folder, problem) &&
        unpack_recipe(bytes_of_text(&value->program->recipe), folder, &out.unpacked, problem)) {
        put_start(&out);
        put_program(&out);
        put_blocks(&out);
        put_arguments(&out);
        put_launch(&out);
        put_results(&out);
        text_puts(&out.code, "    return 0;\n}\n");
        write_file(&out, "replay.c", bytes_of_text(&out.code));
    }
    unpacked_free(&out.unpacked);
    text_free(&out.code);
    return !problem->length;
}
