/* The renderer's calls, for when tracing is on. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "format/rows.h"
#include "usdt/probe.h"
#include "usdt/sink.h"

/* The zones lie after the events. */
#define RING_BYTES                                           \
    (WTRACE_RING_EVENTS * sizeof(struct wtrace_event_data) + \
     WTRACE_MAX_ZONES * sizeof(struct wtrace_zone))

WT_SEMAPHORE(frame_zones);
WT_SEMAPHORE(frame_end);
WT_SEMAPHORE(event);
WT_SEMAPHORE(compile_begin);
WT_SEMAPHORE(compile_end);

/* Mapped when tracing first comes on, and populated then, so that no event pays for a fault. */
static int have_ring(struct wtrace_renderer *renderer)
{
    if (!renderer->ring) {
        int saved = errno;
        void *ring = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        errno = saved;
        renderer->ring = ring == MAP_FAILED ? NULL : ring;
        renderer->data.ring = (uintptr_t)renderer->ring;
    }
    return renderer->ring != NULL;
}

static void begin_frame(struct wtrace_renderer *renderer, uint64_t number)
{
    struct wtrace_frame_data *data = &renderer->data;
    uint32_t was_on = renderer->on;
    int wanted = renderer->sink || wtrace_frame_end_semaphore || wtrace_event_semaphore;
    renderer->on = wanted && have_ring(renderer);
    if (!renderer->on)
        return;
    data->start_ns = was_on ? data->end_ns : wtrace_clock_ns();
    data->events = renderer->zones = renderer->zones_left_out = 0;
    memset(data->declared_us, 0, sizeof data->declared_us);
    if (!was_on)
        wtrace_loop_state_(renderer->id, WTRACE_LOOP_FRAMES, number, data->start_ns);
}

void wtrace_renderer_init(struct wtrace_renderer *renderer)
{
    static atomic_uint opened;
    *renderer = (struct wtrace_renderer){.id = wtrace_new_id_()};
    renderer->sink =
        wtrace_sink_open_("XEMU_VK_HYBRID_TRACE", &opened, WT_ROWS_HEADER, strlen(WT_ROWS_HEADER));
    begin_frame(renderer, 0);
}

void wtrace_renderer_close(struct wtrace_renderer *renderer)
{
    if (wtrace_loop_state_semaphore)
        wtrace_loop_state_(renderer->id, WTRACE_LOOP_CLOSED, renderer->data.frame,
                           wtrace_clock_ns());
    wtrace_sink_close_(renderer->sink);
    if (renderer->ring)
        munmap(renderer->ring, RING_BYTES);
    renderer->sink = NULL;
    renderer->ring = NULL;
    renderer->on = 0;
}

struct wtrace_event_data *wtrace_event_slot_(struct wtrace_renderer *renderer)
{
    struct wtrace_event_data *event = &renderer->ring[renderer->data.events++ % WTRACE_RING_EVENTS];
    event->draw = renderer->draw;
    struct timespec now; /* wtrace_clock_us() would cost a second call: 8% of an event */
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->time_us = (uint64_t)now.tv_sec * 1000000 + (uint32_t)now.tv_nsec / 1000;
    return event;
}

/* A stamp of 0 was taken while tracing was off. */
static uint64_t elapsed(uint64_t from, uint64_t to)
{
    return from && to > from ? to - from : 0;
}

static void declare(uint64_t *declared_us, const struct wtrace_event_data *event, int aside)
{
    switch (event->type) {
    case WTRACE_REQUIRED_COMPILE:
        declared_us[WTRACE_DECLARED_QUEUE] += aside ? 0 : elapsed(event->a, event->b);
        declared_us[WTRACE_DECLARED_COMPILE] += aside ? 0 : elapsed(event->b, event->c);
        break;
    case WTRACE_FINISH:
        declared_us[WTRACE_DECLARED_GPU] += aside ? 0 : event->b;
        break;
    case WTRACE_PIPELINE_CREATION:
    case WTRACE_WARM_MODULE:
    case WTRACE_LAYOUT_CREATION:
    case WTRACE_RENDER_PASS:
        declared_us[aside ? WTRACE_DECLARED_BACKGROUND : WTRACE_DECLARED_PIPELINE] +=
            elapsed(event->a, event->b);
        break;
    default:
        break;
    }
}

void wtrace_event_done_(struct wtrace_renderer *renderer, const struct wtrace_event_data *event,
                        int aside)
{
    declare(renderer->data.declared_us, event, aside);
    WT_FIRE(event, (uint64_t)event->type, (uint64_t)event->route, event->a, event->b, event->c,
            event->d, renderer->data.frame, event);
}

static struct wtrace_zone *zones_of(const struct wtrace_renderer *renderer)
{
    return (struct wtrace_zone *)(renderer->ring + WTRACE_RING_EVENTS);
}

void wtrace_zone_begin_(struct wtrace_renderer *renderer, const char *name)
{
    if (renderer->zones == WTRACE_MAX_ZONES) {
        renderer->zones_left_out++;
        return;
    }
    struct wtrace_zone *zone = &zones_of(renderer)[renderer->zones++];
    *zone = (struct wtrace_zone){.start_ns = wtrace_clock_ns()};
    memcpy(zone->name, name, strnlen(name, sizeof zone->name));
}

void wtrace_zone_end_(struct wtrace_renderer *renderer)
{
    if (renderer->zones_left_out) {
        renderer->zones_left_out--;
        return;
    }
    for (struct wtrace_zone *zone = zones_of(renderer) + renderer->zones;
         zone-- > zones_of(renderer);)
        if (!zone->end_ns) {
            zone->end_ns = wtrace_clock_ns();
            return;
        }
}

static void end_zones(const struct wtrace_renderer *renderer)
{
    struct wtrace_zone *zones = zones_of(renderer);
    for (uint32_t i = 0; i < renderer->zones; i++)
        zones[i].end_ns = zones[i].end_ns ? zones[i].end_ns : renderer->data.end_ns;
    WT_FIRE(frame_zones, (uint64_t)renderer->zones, renderer->data.frame, renderer->id, zones);
}

static void write_frame(const struct wtrace_renderer *renderer)
{
    const struct wtrace_frame_data *data = &renderer->data;
    char row[WT_ROW_MAX];
    wtrace_sink_write_(renderer->sink, row, (size_t)(wt_put_frame_row(row, data) - row));
    for (uint64_t i = 0; i < wt_frame_retained(data->events); i++) {
        const struct wtrace_event_data *event = &renderer->ring[wt_frame_slot(data->events, i)];
        char *end = wt_put_event_row(row, data->frame, event);
        wtrace_sink_write_(renderer->sink, row, (size_t)(end - row));
    }
    wtrace_sink_flush_(renderer->sink);
}

void wtrace_frame_end_(struct wtrace_renderer *renderer)
{
    struct wtrace_frame_data *data = &renderer->data;
    if (renderer->on) {
        data->end_ns = wtrace_clock_ns();
        uint64_t duration_us = wt_frame_us(data->start_ns, data->end_ns);
        renderer->fired++;
        if (renderer->zones)
            end_zones(renderer);
        WT_FIRE(frame_end, data->frame, duration_us, (uint64_t)renderer->draw, data->events,
                renderer->id, renderer->fired, data);
        if (renderer->sink && duration_us >= WT_SLOW_FRAME_US)
            write_frame(renderer);
    }
    begin_frame(renderer, data->frame + 1);
}

void wtrace_compile_begin_(const struct wtrace_renderer *renderer, struct wtrace_compile *job)
{
    if (!job->start_us)
        job->start_us = wtrace_clock_us();
    WT_FIRE(compile_begin, (uint64_t)job->kind, (uint64_t)job->stage, job->hash,
            elapsed(job->submitted_us, job->start_us), job->ticket, renderer->id);
}

void wtrace_compile_end_(const struct wtrace_renderer *renderer, struct wtrace_compile *job)
{
    if (!job->start_us) /* it began while tracing was off */
        return;
    if (!job->finish_us)
        job->finish_us = wtrace_clock_us();
    WT_FIRE(compile_end, (uint64_t)job->kind, (uint64_t)job->stage, job->hash,
            elapsed(job->start_us, job->finish_us), job->ticket, renderer->id, job->submitted_us,
            job->start_us);
}
