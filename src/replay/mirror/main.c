#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/thread.h"
#include "launch/encoding.h"
#include "program/protocol.h"
#include "replay/mirror/mirror.h"

static _Noreturn void send_reply(const struct text *reply)
{
    _exit(!protocol_send(STDIN_FILENO, bytes_of_text(reply), UINT64_MAX));
}

static _Noreturn void send_obstacle(const char *obstacle)
{
    struct text reply = {0};
    record_put_string(&reply, MIRROR_OBSTACLE, obstacle);
    send_reply(&reply);
}

static void run_out_of_memory(void)
{
    _exit(EXIT_FAILURE);
}

/* The guard hangs up when it has waited long enough, and so does an application that dies. */
static void *end_with_the_guard(void *unused)
{
    (void)unused;
    while (poll(&(struct pollfd){STDIN_FILENO, POLLRDHUP, 0}, 1, -1) < 1)
        continue;
    _exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], MIRROR_ARGUMENT) != 0) {
        fputs("belay: error: this program is for Belay " BELAY_VERSION " to run\n", stderr);
        return 2;
    }
    /* The guard reaps this process at once, and the application then has no child of ours. */
    if (fork())
        _exit(EXIT_SUCCESS);
    alloc_on_failure(run_out_of_memory);
    thread_start("belay-mirror", 0, end_with_the_guard, NULL);
    struct text request = {0}, reply = {0}, problem = {0};
    struct mirror_plan plan;
    if (!protocol_receive(STDIN_FILENO, &request, UINT64_MAX) ||
        record_get(bytes_of_text(&request), MIRROR_PLAN).size != sizeof plan)
        _exit(EXIT_FAILURE);
    memcpy(&plan, record_get(bytes_of_text(&request), MIRROR_PLAN).data, sizeof plan);
    struct launch_value *value = value_decode(bytes_of_text(&request), &problem);
    text_free(&request);
    struct bound_launch bound;
    const char *obstacle = value ? bind_launch(value, &plan, &bound) : text_string(&problem);
    if (obstacle || (obstacle = run_launch(&bound, &plan, &reply)))
        send_obstacle(obstacle);
    bind_put_results(value, &plan, &bound, &reply);
    send_reply(&reply);
}
