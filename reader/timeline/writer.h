/* Writes Trace Event JSON an event at a time. Times are microseconds. */
#ifndef WT_READER_TIMELINE_WRITER_H
#define WT_READER_TIMELINE_WRITER_H

#include "reader/input/trace.h"
#include "reader/output/json.h"

#define WT_LANES 64

/* Name, the process that it is shown in, and its label. A path has a process for each of its own.
 */
#define WT_TRACK_KINDS(X)                  \
    X(MAIN, 1, "loop")                     \
    X(ZONES, 1, "zones")                   \
    X(EVENTS, 1, "events")                 \
    X(MARKS, 1, "marks")                   \
    X(HANDOVERS, 1, "submit and adoption") \
    X(WORKER, 2, "worker")                 \
    X(JOBS, 2, "jobs")                     \
    X(OFF_CPU, 3, "thread")                \
    X(REQUESTS, 4, "requests")             \
    X(PATH, 0, "thread")

#define WT_TRACK_ENUM_(NAME, ...) WT_TRACK_##NAME,
enum wt_track_kind {
    WT_TRACK_KINDS(WT_TRACK_ENUM_) WT_N_TRACK_KINDS
};

struct wt_track {
    enum wt_track_kind kind;
    uint32_t tid;               /* the target's thread, or 0 */
    uint32_t lane;              /* for slices that would otherwise overlap */
    const struct wt_task *task; /* on a critical path */
};

struct wt_slice {
    struct wt_track track;
    double start_us, us;
};

struct wt_writer {
    FILE *out;
    struct wt_trace *trace;
    struct wt_map tracks;    /* their numbers */
    struct wt_map processes; /* the same, by pid */
    struct wt_map lanes;     /* when each lane of a track is free again */
    uint64_t events, flows;
    bool has_requests;
};

void wt_writer_begin(struct wt_writer *writer, FILE *out, struct wt_trace *trace);
void wt_writer_end(struct wt_writer *writer);

/* A slice on the first lane of a track where it overlaps no other. */
struct wt_slice wt_place(struct wt_writer *writer, enum wt_track_kind kind, uint32_t tid,
                         double start_us, double us);

/* The same on the track of a thread of any process. */
struct wt_slice wt_place_on_path(struct wt_writer *writer, const struct wt_task *task,
                                 double start_us, double us);

/* These leave out what is outside the time that was asked for. They free `args`, which may be NULL.
 */
void wt_write_slice(struct wt_writer *writer, struct wt_slice slice, const char *name,
                    json_object *args);
void wt_write_mark(struct wt_writer *writer, double time_us, const char *name, json_object *args);
void wt_write_counter(struct wt_writer *writer, double time_us, const char *name, double value);

/* An arrow through slices that have been written. */
void wt_write_flow(struct wt_writer *writer, const char *name, const struct wt_slice *slices,
                   size_t count);

/* An arrow from the end of one slice to another. */
void wt_write_arrow(struct wt_writer *writer, const char *name, struct wt_slice from,
                    struct wt_slice to);

/* Puts a span's causes into the arguments of its slice, if the kernel was watched. */
void wt_put_span_causes(json_object *args, const struct wt_ctx_span *span, double pace_ms);

#endif
