/* What signals mean to the tracer. They interrupt a blocked call, and set a flag. */
#ifndef WT_LOADER_SIGNALS_H
#define WT_LOADER_SIGNALS_H

#include <stdbool.h>

void wt_signals_catch(void);

/* SIGINT, SIGTERM, or SIGHUP unless nohup has it ignored. */
/* It has an edge for each signal, so one that comes just before a sleep still ends that. */
int wt_signals_fd(void);

bool wt_stop_requested(void);

/* Whether SIGUSR1 has come since the last call. */
bool wt_take_excerpt_request(void);

#endif
