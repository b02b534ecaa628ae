/* llama.cpp's API linked into a program, on a back end whose llama_decode returns early. Each line
 * of input is one step. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#define API __attribute__((noinline, used))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

struct llama_batch {
    int n_tokens;
    int *token;
    float *embd;
    int *pos, *n_seq_id, **seq_id;
    signed char *logits;
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void work_until(double ms)
{
    while (now_ms() < ms)
        continue;
}

API int llama_decode(double *ready_ms, struct llama_batch batch)
{
    KEEP(&batch);
    *ready_ms = now_ms() + 30;
    return 0;
}

API void llama_synchronize(const double *ready_ms)
{
    KEEP(ready_ms);
    work_until(*ready_ms);
}

API void llama_sampler_apply(void)
{
    work_until(now_ms() + 10);
}

API void llama_sampler_accept(void)
{
    KEEP(1);
}

API void llama_free(void)
{
    KEEP(2);
}

#ifndef TOO_OLD
API void llama_memory_clear(void)
{
    KEEP(3);
}
#endif

int main(void)
{
    char line[16];
    double context;
    int token = 1;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (puts("ready"); fgets(line, sizeof line, stdin); puts("ok")) {
        int garbled = !strcmp(line, "garbled\n");
        llama_decode(&context, (struct llama_batch){.n_tokens = garbled ? -5 : 1, .token = &token});
        llama_synchronize(&context);
        llama_sampler_apply();
        llama_sampler_accept();
    }
    return 0;
}
