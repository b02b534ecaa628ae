/* The decode loop's calls, for when tracing is on. */
#include <string.h>

#include "format/window.h"
#include "usdt/probe.h"
#include "usdt/sink.h"

WT_SEMAPHORE(request_begin);
WT_SEMAPHORE(request_end);
WT_SEMAPHORE(window_begin);
WT_SEMAPHORE(boundary);
WT_SEMAPHORE(window_end);
WT_SEMAPHORE(window_batch);

static void tell_state(const struct wtrace_loop *loop, enum wtrace_loop_state state)
{
    if (wtrace_loop_state_semaphore)
        wtrace_loop_state_(loop->id, state, (uint64_t)loop->data.req, wtrace_clock_ns());
}

void wtrace_loop_init(struct wtrace_loop *loop)
{
    static const struct wt_window_header header = WT_WINDOW_HEADER_INIT;
    static atomic_uint opened;
    *loop = (struct wtrace_loop){.data.req = -1, .wake = 1, .id = wtrace_new_id_()};
    loop->sink = wtrace_sink_open_("STRATA_WINDOW_TRACE", &opened, &header, sizeof header);
}

void wtrace_loop_close(struct wtrace_loop *loop)
{
    tell_state(loop, WTRACE_LOOP_CLOSED);
    wtrace_sink_close_(loop->sink);
    loop->sink = NULL;
    loop->on = 0;
}

void wtrace_request_begin_(struct wtrace_loop *loop, int64_t prompt_tokens)
{
    WT_FIRE(request_begin, (int64_t)loop->data.req, prompt_tokens, loop->id);
    tell_state(loop, WTRACE_LOOP_PROMPT);
}

void wtrace_request_end_(struct wtrace_loop *loop)
{
    loop->on = 0;
    WT_FIRE(request_end, (int64_t)loop->data.req, (int64_t)loop->data.win, loop->id);
    tell_state(loop, WTRACE_LOOP_IDLE);
    if (loop->sink)
        wtrace_sink_flush_(loop->sink);
}

/* A timed window with none before it: a request's first, or the first after an attach. */
static void start_timing(struct wtrace_loop *loop)
{
    struct wtrace_window_data *data = &loop->data;
    data->start_ns = data->win ? wtrace_clock_ns() : data->decode_ns;
    memcpy(data->counters_at_start, data->counters, sizeof data->counters);
    wtrace_loop_state_(loop->id, WTRACE_LOOP_WINDOWS, (uint64_t)data->req, data->start_ns);
}

void wtrace_window_begin_(struct wtrace_loop *loop, int64_t pos)
{
    struct wtrace_window_data *data = &loop->data;
    if (data->req < 0) /* a loop that never marks its requests */
        data->req = 0;
    if (!data->win)
        data->decode_ns = wtrace_clock_ns();

    uint32_t was_on = loop->on;
    loop->on = loop->sink || wtrace_window_begin_semaphore || wtrace_boundary_semaphore ||
               wtrace_window_end_semaphore;
    loop->wake = loop->on;
    if (!loop->on)
        return;
    if (!was_on)
        start_timing(loop);
    data->pos = pos;
    memset(data->phase_ns, 0, sizeof data->phase_ns);
    loop->phase = WTRACE_OTHER;
    loop->mark_ns = data->start_ns;
    loop->fired_boundary = 0;
    WT_FIRE(window_begin, (int64_t)data->req, (int64_t)data->win, pos, loop->id);
}

static void close_phase(struct wtrace_loop *loop)
{
    uint64_t now = wtrace_clock_ns();
    loop->data.phase_ns[loop->phase] += now - loop->mark_ns;
    loop->mark_ns = now;
}

static uint64_t counted(const struct wtrace_window_data *data, enum wtrace_counter counter)
{
    return data->counters[counter] - data->counters_at_start[counter];
}

static void end_boundary(struct wtrace_loop *loop)
{
    const struct wtrace_window_data *data = &loop->data;
    const uint64_t *ns = data->phase_ns;
    loop->fired_boundary = 1;
    WT_FIRE(boundary, (int64_t)data->req, (int64_t)data->win,
            ns[WTRACE_PRE] + ns[WTRACE_RAM_ADAPT] + ns[WTRACE_TICK],
            counted(data, WTRACE_RAM_MOVED), counted(data, WTRACE_GPU_SWAPPED), loop->id);
}

void wtrace_phase_(struct wtrace_loop *loop, enum wtrace_phase phase)
{
    close_phase(loop);
    loop->phase = phase < WTRACE_OTHER ? phase : WTRACE_OTHER;
    if (!loop->fired_boundary && phase >= WTRACE_SETUP && phase < WTRACE_OTHER)
        end_boundary(loop);
}

void wtrace_window_end_(struct wtrace_loop *loop, int tokens, int accepted, int flags)
{
    struct wtrace_window_data *data = &loop->data;
    close_phase(loop);
    if (!loop->fired_boundary)
        end_boundary(loop);
    data->end_ns = loop->mark_ns;
    data->tokens = tokens;
    data->accepted = accepted;
    data->flags = flags | (data->win ? 0 : WTRACE_FIRST);

    loop->fired++;
    WT_FIRE(window_end, (int64_t)data->req, (int64_t)data->win, (int64_t)tokens, (int64_t)accepted,
            data->end_ns - data->start_ns, data->phase_ns[WTRACE_RUN], loop->id, loop->fired, data);
    if (loop->sink) {
        struct wt_window record;
        wt_window_build(&record, data);
        wtrace_sink_write_(loop->sink, &record, sizeof record);
    }
    data->start_ns = data->end_ns;
    memcpy(data->counters_at_start, data->counters, sizeof data->counters);
}

void wtrace_batch_end_(struct wtrace_loop *loop, const struct wtrace_share *shares, int count)
{
    int tokens = 0, emitted = 0, flags = 0;
    for (const struct wtrace_share *share = shares; share < shares + count; share++) {
        tokens += (share->prompt_tokens ? share->prompt_tokens : 1) + share->drafted;
        emitted += share->emitted;
        flags |= share->prompt_tokens ? WTRACE_WITH_PROMPT : 0;
    }
    WT_FIRE(window_batch, (int64_t)count, (int64_t)loop->data.win, loop->id, shares);
    wtrace_window_end_(loop, tokens, emitted - 1, flags);
}
