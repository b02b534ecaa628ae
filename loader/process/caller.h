/* The user behind sudo, doas, pkexec or run0: files belong to them, and a command runs as them. */
#ifndef WT_LOADER_CALLER_H
#define WT_LOADER_CALLER_H

#include <stdbool.h>
#include <sys/types.h>

struct wt_caller {
    uid_t uid;
    gid_t gid;
    const char *tool; /* what made us root, for messages */
};

/* Call it first. Finds out who it is, and goes back to their working folder if the tool left it.
 * -1 after a message if the tool names a user that cannot be found. */
int wt_caller_find(void);

/* NULL unless one of those tools made us root for another user. */
const struct wt_caller *wt_caller(void);

/* Between these two calls this thread opens, creates and renames files with the caller's rights,
 * and no more. Without a caller they do nothing. Both leave errno alone. */
void wt_use_callers_rights(void);
void wt_use_own_rights(void);

/* For a forked child that is to run `command`: takes on the caller's identity and the environment
 * that the tool hid, display included, and gives up any capabilities. Says so if the command will
 * run as root or without that environment. -1 with errno. */
int wt_become_caller(const char *command);

#endif
