/* Starts a named thread that leaves signals to the loop's thread. */
#ifndef ENGINE_THREAD_H
#define ENGINE_THREAD_H

#include <pthread.h>

#include "engine/base/failure.h"

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                  struct failure *failure);

#endif
