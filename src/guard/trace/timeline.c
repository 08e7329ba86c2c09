/* --timeline: calls and commands in the Trace Event Format, which Perfetto opens. */
#include "guard/trace/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"
#include "guard/trace/constants.h"
#include "guard/trace/words.h"
#include "report/output.h"

enum {
    BATCH_BYTES = 256 << 10,
    BATCH_NS = 1000000000,
    LONGEST_LOCK_MS = 2000,
    FIRST_QUEUE_TRACK = 1 << 23, /* above every thread's id */
};

static const char ending[] = "\n]\n";

static struct timeline {
    struct text batch; /* each event comes after a comma */
    uint64_t written_ns;
    bool has_named_process, has_failed, is_unlockable;
    /* The latest call, which grows while it is repeated. */
    json_t *call;
    uint64_t call_began_ns, call_ended_ns, call_count;
} timeline;

static json_t *microseconds(uint64_t time_ns)
{
    return json_real((double)time_ns / 1e3);
}

/* Takes the event. */
static void add_event(json_t *event)
{
    json_object_set_new(event, "pid", json_integer(getpid()));
    OWNED char *written = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(16));
    if (written)
        text_printf(&timeline.batch, ",\n%s", written);
    json_decref(event);
}

static void add_span(json_t *event, uint64_t start_ns, uint64_t end_ns)
{
    json_object_set_new(event, "ph", json_string("X"));
    json_object_set_new(event, "ts", microseconds(start_ns));
    json_object_set_new(event, "dur", microseconds(end_ns - start_ns));
    add_event(event);
}

static void add_name(const char *what, json_int_t track, const struct text *name)
{
    add_event(json_pack("{s:s, s:s, s:I, s:{s:s}}", "ph", "M", "name", what, "tid", track, "args",
                        "name", text_string(name)));
}

/* Until it is closed. `belay run` holds an flock() on the file throughout, which on NFS is in the
 * way of this kind of lock too, so the wait has an end. */
static void lock_file(int fd)
{
    const struct flock whole = {.l_type = F_WRLCK};
    for (int waited_ms = 0; !timeline.is_unlockable && fcntl(fd, F_SETLK, &whole); waited_ms++) {
        timeline.is_unlockable =
            waited_ms == LONGEST_LOCK_MS || (errno != EAGAIN && errno != EACCES);
        usleep(1000);
    }
}

/* The file is one whole JSON array after every batch, whichever processes write to it and however
 * they end: a batch takes the place of the closing bracket, and brings a new one. */
static bool splice_batch(int fd)
{
    char found[sizeof ending - 1];
    struct text *batch = &timeline.batch;
    lock_file(fd);
    off_t size = lseek(fd, 0, SEEK_END), at = size ? size - (off_t)sizeof found : 0;
    if (size < 0)
        return false;
    if (size && (pread(fd, found, sizeof found, at) != sizeof found ||
                 memcmp(found, ending, sizeof found) != 0)) {
        errno = EBADMSG;
        return false;
    }
    if (!fd_is_size_allowed((size_t)at + batch->length)) {
        errno = EFBIG;
        return false;
    }
    batch->bytes[0] = size ? ',' : '[';
    return lseek(fd, at, SEEK_SET) == at && file_write_fd(fd, batch->bytes, batch->length);
}

static void write_batch(void)
{
    if (timeline.batch.length && !timeline.has_failed) {
        text_puts(&timeline.batch, ending);
        OWNED char *path = output_path(guard.settings->timeline_path, getpid());
        OWNED_FD int fd = path && !timeline.batch.is_broken
                              ? open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666)
                              : -1;
        timeline.has_failed = fd < 0 || !splice_batch(fd);
        if (timeline.has_failed)
            file_complain("belay: warning: cannot write the timeline to %s: %s\n",
                          path ? path : "its file",
                          errno == EBADMSG ? "the file holds something else" : strerror(errno));
    }
    text_free(&timeline.batch);
}

static void close_call(void)
{
    if (!timeline.call)
        return;
    if (timeline.call_count > 1)
        json_object_set_new(json_object_get(timeline.call, "args"), "repeats",
                            json_integer((json_int_t)timeline.call_count));
    add_span(timeline.call, timeline.call_began_ns, timeline.call_ended_ns);
    timeline.call = NULL;
}

void timeline_flush(void)
{
    close_call();
    write_batch();
}

void timeline_add_call(const struct call *call, const char *arguments, const char *result,
                       uint64_t ended_ns)
{
    if (!timeline.has_named_process) {
        OWNED struct text name = {0};
        text_escape(&name, ESCAPE_QUOTED, program_invocation_short_name,
                    strlen(program_invocation_short_name));
        add_name("process_name", getpid(), &name);
        timeline.has_named_process = true;
    }
    json_t *event =
        json_pack("{s:s, s:s, s:i, s:{s:s, s:s}}", "name", call->api->name, "cat", "call", "tid",
                  gettid(), "args", "arguments", arguments, "result", result);
    if (call->api->verb == VERB_GET && json_equal(event, timeline.call)) {
        json_decref(event);
        timeline.call_count++;
    } else {
        close_call();
        timeline.call = event;
        timeline.call_began_ns = call->began_ns;
        timeline.call_count = 1;
    }
    timeline.call_ended_ns = ended_ns;
    if (timeline.batch.length > BATCH_BYTES || ended_ns - timeline.written_ns > BATCH_NS) {
        timeline_flush();
        timeline.written_ns = ended_ns;
    }
}

static json_int_t choose_track(struct guarded_queue *queue, uint64_t start_ns, uint64_t end_ns)
{
    uint64_t *ends_ns = queue->lane_ends_ns;
    unsigned lane = 0;
    while (lane + 1 < QUEUE_MOST_LANES && ends_ns[lane] > start_ns)
        lane++;
    OWNED struct text name = {0};
    words_put_object(&name, &queue->object);
    json_int_t track =
        FIRST_QUEUE_TRACK + (json_int_t)queue->object.trace_number * QUEUE_MOST_LANES + lane;
    if (lane)
        text_printf(&name, " (%u)", lane + 1);
    if (!ends_ns[lane])
        add_name("thread_name", track, &name);
    ends_ns[lane] = MAX(ends_ns[lane], end_ns);
    return track;
}

static void add_arrow(const struct timed_command *timed, json_int_t track)
{
    static const char format[] = "{s:s, s:s, s:s, s:s, s:I, s:I, s:o}";
    json_int_t id = (json_int_t)getpid() << 30 | (json_int_t)(timed->command->number % (1 << 30));
    add_event(json_pack(format, "name", "enqueue", "cat", "enqueue", "ph", "s", "bp", "e", "id", id,
                        "tid", (json_int_t)timed->thread, "ts", microseconds(timed->called_ns)));
    add_event(json_pack(format, "name", "enqueue", "cat", "enqueue", "ph", "f", "bp", "e", "id", id,
                        "tid", track, "ts", microseconds(timed->start_ns)));
}

/* One that failed, or never finished, has no times. It is marked where it was enqueued. */
void timeline_add_command(const struct timed_command *timed)
{
    const struct guarded_command *command = timed->command;
    OWNED struct text name = {0}, status = {0}, queue = {0};
    timing_put_name(&name, command);
    constant_put(&status, CONSTANTS_OF_STATUS, (uint64_t)timed->status);
    words_put_object(&queue, &command->queue->object);
    json_int_t track = timed->has_times
                           ? choose_track(command->queue, timed->start_ns, timed->end_ns)
                           : timed->thread;
    json_t *event = json_pack(
        "{s:s, s:s, s:I, s:{s:I, s:s, s:s, s:o*}}", "name", text_string(&name), "cat",
        command->kernel ? "kernel" : "command", "tid", track, "args", "number",
        (json_int_t)command->number, "queue", text_string(&queue), "status", text_string(&status),
        "bytes", timed->size_bytes ? json_integer((json_int_t)timed->size_bytes) : NULL);
    if (timed->has_times) {
        add_span(event, timed->start_ns, timed->end_ns);
        add_arrow(timed, track);
    } else {
        json_object_set_new(event, "ph", json_string("i"));
        json_object_set_new(event, "ts", microseconds(timed->called_ns));
        add_event(event);
    }
}

void timeline_forget(void)
{
    text_free(&timeline.batch);
    json_decref(timeline.call);
    timeline = (struct timeline){0};
}
