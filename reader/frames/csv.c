#include "reader/frames/csv.h"

#include <inttypes.h>

#include "analysis/frames/jobs.h"

#define FRAME_COLUMNS "frame,frame_duration_us,frame_retained,frame_overwritten"
#define EVENT_COLUMNS                                                                 \
    ",type,event,detail,draw,time_us,route,pipeline_hash,shader_hash,ticket,a,b,c,d," \
    "a_means,b_means,c_means,d_means,render_thread_us,queue_wait_us,compile_us"

static void write_frame_cells(FILE *out, const struct wt_frame_row *row)
{
    fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, row->number, row->duration_us,
            row->retained, row->overwritten);
}

static void write_event_cells(FILE *out, const struct wt_event *event)
{
    const char *name = wt_event_name(event->type), *detail = wt_event_detail(event);
    fprintf(out,
            ",%" PRIu64 ",%s,%s,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%016" PRIx64 ",%016" PRIx64
            ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
            event->type, name ? name : "", detail ? detail : "", event->draw, event->time_us,
            event->route, event->pipeline_hash, event->shader_hash, event->ticket, event->a,
            event->b, event->c, event->d);
    for (int i = 0; i < 4; i++)
        fprintf(out, ",%s", wt_argument_name(event->type, i));
    fprintf(out, ",%" PRIu64, wt_event_us(event));
    struct wt_ctx_compile job;
    if (wt_job_of_event(&job, event))
        fprintf(out, ",%" PRIu64 ",%" PRIu64, wt_elapsed_us(job.submitted_us, job.start_us),
                wt_job_us(&job));
    else
        fputs(",,", out);
}

static void write_no_event(FILE *out)
{
    for (const char *c = EVENT_COLUMNS; *c; c++)
        if (*c == ',')
            fputc(',', out);
}

uint64_t wt_write_events_csv(FILE *out, struct wt_trace *trace)
{
    uint64_t events = 0;
    fputs(FRAME_COLUMNS EVENT_COLUMNS "\n", out);
    for (const struct wt_frame *frame; !ferror(out) && (frame = wt_trace_frame(trace));) {
        for (size_t i = 0; i < wt_count(frame->events) || !i; i++) {
            write_frame_cells(out, &frame->row);
            if (wt_count(frame->events))
                write_event_cells(out, &WT_AT(frame->events, struct wt_event, i));
            else
                write_no_event(out);
            fputc('\n', out);
        }
        events += wt_count(frame->events);
    }
    return events;
}
