#include "renderer/bindings.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "renderer/error.h"
#include "renderer/glsl.h"
#include "renderer/pipeline.h"

struct compile_job {
    struct job job;
    char *glsl;
    struct spirv code;
    int slot; /* pinned until the adoption */
};

static void compile(struct job *job, void *context)
{
    struct bindings *bindings = context;
    struct compile_job *own = (struct compile_job *)job;
    own->code = spirv_compile(bindings->compiler, job->trace.stage, own->glsl);
    if (own->code.words)
        spirv_cache_save(&bindings->cache, job->trace.hash, own->code);
}

static void free_job(struct compile_job *job)
{
    free(job->glsl);
    free(job->code.words);
    free(job);
}

bool bindings_open(struct bindings *bindings, const struct options *options, VkDevice device,
                   struct wtrace_renderer *trace)
{
    bindings->trace = trace;
    bindings->device = device;
    bindings->library = glsl_library((unsigned)options->library);
    bindings->compiler = shaderc_compiler_initialize();
    if (!bindings->library || !bindings->compiler)
        return FAIL("out of memory for the shader compiler");
    struct workers_setup setup = {
        "compile", (unsigned)options->workers, options->fifo, compile, bindings, trace};
    return spirv_cache_open(&bindings->cache, options->cache_dir) &&
           workers_start(&bindings->workers, setup);
}

static void drop_shader(const struct bindings *bindings, struct shader *shader)
{
    vkDestroyShaderModule(bindings->device, shader->module, NULL);
    free(shader->code.words);
    *shader = (struct shader){0};
}

void bindings_close(struct bindings *bindings)
{
    if (!bindings->device)
        return;
    for (struct job *job = workers_stop(&bindings->workers), *next; job; job = next) {
        next = job->next;
        free_job((struct compile_job *)job);
    }
    drop_shader(bindings, &bindings->vertex);
    for (int i = 0; i < BINDINGS; i++)
        drop_shader(bindings, &bindings->fragments[i]);
    spirv_cache_close(&bindings->cache);
    shaderc_compiler_release(bindings->compiler);
    free(bindings->library);
}

enum readiness bindings_probe(struct bindings *bindings, const struct program *program,
                              uint64_t *hash)
{
    int slot = route_find_key(bindings->slots, BINDINGS, program->shader_key);
    *hash = slot < 0 ? 0 : bindings->fragments[slot].hash;
    if (slot < 0)
        return ABSENT;
    bindings->slots[slot].used = ++bindings->tick;
    return bindings->fragments[slot].module ? READY : PENDING;
}

/* There is always room: see the assertion in pipeline_cache.c. A module may be destroyed while
 * pipelines made from it are in use, so only pins protect a binding. */
static int claim_slot(struct bindings *bindings, const struct program *program)
{
    int slot = route_find_room(bindings->slots, BINDINGS, UINT64_MAX);
    drop_shader(bindings, &bindings->fragments[slot]);
    bindings->slots[slot] = (struct slot){program->shader_key, ++bindings->tick, program->fallback};
    return slot;
}

/* Takes the GLSL, and accepts NULL for it. */
static struct compile_job *new_job(enum wtrace_job_kind kind, enum wtrace_stage stage, char *glsl)
{
    struct compile_job *job = glsl ? calloc(1, sizeof *job) : NULL;
    if (!job) {
        free(glsl);
        complain("out of memory for a shader's source");
        return NULL;
    }
    job->job.trace = (struct wtrace_compile){kind, stage, .hash = XXH3_64bits(glsl, strlen(glsl))};
    job->glsl = glsl;
    return job;
}

/* Makes the module if the cache has the job's SPIR-V. A miss is no failure. */
static bool try_warm(struct bindings *bindings, struct shader *shader, const struct job *job,
                     const struct program *program)
{
    uint64_t start_us = wtrace_stamp_us(bindings->trace);
    shader->hash = job->trace.hash;
    shader->code = spirv_cache_find(&bindings->cache, shader->hash);
    if (!shader->code.words)
        return true;
    bool ok = pipeline_make_module(bindings->device, shader->code, &shader->module);
    bindings->warm++;
    wtrace_event(bindings->trace, WTRACE_WARM_MODULE, program->fallback, program->pipeline_key,
                 shader->hash, 0, start_us, wtrace_stamp_us(bindings->trace), shader->code.bytes,
                 program->shader_key);
    return ok;
}

/* Moves a finished job's SPIR-V into the shader. */
static bool publish(struct bindings *bindings, struct shader *shader, struct compile_job *job)
{
    if (!job->code.words)
        return false;
    spirv_cache_remember(&bindings->cache, shader->hash, job->code);
    shader->code = job->code;
    job->code = (struct spirv){0};
    return pipeline_make_module(bindings->device, shader->code, &shader->module);
}

static bool compile_and_wait(struct bindings *bindings, struct shader *shader,
                             struct compile_job *job)
{
    const struct wtrace_compile *times = &job->job.trace;
    workers_require(&bindings->workers, &job->job);
    bindings->required++;
    wtrace_event(bindings->trace, WTRACE_REQUIRED_COMPILE, job->job.beside_speculative,
                 times->stage, times->hash, times->ticket, times->submitted_us, times->start_us,
                 times->finish_us, wtrace_stamp_us(bindings->trace));
    return publish(bindings, shader, job);
}

static bool require_shader(struct bindings *bindings, struct shader *shader,
                           enum wtrace_stage stage, const struct program *program)
{
    if (shader->module)
        return true;
    char *glsl = stage == WTRACE_VERTEX ? glsl_vertex() : glsl_fragment(program, bindings->library);
    struct compile_job *job = new_job(WTRACE_JOB_REQUIRED, stage, glsl);
    if (!job)
        return false;
    bool ok = try_warm(bindings, shader, &job->job, program) &&
              (shader->module || compile_and_wait(bindings, shader, job));
    free_job(job);
    return ok;
}

bool bindings_require(struct bindings *bindings, const struct program *program,
                      struct binding *binding)
{
    int slot = route_find_key(bindings->slots, BINDINGS, program->shader_key);
    if (slot < 0)
        slot = claim_slot(bindings, program);
    struct shader *fragment = &bindings->fragments[slot];
    *binding = (struct binding){&bindings->slots[slot], &bindings->vertex, fragment};
    return require_shader(bindings, &bindings->vertex, WTRACE_VERTEX, program) &&
           require_shader(bindings, fragment, WTRACE_FRAGMENT, program);
}

bool bindings_request(struct bindings *bindings, const struct program *program)
{
    if (bindings->jobs == BINDINGS_MOST_JOBS)
        return true;
    struct compile_job *job =
        new_job(WTRACE_JOB_SPECULATIVE, WTRACE_FRAGMENT, glsl_fragment(program, bindings->library));
    if (!job)
        return false;
    job->slot = claim_slot(bindings, program);
    struct shader *shader = &bindings->fragments[job->slot];
    bool ok = try_warm(bindings, shader, &job->job, program);
    if (!ok || shader->module) {
        free_job(job);
        return ok;
    }
    bindings->slots[job->slot].pins++;
    bindings->jobs++;
    workers_submit(&bindings->workers, &job->job);
    return true;
}

static bool adopt(struct bindings *bindings, struct compile_job *job)
{
    struct wtrace_renderer *trace = bindings->trace;
    const struct wtrace_compile *times = &job->job.trace;
    struct shader *shader = &bindings->fragments[job->slot];
    wtrace_event(trace, WTRACE_SPECULATIVE_COMPILE, 0, times->stage, times->hash, times->ticket,
                 times->submitted_us, times->start_us, times->finish_us, job->code.words != NULL);

    uint64_t start_us = wtrace_stamp_us(trace);
    bool matched = shader->hash == times->hash;
    bool wanted = matched && !shader->module; /* a required compile may have overtaken it */
    bool ok = !wanted || publish(bindings, shader, job);
    bindings->slots[job->slot].pins--;
    bindings->jobs--;
    bindings->speculative++;
    wtrace_event(trace, WTRACE_COMPLETION_ADOPTION, 0, 0, times->hash, times->ticket, start_us,
                 wtrace_stamp_us(trace), wanted && ok, matched);
    return ok;
}

bool bindings_adopt(struct bindings *bindings)
{
    struct job *job = workers_collect(&bindings->workers);
    if (!job)
        return true;
    uint64_t start_us = wtrace_stamp_us(bindings->trace), count = 0;
    bool ok = true;
    for (struct job *next; job; job = next, count++) {
        next = job->next;
        ok = adopt(bindings, (struct compile_job *)job) && ok;
        free_job((struct compile_job *)job);
    }
    wtrace_event(bindings->trace, WTRACE_COMPLETION_BATCH, 0, 0, 0, 0, count, start_us,
                 wtrace_stamp_us(bindings->trace), 0);
    return ok;
}
