/* SIGINT and SIGTERM ask for a clean stop; a closed pipe is an error like any other. */
#ifndef ENGINE_STOP_H
#define ENGINE_STOP_H

#include <stdbool.h>

/* After a signal `input` (a descriptor, or -1) reads as ended, so no read can miss the signal. */
void stop_on_signals(int input);
bool stop_requested(void);

#endif
