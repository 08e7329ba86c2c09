#include "compiler/native/host.h"

#include "compiler/target/target.h"

enum { HOST_ARGS = 4 };

static LLVMTypeRef host_function_type(const struct ir *ir)
{
    LLVMTypeRef params[HOST_ARGS] = {ir->ptr, ir->i64, ir->i64, ir->i64};
    return LLVMFunctionType(ir->none, params, HOST_ARGS, false);
}

LLVMValueRef host_add_keeper(struct unit *unit, const char *name, LLVMTypeRef *params,
                             unsigned count)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef fn =
        LLVMAddFunction(ir->module, name, LLVMFunctionType(ir->none, params, count, false));
    LLVMSetLinkage(fn, LLVMInternalLinkage);
    ir_add_attribute(ir, fn, "noinline", 0);
    ir_add_text_attribute(fn, target_architecture()->keeps_registers_attribute, "");
    return fn;
}

/* Calls its last argument with the others, and keeps every register. A plain call would clobber all
 * the vector registers, and the code around it would keep its values in memory on the quick path
 * too. */
static LLVMValueRef register_keeper(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    if (unit->register_keeper)
        return unit->register_keeper;
    LLVMTypeRef params[HOST_ARGS + 1] = {ir->ptr, ir->i64, ir->i64, ir->i64, ir->ptr};
    LLVMValueRef fn = host_add_keeper(unit, "belay_ask_host", params, COUNT(params));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(ir->context, fn, ""));
    LLVMValueRef args[HOST_ARGS + 1];
    LLVMGetParams(fn, args);
    target_architecture()->leave_vector_code(unit, builder);
    LLVMBuildCall2(builder, host_function_type(ir), args[HOST_ARGS], args, HOST_ARGS, "");
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    return unit->register_keeper = fn;
}

static bool is_rare(enum host_call call)
{
    return call != HOST_CHOOSE && call != HOST_REGION && call != HOST_WATCH && call != HOST_SYNC;
}

void host_call_with(struct unit *unit, struct ir *ir, enum host_call call,
                    const LLVMValueRef given[4])
{
    size_t offset = offsetof(struct abi_frame, host) + call * sizeof(abi_host_function *);
    LLVMValueRef args[] = {given[0], given[1], given[2], given[3],
                           ir_load(ir, ir->ptr, ir_offset(ir, given[0], ir_i64(ir, offset)))};
    if (is_rare(call))
        ir_call(ir, register_keeper(unit), args, COUNT(args));
    else
        LLVMBuildCall2(ir->builder, host_function_type(ir), args[HOST_ARGS], args, HOST_ARGS, "");
}

LLVMValueRef host_call(struct unit *unit, struct host_request request)
{
    struct ir *ir = &unit->ir;
    for (size_t i = 0; i < COUNT(request.operands) && request.operands[i]; i++)
        ir_store(ir, LLVMBuildSExt(ir->builder, request.operands[i], ir->i64, ""),
                 memory_in_frame(unit, offsetof(struct abi_frame, offsets) + i * sizeof(uint64_t)));
    LLVMValueRef zero = ir_i64(ir, 0);
    LLVMValueRef args[] = {
        memory_in_frame(unit, 0),
        request.site ? ir_resize(ir, request.site, ir->i64) : zero,
        request.handle ? LLVMBuildPtrToInt(ir->builder, request.handle, ir->i64, "") : zero,
        request.lanes ? request.lanes : zero,
    };
    host_call_with(unit, ir, request.call, args);
    return ir_load(ir, ir->i64, MEMORY_IN_FRAME(unit, answer));
}
