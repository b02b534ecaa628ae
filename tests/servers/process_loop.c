/* usage: process_loop FOLDER MODEL PROMPT_TOKENS TOKENS
 * Generates through llama_process, on the libllama in FOLDER. Its parameters are only handed on,
 * so it needs no header, but for the first, which is the context's size. It prints the nanoseconds
 * that it took to put the prompt in its batch. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct parameters {
    unsigned first;
    char rest[1020];
};

static void *library;

static void *find(const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return function;
}

#define CALL(result, name, types, ...) ((result(*) types)find(#name))(__VA_ARGS__)

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    char path[4096];
    snprintf(path, sizeof path, "%s/libllama.v0.9.0.so", argv[1]);
    library = dlopen(path, RTLD_NOW);
    CALL(void, ggml_backend_load_all_from_path, (const char *), argv[1]);
    void *model = CALL(void *, llama_model_load_from_file, (const char *, struct parameters),
                       argv[2], CALL(struct parameters, llama_model_default_params, (void), ));
    struct parameters parameters = CALL(struct parameters, llama_context_default_params, (void), );
    parameters.first = 2048;
    void *context =
        CALL(void *, llama_init_from_model, (void *, struct parameters), model, parameters);
    CALL(void, llama_set_n_threads, (void *, int, int), context, 1, 1);
    void *batch = CALL(void *, llama_batch_ext_init, (void *), context);
    void *sampler = CALL(void *, llama_sampler_init_greedy, (void), );

    int token = 300, position[4] = {0}, size = (int)strtol(argv[3], NULL, 10);
    for (long left = strtol(argv[4], NULL, 10); left--; size = 1) {
        double began_ns = now_ns();
        CALL(void, llama_batch_ext_clear, (void *), batch);
        for (int i = 0; i < size; i++, position[0]++) {
            CALL(int, llama_batch_ext_add_token, (void *, int, int), batch, 0, token);
            CALL(bool, llama_batch_ext_set_pos, (void *, int, const int *), batch, i, position);
        }
        CALL(bool, llama_batch_ext_set_output_logits, (void *, int, bool), batch, size - 1, true);
        if (size > 1)
            printf("%.0f\n", now_ns() - began_ns);
        if (CALL(int, llama_process, (void *, int, void *), context, 1, batch))
            return 1;
        token = CALL(int, llama_sampler_sample, (void *, void *, int), sampler, context, -1);
    }
    return 0;
}
