#include "loader/process/caller.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "loader/process/proc.h"

#define ENVIRONMENT_BYTES (1 << 20)

bool wt_sudo_caller(uid_t *uid, gid_t *gid)
{
    const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");
    if (getuid() != 0 || !user || !group)
        return false;
    *uid = (uid_t)strtoul(user, NULL, 10);
    *gid = (gid_t)strtoul(group, NULL, 10);
    return *uid != 0;
}

static bool has_callers_groups; /* root needs none of its own, so these stay */

static int join_groups_of(uid_t uid, gid_t gid)
{
    const struct passwd *user = getpwuid(uid);
    return user ? initgroups(user->pw_name, gid) : setgroups(0, NULL);
}

/* The kernel takes root's power over files away for as long as the file-system uid is not 0. */
void wt_use_callers_rights(void)
{
    int error = errno;
    uid_t uid;
    gid_t gid;
    if (wt_sudo_caller(&uid, &gid)) {
        has_callers_groups = has_callers_groups || !join_groups_of(uid, gid);
        setfsgid(gid);
        setfsuid(uid);
    }
    errno = error;
}

void wt_use_rights_of(uid_t uid, gid_t gid)
{
    has_callers_groups = false;
    setgroups(0, NULL);
    setfsgid(gid);
    setfsuid(uid);
}

void wt_use_own_rights(void)
{
    setfsuid(geteuid());
    setfsgid(getegid());
}

static pid_t sudo_above(pid_t pid)
{
    for (char comm[32]; pid > 1; pid = (pid_t)wt_proc_status(pid, "PPid:")) {
        wt_proc_comm(pid, comm, sizeof comm);
        if (!strcmp(comm, "sudo"))
            return pid;
    }
    return 0;
}

/* sudo's own environment is still the caller's. What was set for us on its command line wins. */
static void restore_environment(char *text, ssize_t length)
{
    for (char *name = text, *next; name < text + length; name = next) {
        next = name + strlen(name) + 1;
        char *value = strchr(name, '=');
        if (!value)
            continue;
        *value++ = '\0';
        setenv(name, value, !strcmp(name, "PATH") || !strcmp(name, "SHELL"));
    }
}

int wt_become_caller(void)
{
    static char environment[ENVIRONMENT_BYTES];
    uid_t uid;
    gid_t gid;
    if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
        return -1;
    if (!wt_sudo_caller(&uid, &gid))
        return 0;
    ssize_t length =
        wt_proc_read(sudo_above(getppid()), "environ", environment, sizeof environment);
    if (join_groups_of(uid, gid) || setgid(gid) || setuid(uid))
        return -1;
    const struct passwd *user = getpwuid(uid);
    restore_environment(environment, length);
    if (user) {
        setenv("HOME", user->pw_dir, 1);
        setenv("USER", user->pw_name, 1);
        setenv("LOGNAME", user->pw_name, 1);
    }
    return 0;
}
