/* For LD_PRELOAD: prints a line for each clock read and each blocking lock that the layer makes. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static int (*real_clock)(clockid_t, struct timespec *);
static int (*real_lock)(pthread_mutex_t *);

static void report(const char *call, const void *caller)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)caller, &object) == 0 &&
        strstr(object.dlfo_link_map->l_name, "libVkLayer_wtrace"))
        puts(call);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    report("clock", __builtin_return_address(0));
    if (!real_clock)
        real_clock = dlsym(RTLD_NEXT, "clock_gettime");
    return real_clock(clock_id, tp);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    report("lock", __builtin_return_address(0));
    if (!real_lock)
        real_lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    return real_lock(mutex);
}
