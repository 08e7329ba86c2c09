/* The jobs that start from a stored program, and make something of one of its kernels. */
#include <string.h>

#include <llvm-c/Analysis.h>

#include "compiler/emit.h"
#include "compiler/front/bitcode.h"
#include "compiler/front/job.h"
#include "compiler/kernel.h"
#include "compiler/portable/portable.h"
#include "compiler/target/machine.h"
#include "program/container.h"

/* An application's stored binary has a right checksum, which says nothing of who wrote it. */
static bool is_sound(LLVMModuleRef module, struct text *log)
{
    char *complaint = NULL;
    bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &complaint);
    if (is_broken)
        text_printf(log, "error: the program's bitcode is invalid: %.1000s\n", complaint);
    LLVMDisposeMessage(complaint);
    return !is_broken;
}

static void place_sources(LLVMModuleRef module, struct bytes sources, const char *folder)
{
    for (struct bytes file; record_next(&sources, CONTAINER_FILE, &file);) {
        const char *name = record_get(file, FILE_NAME).data;
        if (!strchr(name, '/'))
            bitcode_change_file(module, name, FILE_PART_FOLDER, folder);
    }
}

/* Fills in the request, with a module that has only what the kernel needs of its program. */
static bool open_kernel(struct job *job, size_t variant_bytes, struct kernel_request *request)
{
    struct bytes binary = record_get(job->request, REQUEST_BINARY);
    struct bytes variant = record_get(job->request, REQUEST_VARIANT);
    const char *name = record_get(job->request, REQUEST_KERNEL).data;
    struct program *program;
    if (program_from_binary(binary.data, binary.size, &program, &job->log) != BUILD_OK)
        return false;
    struct bytes body = container_body(program);
    struct bytes bitcode = record_get(body, CONTAINER_BITCODE);
    *request = (struct kernel_request){
        .module = bitcode_read_part(job->context, bitcode.data, bitcode.size, name),
        .info = program_find_kernel(program, name),
        .is_unoptimised = record_get_number(body, CONTAINER_IS_UNOPTIMISED),
    };
    if (!request->module)
        return false;
    LLVMValueRef kernel = LLVMGetNamedFunction(request->module, name);
    if (!request->info || !kernel || variant.size != variant_bytes) {
        text_printf(&job->log, "error: the program has no kernel '%s'\n", name);
        return false;
    }
    memcpy(&request->variant, variant.data, sizeof request->variant);
    place_sources(request->module, record_get(job->request, REQUEST_SOURCES),
                  record_get(job->request, REQUEST_SOURCE_FOLDER).data);
    return is_sound(request->module, &job->log);
}

static bool compile(struct job *job, struct unit *unit, const char *last_pass)
{
    struct kernel_request request;
    machine_set_features(record_get_number(job->request, REQUEST_CPU_FEATURES));
    return open_kernel(job, sizeof request.variant, &request) &&
           kernel_open(unit, &request, &job->log) && kernel_run_passes(unit, last_pass);
}

bool job_portable(struct job *job)
{
    struct kernel_request request;
    struct portable_variant variant;
    struct unit unit;
    if (!open_kernel(job, sizeof variant, &request))
        return false;
    memcpy(&variant, record_get(job->request, REQUEST_VARIANT).data, sizeof variant);
    request.is_portable = true;
    return kernel_open(&unit, &request, &job->log) && kernel_run_passes(&unit, NULL) &&
           portable_write(&unit, variant.flags, &job->output);
}

bool job_explain(struct job *job)
{
    struct unit unit;
    if (!compile(job, &unit, "plan_lanes"))
        return false;
    job->output = unit.remarks;
    return true;
}

/* A guess leaves the other cores to what is wanted. */
static unsigned usable_cores(struct bytes request)
{
    struct bytes cores = record_get(request, REQUEST_CORES);
    unsigned count = 0;
    for (size_t i = 0; i < cores.size; i++)
        count += (unsigned)__builtin_popcount((uint8_t)cores.data[i]);
    return record_get_number(request, REQUEST_IS_IDLE) ? 1 : count;
}

bool job_native(struct job *job)
{
    struct unit unit;
    return compile(job, &unit, NULL) &&
           emit_shared_object(&unit, usable_cores(job->request), &job->output);
}
