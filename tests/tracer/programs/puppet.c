/* A target that does what its standard input says, through the SDK, and answers each line. With
 * it a test decides exactly which windows and frames there are. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wtrace.h>

#define MOST 80

static struct wtrace_loop loops[MOST], *loop;
static struct wtrace_renderer renderers[MOST], *renderer;
static uint64_t windows, frozen_ns, clock_reads;
static int (*real_clock)(clockid_t, struct timespec *);

/* The SDK's clock: counted, and made to stand still when a test wants an exact duration. */
__attribute__((visibility("hidden"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (!real_clock)
        *(void **)&real_clock = dlsym(RTLD_NEXT, "clock_gettime");
    clock_reads++;
    if (!frozen_ns)
        return real_clock(clock_id, tp);
    *tp = (struct timespec){(time_t)(frozen_ns / 1000000000), (long)(frozen_ns % 1000000000)};
    return 0;
}

static void use_loop(uint64_t n)
{
    static int open[MOST];
    loop = &loops[n % MOST];
    if (!open[n % MOST]++)
        wtrace_loop_init(loop);
}

static void use_renderer(uint64_t n)
{
    static int open[MOST];
    renderer = &renderers[n % MOST];
    if (!open[n % MOST]++)
        wtrace_renderer_init(renderer);
}

static void close_loop(uint64_t unused)
{
    (void)unused;
    wtrace_loop_close(loop);
    wtrace_loop_init(loop);
}

static void request(uint64_t prompt_tokens)
{
    wtrace_request_begin(loop, (int64_t)prompt_tokens);
}

static void finish(uint64_t unused)
{
    (void)unused;
    wtrace_request_end(loop);
}

/* The process's nth window has pos n, and counts (i + 1) * (n + 1) on counter i. */
static void begin(uint64_t unused)
{
    (void)unused;
    wtrace_window_begin(loop, (int64_t)windows++);
    for (int phase = 0; phase < WTRACE_OTHER; phase++)
        wtrace_phase(loop, (enum wtrace_phase)phase);
    for (int i = 0; i < WTRACE_N_COUNTERS; i++)
        wtrace_count(loop, (enum wtrace_counter)i, (uint64_t)(i + 1) * windows);
}

static void end(uint64_t unused)
{
    (void)unused;
    wtrace_window_end(loop, 3, 1, WTRACE_LOOKUP_DRAFT);
}

static void run_windows(uint64_t count)
{
    while (count--) {
        begin(0);
        end(0);
    }
}

static void events(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        wtrace_event(renderer, WTRACE_BINDING_PROBE, i & 1, i * 0x9e3779b97f4a7c15, ~i, i, i, 1,
                     UINT64_MAX, 2);
        wtrace_draw(renderer);
    }
}

static void flips(uint64_t count)
{
    while (count--)
        wtrace_frame_end(renderer);
}

static void *compile_job(void *hash)
{
    struct wtrace_compile job = {
        .kind = WTRACE_JOB_SPECULATIVE, .stage = WTRACE_FRAGMENT, .hash = *(uint64_t *)hash};
    wtrace_compile_begin(renderer, &job);
    wtrace_compile_end(renderer, &job);
    return NULL;
}

static void compile(uint64_t hash)
{
    pthread_t worker;
    if (!pthread_create(&worker, NULL, compile_job, &hash))
        pthread_join(worker, NULL);
}

/* Stops the clock, if it still runs, and moves it on by so many microseconds. */
static void advance(uint64_t us)
{
    frozen_ns = wtrace_clock_ns() + us * 1000;
}

__attribute__((noinline)) static void puppet_spin(uint64_t us)
{
    for (uint64_t until = wtrace_clock_us() + us; wtrace_clock_us() < until;)
        for (volatile int i = 0; i < 1000; i++)
            continue;
}

static void nap(uint64_t us)
{
    usleep((useconds_t)us);
}

static void *stand_by(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

/* So many threads, all at once. */
static void crowd(uint64_t count)
{
    static pthread_barrier_t barrier;
    pthread_attr_t small;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
    while (count--)
        pthread_create(&thread, &small, stand_by, &barrier);
    stand_by(&barrier);
}

/* Takes a minor fault on each of so many pages. */
static void touch(uint64_t pages)
{
    char *memory = mmap(NULL, pages << 12, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages << 12, MADV_NOHUGEPAGE);
    for (uint64_t page = 0; page < pages; page++)
        memory[page << 12] = 1;
    munmap(memory, pages << 12);
}

static void driver_wait(uint64_t us)
{
    void (*synchronize)(uint64_t);
    *(void **)&synchronize = dlsym(RTLD_DEFAULT, "mock_synchronize");
    synchronize(us);
}

static void fork_windows(uint64_t count)
{
    pid_t child = fork();
    if (!child) {
        run_windows(count);
        finish(0);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

int puppet_serve(void);

static void *serve_on(void *first_thread)
{
    pthread_join(*(pthread_t *)first_thread, NULL);
    puts("ok");
    fflush(stdout);
    exit(puppet_serve());
}

static void leave_first_thread(uint64_t unused)
{
    static pthread_t first, next;
    (void)unused;
    first = pthread_self();
    pthread_create(&next, NULL, serve_on, &first);
    pthread_exit(NULL);
}

static void tell_semaphores(uint64_t unused)
{
    (void)unused;
    printf("%d ", wtrace_window_end_semaphore + wtrace_frame_end_semaphore +
                      wtrace_loop_state_semaphore + wtrace_compile_end_semaphore +
                      wtrace_request_begin_semaphore + wtrace_request_end_semaphore +
                      wtrace_window_begin_semaphore + wtrace_boundary_semaphore +
                      wtrace_event_semaphore + wtrace_compile_begin_semaphore);
}

static void tell_clock_reads(uint64_t unused)
{
    (void)unused;
    printf("%llu ", (unsigned long long)clock_reads);
}

static void tell_time(uint64_t unused)
{
    (void)unused;
    printf("%llu ", (unsigned long long)wtrace_clock_ns());
}

static const struct {
    const char *name;
    void (*act)(uint64_t);
} verbs[] = {
    {"loop", use_loop},
    {"renderer", use_renderer},
    {"reopen", close_loop},
    {"request", request},
    {"finish", finish},
    {"begin", begin},
    {"end", end},
    {"windows", run_windows},
    {"events", events},
    {"flips", flips},
    {"compile", compile},
    {"advance", advance},
    {"spin", puppet_spin},
    {"nap", nap},
    {"crowd", crowd},
    {"touch", touch},
    {"driver", driver_wait},
    {"fork", fork_windows},
    {"leave", leave_first_thread},
    {"time", tell_time},
    {"semaphores", tell_semaphores},
    {"reads", tell_clock_reads},
};

/* A word is VERB, VERB=NUMBER or exec=PATH. */
static void obey(char *word)
{
    const char *name = strsep(&word, "=");
    if (!strcmp(name, "exec") && word)
        execl(word, word, NULL);
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (!strcmp(name, verbs[i].name)) {
            verbs[i].act(word ? strtoull(word, NULL, 10) : 0);
            return;
        }
    exit(3);
}

int puppet_serve(void)
{
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        errno = 0;
        for (char *rest, *word = strtok_r(line, " \n", &rest); word;
             word = strtok_r(NULL, " \n", &rest))
            obey(word);
        puts(errno ? "errno" : "ok");
        fflush(stdout);
    }
    return 0;
}

int main(void)
{
    puts("ready");
    fflush(stdout);
    return puppet_serve();
}
