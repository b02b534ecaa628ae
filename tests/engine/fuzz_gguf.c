/* Loads any bytes as a model, and runs those that load. `gguf_file.py FOLDER` writes seeds. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/engine.h"
#include "engine/model/tokenize.h"

/* The header is parsed from the fuzzer's own buffer, where a sanitizer sees a read past the end. */
static bool loads(int descriptor, const uint8_t *data, size_t size)
{
    struct file file = {.path = "input", .descriptor = descriptor, .size = size, .map = data};
    struct model model;
    const bool ok = model_load(&model, &file, &(struct failure){0});
    model_free(&model);
    return ok;
}

static void run(struct engine *engine)
{
    static const char prompt[] = "ab ba \xc3\xa9\xff";
    const struct shape *shape = &engine->model.shape;
    struct failure failure;
    uint32_t tokens[MAX_BATCH];
    size_t count;
    if (!tokenize(&engine->model.vocab, (struct span){prompt, sizeof prompt}, tokens, MAX_BATCH,
                  &count, &failure) ||
        count > shape->context || !kv_reserve(&engine->cache, shape, count, &failure))
        return;
    forward_run(&engine->forward,
                &(struct batch){tokens, &(struct segment){&engine->cache, 0, count, 1}, 1, false},
                &failure);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int descriptor = memfd_create("model", MFD_CLOEXEC);
    if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size)
        abort();
    if (loads(descriptor, data, size)) {
        char path[64];
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        const struct engine_settings settings = {
            .model = path, .threads = 1, .ram_bytes = size / 2, .ram_moves = 1};
        struct wtrace_loop trace = {0};
        struct engine engine;
        if (engine_open(&engine, &settings, &trace, &(struct failure){0}))
            run(&engine);
        engine_close(&engine);
    }
    close(descriptor);
    return 0;
}
