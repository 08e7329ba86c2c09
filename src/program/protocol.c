#include "program/protocol.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/fd.h"

enum { CHUNK_BYTES = 1 << 20 };

static bool should_retry(int socket, short events, uint64_t deadline_ns)
{
    return errno == EINTR || (errno == EAGAIN && fd_await(socket, events, deadline_ns));
}

static bool send_all(int socket, const char *data, size_t size_bytes, uint64_t deadline_ns)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t put = send(socket, data + done, size_bytes - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (put >= 0)
            done += (size_t)put;
        else if (!should_retry(socket, POLLOUT, deadline_ns))
            return false;
    }
    return true;
}

static bool receive_all(int socket, char *data, size_t size_bytes, uint64_t deadline_ns)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t got = recv(socket, data + done, size_bytes - done, MSG_DONTWAIT);
        if (got == 0)
            errno = EPIPE;
        if (got > 0)
            done += (size_t)got;
        else if (!should_retry(socket, POLLIN, deadline_ns))
            return false;
    }
    return true;
}

bool protocol_send(int socket, struct bytes message, uint64_t deadline_ns)
{
    uint64_t size_bytes = message.size;
    return send_all(socket, (const char *)&size_bytes, sizeof size_bytes, deadline_ns) &&
           send_all(socket, message.data, message.size, deadline_ns);
}

bool protocol_receive(int socket, struct text *message, uint64_t deadline_ns)
{
    uint64_t left_bytes = 0;
    if (!receive_all(socket, (char *)&left_bytes, sizeof left_bytes, deadline_ns))
        return false;
    while (left_bytes) {
        size_t chunk_bytes = MIN(left_bytes, CHUNK_BYTES);
        char *room = text_reserve(message, chunk_bytes);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        bool is_received = receive_all(socket, room, chunk_bytes, deadline_ns);
        text_commit(message, is_received ? chunk_bytes : 0);
        if (!is_received)
            return false;
        left_bytes -= chunk_bytes;
    }
    return true;
}

/* One byte, with room for a descriptor. */
struct knock {
    struct msghdr header;
    struct iovec part;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void prepare_knock(struct knock *knock, bool has_descriptor)
{
    *knock =
        (struct knock){.header = {.msg_iov = &knock->part,
                                  .msg_iovlen = 1,
                                  .msg_control = knock->control,
                                  .msg_controllen = has_descriptor ? sizeof knock->control : 0},
                       .part = {&knock->byte, 1}};
}

bool protocol_knock(int socket, int passed, uint64_t deadline_ns)
{
    struct knock knock;
    prepare_knock(&knock, passed >= 0);
    struct cmsghdr *control = CMSG_FIRSTHDR(&knock.header);
    if (control) {
        *control = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof passed), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(control), &passed, sizeof passed);
    }
    while (sendmsg(socket, &knock.header, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
        if (!should_retry(socket, POLLOUT, deadline_ns))
            return false;
    return true;
}

bool protocol_receive_knock(int socket, int *passed)
{
    struct knock knock;
    prepare_knock(&knock, true);
    if (recvmsg(socket, &knock.header, MSG_CMSG_CLOEXEC) <= 0)
        return false;
    const struct cmsghdr *control = CMSG_FIRSTHDR(&knock.header);
    *passed = -1;
    if (control)
        memcpy(passed, CMSG_DATA(control), sizeof *passed);
    return true;
}
