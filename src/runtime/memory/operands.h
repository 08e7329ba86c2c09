/* The queue and the memory objects that an enqueue call names. */
#ifndef BELAY_RUNTIME_MEMORY_OPERANDS_H
#define BELAY_RUNTIME_MEMORY_OPERANDS_H

#include "runtime/memory/mem.h"
#include "runtime/queue/queue.h"

struct operands {
    struct queue *queue;
    struct mem *mem;    /* the only one, or the destination of a copy */
    struct mem *source; /* of a copy; its buffer, if the other is an image */
};

static inline void operands_drop(struct operands *operands)
{
    object_drop(operands->source);
    object_drop(operands->mem);
    object_drop(operands->queue);
}

/* Declares operands that are dropped when the block ends. */
#define SCOPED_OPERANDS(name) __attribute__((cleanup(operands_drop))) struct operands name = {0}

static inline cl_int operands_acquire(struct operands *operands, cl_command_queue queue, cl_mem mem,
                                      enum mem_class wanted)
{
    operands->queue = queue_acquire(queue);
    if (!operands->queue)
        return CL_INVALID_COMMAND_QUEUE;
    return mem_acquire_in(operands->queue->context, mem, wanted, &operands->mem);
}

static inline cl_int operands_acquire_source(struct operands *operands, cl_mem source,
                                             enum mem_class wanted)
{
    return mem_acquire_in(operands->queue->context, source, wanted, &operands->source);
}

/* The same as operands_acquire() for a read or a write, whose host side it also checks. */
static inline cl_int operands_acquire_for_host(struct operands *operands, cl_command_queue queue,
                                               cl_mem mem, enum mem_class wanted, bool is_read,
                                               const void *host)
{
    cl_int err = operands_acquire(operands, queue, mem, wanted);
    if (err)
        return err;
    return host ? mem_check_host_access(operands->mem, is_read, !is_read)
                : refuse(CL_INVALID_VALUE, "the host pointer is NULL");
}

#endif
