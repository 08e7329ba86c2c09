#include "base/kinds.h"

#include <string.h>

static const struct kind_words table[KIND_COUNT] = {
    [KIND_OUT_OF_BOUNDS] =
        {"out-of-bounds", "A kernel accesses memory outside its object",
         "A kernel reads or writes outside the buffer, array or image that its pointer came from."},
    [KIND_NULL_ACCESS] = {"null-access", "A kernel accesses a null pointer",
                          "A kernel reads or writes through a null pointer, such as a buffer "
                          "argument that was set to NULL."},
    [KIND_MISALIGNED_ACCESS] = {"misaligned-access", "A kernel makes a misaligned access",
                                "A kernel reads or writes at an offset that is not a multiple of "
                                "the alignment of its type."},
    [KIND_READ_ONLY_WRITE] =
        {"read-only-write", "A kernel writes to read-only memory",
         "A kernel writes to constant memory, or to a buffer that was made with CL_MEM_READ_ONLY."},
    [KIND_BARRIER_DIVERGENCE] =
        {"barrier-divergence", "Work-items do not meet at a barrier",
         "Some work-items of a group wait at a barrier that the others do not reach."},
    [KIND_STACK_OVERFLOW] =
        {"stack-overflow", "A kernel needs too much private memory",
         "The private variables of a kernel's work-items are more than the device can hold."},
    [KIND_KERNEL_TIMEOUT] =
        {"kernel-timeout", "A kernel runs for too long",
         "A launch outlasts its time limit, or one of its work-items keeps faulting."},
    [KIND_DATA_RACE] =
        {"data-race", "Work-items race for memory",
         "Two work-items access the same memory, at least one writes, and nothing orders them."},
    [KIND_UNINITIALIZED_READ] = {"uninitialized-read", "An uninitialised value is used",
                                 "What a kernel does, or what the host reads back, depends on "
                                 "memory that nothing has written."},
    [KIND_IMAGE_MISUSE] = {"image-misuse", "A kernel uses an image in an undefined way",
                           "A kernel's read or write function does not suit the image's format or "
                           "the sampler, or one image is both read and written."},
    [KIND_WRITE_ONLY_READ] = {"write-only-read", "A kernel reads write-only memory",
                              "A kernel reads a buffer that was made with CL_MEM_WRITE_ONLY."},
    [KIND_UNWAITED_COPY] = {"unwaited-copy", "An asynchronous copy is not waited for",
                            "A kernel uses the target of an asynchronous copy, or ends, before it "
                            "has waited for the copy."},
    [KIND_MEMBER_OVERRUN] = {"member-overrun", "An index leaves its array",
                             "An index leaves an array inside a struct, or its row of an array, "
                             "and lands in a neighbour."},
    [KIND_NAN_ORIGIN] = {"nan-origin", "A kernel makes a NaN or an infinity",
                         "An operation on finite numbers makes a NaN or an infinity, which the "
                         "kernel then stores."},
    [KIND_UNDEFINED_ARITHMETIC] =
        {"undefined-arithmetic", "A result is up to the device",
         "A signed integer overflows or is divided by zero, or an operand is outside the range for "
         "which OpenCL defines the result."},
    [KIND_HOST_OUT_OF_BOUNDS] =
        {"host-out-of-bounds", "Host memory given to a call is too small",
         "An OpenCL call would read or write past the end of the host memory that it was given."},
    [KIND_HOST_USE_AFTER_FREE] = {"host-use-after-free", "OpenCL uses host memory that was freed",
                                  "Host memory is freed or goes out of scope while a call, a "
                                  "command or a buffer still needs it."},
    [KIND_HOST_MISALIGNED] = {"host-misaligned", "Host memory given to a call is misaligned",
                              "A pointer given to an OpenCL call is not aligned for the type that "
                              "the call reads or writes."},
    [KIND_HOST_INACCESSIBLE] = {"host-inaccessible", "Host memory given to a call is inaccessible",
                                "A pointer given to an OpenCL call is null or unmapped, or its "
                                "memory does not allow the access."},
    [KIND_INVALID_HANDLE] = {"invalid-handle", "A call is given an invalid handle",
                             "A handle given to an OpenCL call has been released, is of another "
                             "type, or was never an object."},
    [KIND_MAPPED_USE] =
        {"mapped-use", "Mapped memory is misused",
         "A command uses a memory object in a way that its current mappings do not allow."},
    [KIND_API_ERROR] = {"api-error", "An OpenCL call fails",
                        "An OpenCL call returns an error code."},
    [KIND_UNFLUSHED_POLL] = {"unflushed-poll", "An event is polled without a flush",
                             "The program polls the event of a command that was never flushed, "
                             "which a driver need not start."},
    [KIND_DEADLOCK] = {"deadlock", "A wait can never end",
                       "A blocking call waits for a user event that nothing is left to set."},
    [KIND_QUEUE_RACE] = {"queue-race", "Commands race for a memory object",
                         "Two commands use the same memory, at least one writes, and no event or "
                         "wait orders them."},
    [KIND_HOST_RACE] = {"host-race", "The host races with a command",
                        "The program changes host memory while a command that uses it is pending."},
    [KIND_LEAK] = {"leak", "An OpenCL object is never released",
                   "An OpenCL object still has references when the program ends."},
    [KIND_UNMAPPED_ACCESS] = {"unmapped-access", "The host uses memory that the device owns",
                              "The program reads or writes the memory of a buffer or of "
                              "coarse-grained SVM without a mapping that allows it."},
    [KIND_TYPE_MISMATCH] = {"type-mismatch", "Host and kernel disagree about a type",
                            "The host gives an argument or a buffer's data as one type, and the "
                            "kernel takes it as another."},
    [KIND_ARGUMENT_RACE] = {"argument-race", "Threads race for a kernel's argument",
                            "Another thread replaces an argument between this thread's setting it "
                            "and launching the kernel."},
    [KIND_PORTABILITY] = {"portability", "A program would fail on common GPUs",
                          "The program works on this device, but relies on a limit or a behaviour "
                          "that common GPUs lack."},
    [KIND_DRIVER_CRASH] = {"driver-crash", "The driver crashes",
                           "The process dies of a signal inside a vendor's OpenCL driver."},
    [KIND_DRIVER_HANG] = {"driver-hang", "The driver hangs",
                          "A call to a vendor's OpenCL driver does not return."},
    [KIND_LONG_KERNEL] =
        {"long-kernel", "A kernel holds the device for long",
         "A launch holds a vendor's device for long enough to freeze a display or to be reset."},
    [KIND_UNCHECKED] = {"unchecked", "Something ran without a check",
                        "Belay could not check a part of the program and let it run untouched. "
                        "This accuses nobody."},
    [KIND_RESULT_MISMATCH] = {"result-mismatch", "Two devices give different results",
                              "Under --compare, a launch leaves other values on a vendor's device "
                              "than on Belay's, by more than rounding can explain."},
};

const char *kind_name(enum kind kind)
{
    return table[kind].name;
}

const struct kind_words *kind_words(enum kind kind)
{
    return &table[kind];
}

bool kind_from_name(const char *name, enum kind *kind)
{
    for (enum kind i = 0; i < KIND_COUNT; i++)
        if (!strcmp(table[i].name, name)) {
            *kind = i;
            return true;
        }
    return false;
}
