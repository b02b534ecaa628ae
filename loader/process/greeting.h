/* The tracer's end of format/launcher.h. */
#ifndef WT_LOADER_PROCESS_GREETING_H
#define WT_LOADER_PROCESS_GREETING_H

#include <stdbool.h>
#include <sys/types.h>

/* Listens, and puts the name in our environment for the command to inherit. -1 with errno. */
int wt_greetings_open(void);

/* A connection, or -1 if none waits. Its process goes on when the caller closes it. */
int wt_greeting_take(int listener, pid_t *pid);

/* False once it has lost patience, and gone on without us. */
bool wt_greeter_waits(int connection);

#endif
