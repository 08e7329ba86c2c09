#include "cpu/deferred.h"

#include <string.h>

#include "base/alloc.h"
#include "base/ulimit.h"
#include "report/finding.h"

/* One block, in which the indirect memory and the arguments' values follow the arguments. */
struct deferred {
    struct code_wait wait;
    struct launch_request request;
    struct launch_arg args[];
};

static size_t value_bytes_of(const struct kernel_info *kernel, unsigned index)
{
    return kernel->args[index].arg_class == ARG_VALUE ? kernel->args[index].size_bytes : 0;
}

static struct deferred *copy_request(const struct launch_request *request)
{
    const struct kernel_info *kernel = request->kernel;
    size_t size_bytes =
        sizeof(struct deferred) + request->indirect_count * sizeof *request->indirect;
    for (unsigned i = 0; i < kernel->arg_count; i++)
        size_bytes += sizeof *request->args + value_bytes_of(kernel, i);
    struct deferred *deferred = alloc_zeroed(size_bytes);
    if (!deferred)
        return NULL;
    struct launch_memory *indirect = (struct launch_memory *)(deferred->args + kernel->arg_count);
    for (size_t i = 0; i < request->indirect_count; i++)
        indirect[i] = request->indirect[i];
    char *values = (char *)(indirect + request->indirect_count);
    for (unsigned i = 0; i < kernel->arg_count; i++) {
        deferred->args[i] = request->args[i];
        if (value_bytes_of(kernel, i))
            deferred->args[i].value =
                memcpy(values, request->args[i].value, value_bytes_of(kernel, i));
        values += value_bytes_of(kernel, i);
    }
    deferred->request = *request;
    deferred->request.args = deferred->args;
    deferred->request.indirect = indirect;
    return deferred;
}

struct deferred *deferred_create(const struct launch_request *request, const struct choice *choice,
                                 struct gate **gate)
{
    struct deferred *deferred = copy_request(request);
    if (!deferred)
        return NULL;
    deferred->wait.choice = *choice;
    *gate = &deferred->wait.gate;
    pool_lock();
    executable_wait(&deferred->wait);
    pool_unlock();
    return deferred;
}

void deferred_destroy(struct deferred *deferred)
{
    if (!deferred)
        return;
    pool_lock();
    list_remove(&deferred->wait.link);
    pool_unlock();
    text_free(&deferred->wait.log);
    free(deferred);
}

struct launch *deferred_start(struct deferred *deferred)
{
    struct choice *choice = &deferred->wait.choice;
    executable_choose_again(&deferred->wait);
    return choice->code ? launch_create(&deferred->request, choice->code) : NULL;
}

void deferred_report_failure(const struct deferred *deferred, struct text *why)
{
    OWNED struct text title = {0}, cause = {0};
    struct text log = deferred->wait.log;
    text_printf(&title, "kernel '%s' cannot be launched", deferred->request.kernel->name);
    if (log.length)
        text_append(&cause, log.bytes, log.length - (log.bytes[log.length - 1] == '\n'));
    else
        text_printf(&cause, "the process is out of memory%s", ulimit_clause().text);
    finding_report(&(struct finding){.kind = KIND_API_ERROR,
                                     .severity = SEVERITY_ERROR,
                                     .title = text_string(&title),
                                     .detail = text_string(&cause),
                                     .site = deferred->request.enqueued,
                                     .site_label = "enqueued"});
    text_printf(why, "%s: %s", text_string(&title), text_string(&cause));
}
