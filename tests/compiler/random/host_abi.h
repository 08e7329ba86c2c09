/* What host.c and host_builtins.cl agree on. It is read both as C and as OpenCL C. */
#ifndef BELAY_TESTS_HOST_ABI_H
#define BELAY_TESTS_HOST_ABI_H

enum { MAX_GROUP_ITEMS = 256 };

struct host_item {
    unsigned long offset[3], global_size[3], enqueued_size[3];
    unsigned long group[3], local_size[3], local_id[3];
};

struct host_image {
    unsigned char *texels;
    int extent[3];
    unsigned channels, channel_bytes;
};

const struct host_item *host_current_item(void);
/* Returns once the rest of the work-group has called it too. */
void host_barrier(void);

#endif
