/* The planted program's command line and its loop. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wtrace.h>

#include "plant.h"

struct options options;
int tokens = 1;

static const struct plant *find(const char *name)
{
    const struct plant *tables[] = {wait_plants, cpu_plants, memory_plants, healthy_plants, NULL};
    for (size_t i = 0; tables[i]; i++)
        for (const struct plant *plant = tables[i]; plant->name; plant++)
            if (!strcmp(plant->name, name))
                return plant;
    return NULL;
}

#ifdef FRAMES
static void run(const struct plant *plant)
{
    struct wtrace_renderer renderer;
    wtrace_renderer_init(&renderer);
    while (elapsed_ms() < 1e3 * options.seconds) {
        wtrace_zone_begin(&renderer, "update");
        ordinary_work(options.work_ms);
        wtrace_zone_begin(&renderer, "the \"rest\"");
        if (plant->step)
            plant->step();
        wtrace_zone_end(&renderer);
        wtrace_frame_end(&renderer);
    }
    wtrace_renderer_close(&renderer);
}

#else
static void run(const struct plant *plant)
{
    struct wtrace_loop loop;
    wtrace_loop_init(&loop);
    wtrace_request_begin(&loop, 1);
    for (int position = 0; elapsed_ms() < 1e3 * options.seconds; position++) {
        int size = tokens;
        wtrace_window_begin(&loop, position);
        wtrace_phase(&loop, WTRACE_RUN);
        ordinary_work(options.work_ms * tokens);
        if (plant->step)
            plant->step();
        wtrace_window_end(&loop, size, size - 1, 0);
    }
    wtrace_request_end(&loop);
    wtrace_loop_close(&loop);
}

#endif

int main(int argc, char **argv)
{
    const struct plant *plant = argc == 10 ? find(argv[1]) : NULL;
    if (!plant) {
        fputs("usage: planted PLANT WORK_MS SIZE_MS EVERY_MS SECONDS FUNCTION DEPTH "
              "NAME PATH\n",
              stderr);
        return 2;
    }
    options = (struct options){strtod(argv[2], NULL),
                               strtod(argv[3], NULL),
                               strtod(argv[4], NULL),
                               strtod(argv[5], NULL),
                               (int)strtol(argv[6], NULL, 10),
                               (int)strtol(argv[7], NULL, 10),
                               argv[8],
                               argv[9]};
    elapsed_ms();
    if (plant->set_up)
        plant->set_up();
    run(plant);
    _exit(0);
}
