/* A loop for --loop, which test_debug_files.py builds and then parts from its debug information. */
#include <time.h>

struct hidden_state {
    volatile unsigned long turns, spare[4];
};

__attribute__((noinline)) static void hidden_work(struct hidden_state *state)
{
    for (clock_t until = clock() + CLOCKS_PER_SEC / 50; clock() < until;)
        for (int i = 0; i < 100000; i++)
            state->turns++;
}

__attribute__((noinline)) void step(struct hidden_state *state)
{
    hidden_work(state);
    state->turns++;
}

int main(void)
{
    struct hidden_state state = {0};
    for (int i = 0; i < 8; i++)
        step(&state);
    return 0;
}
