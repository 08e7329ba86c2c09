/* Records of buffers and images. */
#ifndef BELAY_GUARD_OBJECTS_MEM_H
#define BELAY_GUARD_OBJECTS_MEM_H

#include "base/box.h"
#include "guard/intervals.h"
#include "guard/objects/record.h"
#include "launch/readback.h"

enum access_use { ACCESS_READ, ACCESS_WRITE, ACCESS_USE_COUNT };

struct guarded_image {
    cl_mem_object_type type;
    size_t pixel_bytes; /* 0 for a buffer, and for a format that the guard does not know */
    size_t size[3];     /* as a region that takes in the whole image */
    bool is_depth;
};

struct guarded_mem {
    struct record object;
    cl_mem_flags flags;
    size_t size_bytes; /* an image counts as tightly packed */
    struct guarded_image image;
    struct guarded_mem *root; /* itself, or the buffer that it is a part of */
    size_t offset;            /* in the root */
    struct link uses;   /* by unretired commands, of it or of an object that is made from it */
    uint64_t use_count; /* of those there have ever been */
    struct intervals mappings; /* by the pointers that the program was given */

    /* These belong to roots. */
    struct pin *host_pin; /* on the memory behind CL_MEM_USE_HOST_PTR */
    size_t host_bytes;    /* its extent */
    bool is_host_read_only;
    bool is_unwatched;            /* custody/ has lost track of its maps */
    struct typed_contents *types; /* one block, of types/rules.c; or NULL */
    struct intervals accesses[ACCESS_USE_COUNT], mapped[ACCESS_USE_COUNT]; /* by offset */
    struct stretches unset; /* this and the next three are of mirror/unset.c */
    struct writers writers;
    unsigned unconfirmed_launches;
    struct readback *waiting_read; /* to be judged once there are none of those; or NULL */
};

void mem_describe(struct guarded_mem *mem, cl_mem_flags flags, size_t size_bytes);
void mem_describe_part(struct guarded_mem *mem, struct guarded_mem *whole, cl_mem_flags flags,
                       const void *region);
/* A buffer whose unset bytes come to lie in more stretches counts as all written. */
enum { MEM_MOST_UNSET_STRETCHES = 4096 };
/* Those bytes of `mem`, and any between its rows, may now have a value. */
void mem_note_write(struct guarded_mem *mem, struct box box);

void mem_free_record(struct guarded_mem *mem);

/* For objects of another API, which only the driver can describe. */
void mem_describe_shared(struct call *call, struct guarded_mem *mem, cl_mem_flags flags);

/* ---- image.c ---- */

/* Each box is empty if the guard does not know the image's format. */

size_t image_host_bytes(const cl_image_format *format, const cl_image_desc *description);
void image_describe(struct guarded_mem *image, cl_mem_flags flags, const cl_image_format *format,
                    const cl_image_desc *description);

/* A region of the image itself, in host memory with the given pitches, and packed in a buffer. */
struct box image_box(const struct guarded_mem *image, const size_t origin[3],
                     const size_t region[3]);
struct box image_host_box(const struct guarded_mem *image, const size_t region[3], size_t row_pitch,
                          size_t slice_pitch);
struct box image_packed_box(const struct guarded_mem *image, const size_t region[3], size_t offset);

size_t image_colour_bytes(const struct guarded_mem *image);

#endif
