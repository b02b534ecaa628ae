/* The environment that the caller had before sudo, doas, pkexec or run0 replaced it. */
#ifndef WT_LOADER_PROCESS_ORIGIN_H
#define WT_LOADER_PROCESS_ORIGIN_H

#include <sys/types.h>

/* Reads it from the process that asked for root on behalf of that user. NULL if there is none. */
char **wt_origin_environment(uid_t caller);

/* Makes it our own, and frees it. What was set for us on the tool's command line stays. */
void wt_origin_restore(char **environment);

#endif
