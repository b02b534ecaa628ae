/* usage: shuffle SEED STEPS LIBRARY LIBRARY
 * Loads and unloads libraries, forks, execs and starts threads at random. It prints "PID NAME
 * START_NS END_NS" for each window that a library ran, and begins when there is input. Only
 * the steps after the end of its input count. */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/base/random.h"

static void *use(void *path)
{
    void *library = dlopen(path, RTLD_NOW), (*run)(void);
    *(void **)&run = dlsym(library, "run_windows");
    run();
    dlclose(library);
    return NULL;
}

static void start_again(char **argv, uint64_t seed, long steps)
{
    char seed_text[24], steps_text[24];
    snprintf(seed_text, sizeof seed_text, "%u", (unsigned)seed);
    snprintf(steps_text, sizeof steps_text, "%ld", steps);
    execv(argv[0], (char *[]){argv[0], seed_text, steps_text, argv[3], argv[4], NULL});
    abort();
}

/* It reads nothing, so that the same holds after an exec. */
static int has_input_ended(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    return poll(&input, 1, -1) > 0 && input.revents & POLLHUP;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    uint64_t random = strtoull(argv[1], NULL, 10);
    for (long steps = strtol(argv[2], NULL, 10); steps > 0;) {
        steps -= has_input_ended();
        char *library = argv[3 + wt_random_below(&random, 2)];
        uint64_t choice = wt_random_below(&random, 8);
        pthread_t thread;
        if (choice == 0) {
            start_again(argv, random, steps);
        } else if (choice == 1 && !pthread_create(&thread, NULL, use, library)) {
            pthread_join(thread, NULL);
        } else if (choice > 3) {
            use(library);
        } else if (fork()) {
            wait(NULL);
        } else if (choice == 2) {
            use(library);
            _exit(0);
        } else {
            start_again(argv, random, 2);
        }
    }
    return 0;
}
