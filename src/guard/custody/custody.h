/* Whether the host keeps off memory while that is the device's: unmapped-access, and the part of
 * host-race that is about results. The program keeps the driver's own pointers, gets no signal, and
 * has every access made; each is judged afterwards. area.h says how. */
#ifndef BELAY_GUARD_CUSTODY_CUSTODY_H
#define BELAY_GUARD_CUSTODY_CUSTODY_H

#include "guard/order/command.h"

/* The steps of a call, if guard.follows_custody. */
void custody_begin_call(void);
void custody_prepare_descent(struct call *call);
void custody_close_command(struct call *call);
void custody_end_call(const struct call *call);

/* A callback has shown that commands have ended, and the program is about to hear of it. */
void custody_note_callback(void);
/* The present call is about to look at these bytes, or have the driver do so. */
void custody_note_pointer(uintptr_t start, size_t size_bytes);
/* The call's kernel may read its argument `mem`. */
void custody_note_kernel_read(struct call *call, const struct guarded_mem *mem);
/* In the child of a fork(). */
void custody_forget(void);

/* Rules of api.table. */
void custody_note_host_ptr(struct call *call, struct guarded_mem *mem);
void custody_note_svm(struct call *call, cl_svm_mem_flags flags, void *pointer, size_t size_bytes);
void custody_prepare_svm_frees(struct call *call, size_t count, void **pointers);
/* `mem` is NULL for SVM. `offset` is in `mem`, if that is a buffer. */
void custody_note_map(struct call *call, struct guarded_mem *mem, cl_map_flags flags, size_t offset,
                      size_t size_bytes, void *pointer);
void custody_prepare_unmap(struct call *call, struct guarded_mem *mem, const void *pointer);
void custody_note_unmap(struct call *call, const void *pointer);

#endif
