/* The user behind sudo: files belong to them, and a command runs as them. */
#ifndef WT_LOADER_CALLER_H
#define WT_LOADER_CALLER_H

#include <stdbool.h>
#include <sys/types.h>

/* False unless we are root through sudo. */
bool wt_sudo_caller(uid_t *uid, gid_t *gid);

/* Between these two calls this thread opens, creates and renames files with the caller's rights,
 * and no more. Without sudo they do nothing. Both leave errno alone. */
void wt_use_callers_rights(void);
void wt_use_own_rights(void);

/* The same for any user, without further groups. */
void wt_use_rights_of(uid_t uid, gid_t gid);

/* For a forked child: takes on the caller's identity and the environment that sudo hid, display
 * included, and gives up any capabilities. -1 with errno. */
int wt_become_caller(void);

#endif
