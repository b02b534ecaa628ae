/* wtrace-renderer: the frame loop. */
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <wtrace.h>

#include "renderer/error.h"
#include "renderer/frame_times.h"
#include "renderer/renderer.h"

#define NS_PER_S 1000000000
#define KEPT_HEAP_BYTES (64 << 20)

struct game {
    struct options options;
    struct wtrace_renderer trace;
    struct scene scene;
    struct renderer renderer;
    struct frame_times times;
};

static atomic_bool stop; /* the handler may run on any thread */

static void ask_to_stop(int number)
{
    (void)number;
    stop = true;
}

/* Holds a frame to its full period, so a late one is not made up for. */
static void limit_rate(struct game *game, uint64_t start_ns)
{
    uint64_t now_ns = wtrace_clock_ns(), due_ns = start_ns + NS_PER_S / game->options.fps;
    if (due_ns <= now_ns)
        return;
    struct timespec due = {(time_t)(due_ns / NS_PER_S), (long)(due_ns % NS_PER_S)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
        continue;
    /* Time past the deadline is the scheduler's doing, and no pacing. */
    wtrace_paced(&game->trace, (due_ns - now_ns) / 1000);
}

static bool play_frame(struct game *game)
{
    uint64_t start_ns = wtrace_clock_ns();
    scene_advance(&game->scene, game->times.frames);
    if (!renderer_draw_frame(&game->renderer, game->scene.draws, game->options.draws))
        return false;
    if (game->options.fps)
        limit_rate(game, start_ns);
    return true;
}

static bool play_frames(struct game *game)
{
    uint64_t flip_us = wtrace_clock_us();
    do {
        if (!play_frame(game))
            return false;
        uint64_t last_flip_us = flip_us;
        flip_us = wtrace_clock_us();
        wtrace_frame_end(&game->trace);
        frame_times_add(&game->times, flip_us - last_flip_us);
        if (game->times.frames == 1)
            fprintf(stderr, "drawing on %s\n", game->renderer.gpu.properties.deviceName);
    } while (!stop && game->times.frames != game->options.frames);
    return true;
}

static void print_summary(const struct game *game)
{
    const struct renderer *renderer = &game->renderer;
    const struct frame_times *times = &game->times;
    printf("draws: %" PRIu64 " specialised, %" PRIu64 " ubershader\n",
           renderer->draws[WTRACE_SPECIALISED], renderer->draws[WTRACE_UBERSHADER]);
    printf("shaders: %" PRIu64 " required, %" PRIu64 " speculative, %" PRIu64 " cached\n",
           renderer->bindings.required, renderer->bindings.speculative, renderer->bindings.warm);
    printf("%" PRIu64 " frames, %" PRIu64 " slow, p50 %.2f ms, p99 %.2f ms, max %.2f ms\n",
           times->frames, times->slow, (double)frame_times_percentile(times, 50) / 1000,
           (double)frame_times_percentile(times, 99) / 1000, (double)times->longest_us / 1000);
}

static bool play(struct game *game)
{
    const struct options *options = &game->options;
    if (!scene_open(&game->scene, options) ||
        !renderer_open(&game->renderer, options, &game->trace))
        return false;
    wtrace_renderer_init(&game->trace);
    if (!play_frames(game))
        return false;
    print_summary(game);
    return !options->png || target_save_png(&game->renderer.canvas.target, options->png);
}

int main(int argc, char **argv)
{
    static struct game game;
    enum options_outcome outcome = options_parse(&game.options, argc, argv);
    if (outcome != OPTIONS_RUN)
        return outcome == OPTIONS_WRONG ? 2 : 0;

    /* Lavapipe allocates for each command. Were that memory given back at each flip, faulting it
     * in again would take half of a frame. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);

    struct sigaction action = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    bool ok = play(&game);
    renderer_close(&game.renderer); /* its workers use the trace until they stop */
    if (game.times.frames)
        wtrace_renderer_close(&game.trace);
    scene_close(&game.scene);
    if (fflush(stdout))
        ok = FAIL("cannot write the summary: %s", strerror(errno));
    return ok ? 0 : 1;
}
