#include "engine/base/thread.h"

#include <signal.h>
#include <string.h>

#define STACK_BYTES ((size_t)4 << 20) /* jobs keep a chunk and an unpacked row on the stack */

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                  struct failure *failure)
{
    sigset_t stopping, before;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    pthread_sigmask(SIG_BLOCK, &stopping, &before);
    const int error = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        return FAIL(failure, "cannot start thread %s: %s", name, strerror(error));
    pthread_setname_np(*thread, name);
    return true;
}
