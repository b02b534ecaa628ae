#include "renderer/pipeline_cache.h"

#include "renderer/warmer.h"

_Static_assert(BINDINGS > BINDINGS_MOST_JOBS + PIPELINE_CACHE_JOBS + COMBINER_N_SHAPES,
               "jobs and fallbacks must not be able to pin every binding");

static void build_in_background(struct job *job, void *context)
{
    struct pipeline_cache *cache = context;
    struct pipeline_job *own = (struct pipeline_job *)job;
    const struct device *device = &cache->canvas->device;
    own->ok = warm_pipeline(&cache->spare, device->gpu, own->binding.vertex->code,
                            own->binding.fragment->code, own->recipe.shape) &&
              pipeline_make(&own->pipeline, device->handle, &own->recipe);
}

bool pipeline_cache_open(struct pipeline_cache *cache, int capacity, struct canvas *canvas,
                         struct wtrace_renderer *trace)
{
    cache->trace = trace;
    cache->canvas = canvas;
    cache->capacity = capacity;
    struct workers_setup setup = {"pipeline", 1, true, build_in_background, cache, trace};
    return workers_start(&cache->workers, setup);
}

void pipeline_cache_close(struct pipeline_cache *cache)
{
    if (!cache->canvas)
        return;
    workers_stop(&cache->workers);
    canvas_close(&cache->spare);
    for (int i = 0; i < PIPELINE_CACHE_JOBS; i++)
        pipeline_destroy(&cache->jobs[i].pipeline, cache->canvas->device.handle);
    for (int i = 0; i < cache->capacity; i++)
        pipeline_destroy(&cache->pipelines[i], cache->canvas->device.handle);
}

int pipeline_cache_find(const struct pipeline_cache *cache, uint64_t key)
{
    return route_find_key(cache->slots, cache->capacity, key);
}

/* A key of 0 finds a free job. */
static int find_job(const struct pipeline_cache *cache, uint64_t key)
{
    for (int i = 0; i < PIPELINE_CACHE_JOBS; i++)
        if (cache->jobs[i].program.pipeline_key == key)
            return i;
    return -1;
}

enum readiness pipeline_cache_probe(const struct pipeline_cache *cache, uint64_t key)
{
    if (pipeline_cache_find(cache, key) >= 0)
        return READY;
    return find_job(cache, key) >= 0 ? PENDING : ABSENT;
}

const struct pipeline *pipeline_cache_use(struct pipeline_cache *cache, int entry)
{
    cache->slots[entry].used = ++cache->tick;
    return &cache->pipelines[entry];
}

void pipeline_cache_finished(struct pipeline_cache *cache)
{
    cache->busy_from = cache->tick + 1;
}

static int find_room(const struct pipeline_cache *cache)
{
    return route_find_room(cache->slots, cache->capacity, cache->busy_from);
}

bool pipeline_cache_has_room(struct pipeline_cache *cache, const struct program *program)
{
    if (find_room(cache) >= 0)
        return true;
    wtrace_event(cache->trace, WTRACE_SHORTAGE, program->fallback, program->pipeline_key, 0, 0,
                 WTRACE_SHORTAGE_PIPELINE_CACHE, (uint64_t)cache->capacity,
                 (uint64_t)cache->capacity, program->fallback);
    return false;
}

static void log_job(struct pipeline_cache *cache, const struct pipeline_job *job, unsigned type,
                    uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    wtrace_event(cache->trace, type, job->program.fallback, job->program.pipeline_key,
                 job->binding.fragment->hash, job->job.trace.ticket, a, b, c, d);
}

/* The render thread's share of any build (rule 7). */
static bool prepare(struct pipeline_cache *cache, struct pipeline_job *job)
{
    struct canvas *canvas = cache->canvas;
    uint64_t start_us = wtrace_stamp_us(cache->trace);
    bool ok = pipeline_make_layout(&job->pipeline, canvas->device.handle, canvas->uniforms.layout);
    log_job(cache, job, WTRACE_LAYOUT_CREATION, start_us, wtrace_stamp_us(cache->trace), 0, 0);

    start_us = wtrace_stamp_us(cache->trace);
    job->recipe = (struct pipeline_recipe){
        job->binding.vertex->module, job->binding.fragment->module,
        target_render_pass(&canvas->target), job->program.state.controls.shape};
    log_job(cache, job, WTRACE_RENDER_PASS, start_us, wtrace_stamp_us(cache->trace), TARGET_FORMAT,
            VK_FORMAT_UNDEFINED);
    return ok && job->recipe.pass;
}

/* Moves the job's pipeline into the cache, which must have room. */
static void publish(struct pipeline_cache *cache, struct pipeline_job *job)
{
    int entry = find_room(cache);
    pipeline_destroy(&cache->pipelines[entry], cache->canvas->device.handle);
    cache->pipelines[entry] = job->pipeline;
    job->pipeline = (struct pipeline){0};
    cache->slots[entry] =
        (struct slot){job->program.pipeline_key, ++cache->tick, job->program.fallback};
    cache->epoch++;
}

bool pipeline_cache_build(struct pipeline_cache *cache, const struct program *program,
                          struct binding binding)
{
    VkDevice device = cache->canvas->device.handle;
    struct pipeline_job job = {.program = *program, .binding = binding};
    if (prepare(cache, &job)) {
        uint64_t start_us = wtrace_stamp_us(cache->trace);
        job.ok = pipeline_make(&job.pipeline, device, &job.recipe);
        log_job(cache, &job, WTRACE_PIPELINE_CREATION, start_us, wtrace_stamp_us(cache->trace), 0,
                0);
    }
    if (job.ok)
        publish(cache, &job);
    pipeline_destroy(&job.pipeline, device);
    return job.ok;
}

static uint64_t free_entries(const struct pipeline_cache *cache)
{
    uint64_t count = 0;
    for (int i = 0; i < cache->capacity; i++)
        count += !cache->slots[i].key;
    return count;
}

bool pipeline_cache_submit(struct pipeline_cache *cache, const struct program *program,
                           struct binding binding)
{
    struct pipeline_job wish = {.program = *program, .binding = binding};
    int index = find_job(cache, 0);
    if (index < 0) {
        log_job(cache, &wish, WTRACE_PIPELINE_SUBMIT, WTRACE_SUBMIT_QUEUE_FULL, free_entries(cache),
                0, 0);
        return true;
    }
    struct pipeline_job *job = &cache->jobs[index];
    *job = wish;
    job->job.trace = (struct wtrace_compile){WTRACE_JOB_PIPELINE, WTRACE_FRAGMENT,
                                             .hash = program->pipeline_key};
    if (!prepare(cache, job))
        return false;
    binding.slot->pins++;
    workers_submit(&cache->workers, &job->job);
    log_job(cache, job, WTRACE_PIPELINE_SUBMIT, WTRACE_SUBMIT_ACCEPTED, free_entries(cache), 0, 0);
    return true;
}

static void try_to_adopt(struct pipeline_cache *cache, struct pipeline_job *job)
{
    /* A draw that could not wait may have built the same pipeline meanwhile. */
    bool wanted = pipeline_cache_find(cache, job->program.pipeline_key) < 0;
    if (wanted) {
        /* One shortage event for the whole wait, and not one for each draw. */
        bool room =
            job->waited ? find_room(cache) >= 0 : pipeline_cache_has_room(cache, &job->program);
        job->waited = !room;
        if (!room)
            return;
        publish(cache, job);
    }
    const struct wtrace_compile *times = &job->job.trace;
    log_job(cache, job, WTRACE_PIPELINE_ADOPTION, times->submitted_us, times->start_us,
            times->finish_us, wanted);
    pipeline_destroy(&job->pipeline, cache->canvas->device.handle);
    job->binding.slot->pins--;
    *job = (struct pipeline_job){0};
}

bool pipeline_cache_adopt(struct pipeline_cache *cache)
{
    for (struct job *job = workers_collect(&cache->workers); job; job = job->next)
        ((struct pipeline_job *)job)->collected = true;
    for (struct pipeline_job *job = cache->jobs; job < cache->jobs + PIPELINE_CACHE_JOBS; job++) {
        if (job->collected && !job->ok)
            return false;
        if (job->collected)
            try_to_adopt(cache, job);
    }
    return true;
}
