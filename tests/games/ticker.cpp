// usage: ticker ticks|events|hot
// A program with no probes. It ticks 200 times with a hitch in every 40th; or it is an event loop
// that answers each line of input; or it calls one function all the time.
#include <cstdio>
#include <cstring>
#include <ctime>
#include <sys/epoll.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

static inline __attribute__((always_inline)) void work(long ms)
{
    volatile unsigned sum = 0;
    for (const clock_t until = clock() + ms * 1000; clock() < until;)
        for (unsigned i = 0; i < 20000; i++)
            sum = sum + i;
}

namespace physics
{

NOT_INLINED void rebuild_broadphase()
{
    work(40);
}

NOT_INLINED void step_world(int tick)
{
    if (tick % 40 == 39)
        rebuild_broadphase();
    work(3);
}

} // namespace physics

extern "C" NOT_INLINED void handle_event()
{
    work(1);
}

extern "C" NOT_INLINED void add_one()
{
    __asm__ volatile("nop");
}

int main(int argc, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    puts("ready");
    if (argc == 2 && !strcmp(argv[1], "hot"))
        for (;;)
            add_one();
    if (argc == 2 && !strcmp(argv[1], "ticks")) {
        for (int tick = 0; tick <= 200; tick++)
            physics::step_world(tick);
        return 0;
    }
    const int poller = epoll_create1(0);
    epoll_event event = {EPOLLIN, {}};
    epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    for (char line[64];
         epoll_wait(poller, &event, 1, -1) && read(STDIN_FILENO, line, sizeof line) > 0; puts("ok"))
        handle_event();
    return 0;
}
