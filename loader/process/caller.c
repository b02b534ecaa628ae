#include "loader/process/caller.h"

#include <errno.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "loader/message.h"
#include "loader/process/origin.h"
#include "loader/process/proc.h"

static struct wt_caller caller; /* of uid 0 if there is none */

static bool parse_id(const char *text, unsigned *id)
{
    guint64 number;
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, &number, NULL))
        return false;
    *id = (unsigned)number;
    return true;
}

static bool take_account(const struct passwd *user)
{
    if (user)
        caller = (struct wt_caller){user->pw_uid, user->pw_gid, NULL};
    return user;
}

static bool read_sudo(const char *uid)
{
    return parse_id(uid, &caller.uid) &&
           (parse_id(getenv("SUDO_GID"), &caller.gid) || take_account(getpwuid(caller.uid)));
}

static bool read_doas(const char *name)
{
    return take_account(getpwnam(name));
}

static bool read_pkexec(const char *uid)
{
    return parse_id(uid, &caller.uid) && take_account(getpwuid(caller.uid));
}

/* pkexec starts us in root's home, where a relative path does not mean what the caller meant. */
static void return_to_callers_folder(void)
{
    const struct passwd *root = getpwuid(0);
    char *here = g_get_current_dir(), *theirs = g_strdup_printf("/proc/%d/cwd", getppid());
    if (root && !strcmp(here, root->pw_dir) && wt_proc_status(getppid(), "Uid:") == caller.uid &&
        chdir(theirs))
        wt_inform("cannot go back to your working folder (%s), so paths start from %s",
                  strerror(errno), here);
    g_free(theirs);
    g_free(here);
}

int wt_caller_find(void)
{
    static const struct {
        const char *name, *variable;
        bool (*read)(const char *value);
    } tools[] = {{"sudo or run0", "SUDO_UID", read_sudo},
                 {"doas", "DOAS_USER", read_doas},
                 {"pkexec", "PKEXEC_UID", read_pkexec}};
    for (size_t i = 0; !getuid() && !caller.uid && i < G_N_ELEMENTS(tools); i++) {
        const char *value = getenv(tools[i].variable);
        if (value && !tools[i].read(value))
            return wt_fail("%s is \"%s\", which names no user here; unset it to work as root",
                           tools[i].variable, value);
        caller.tool = tools[i].name;
    }
    if (caller.uid && getenv("PKEXEC_UID"))
        return_to_callers_folder();
    return 0;
}

const struct wt_caller *wt_caller(void)
{
    return caller.uid ? &caller : NULL;
}

static int join_callers_groups(void)
{
    const struct passwd *user = getpwuid(caller.uid);
    return user ? initgroups(user->pw_name, caller.gid) : setgroups(0, NULL);
}

/* The kernel takes root's power over files away for as long as the file-system uid is not 0. */
void wt_use_callers_rights(void)
{
    static bool has_callers_groups; /* root needs none of its own, so these stay */
    int error = errno;
    if (caller.uid) {
        has_callers_groups = has_callers_groups || !join_callers_groups();
        setfsgid(caller.gid);
        setfsuid(caller.uid);
    }
    errno = error;
}

void wt_use_own_rights(void)
{
    setfsuid(geteuid());
    setfsgid(getegid());
}

/* After `su`, only the audit system still knows that it was not root who logged in. */
static void warn_of_root(const char *command)
{
    char text[16];
    unsigned login = 0;
    wt_proc_read(getpid(), "loginuid", text, sizeof text);
    if (!getuid() && parse_id(text, &login) && login)
        wt_inform("%s runs as root; to run it as yourself, start wtrace-bpf with sudo, doas, "
                  "pkexec or run0",
                  command);
}

int wt_become_caller(const char *command)
{
    if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
        return -1;
    if (!caller.uid) {
        warn_of_root(command);
        return 0;
    }
    /* Only root can read sudo's environment, and only the caller is to run with it. */
    char **environment = wt_origin_environment(caller.uid);
    if (join_callers_groups() || setgid(caller.gid) || setuid(caller.uid)) {
        g_strfreev(environment);
        return -1;
    }
    if (!environment)
        wt_inform("%s gets only the environment that %s left, which may lack your display; "
                  "give it what it needs with `-- env NAME=VALUE COMMAND`",
                  command, caller.tool);
    wt_origin_restore(environment);
    const struct passwd *user = getpwuid(caller.uid);
    if (user) {
        setenv("HOME", user->pw_dir, 1);
        setenv("USER", user->pw_name, 1);
        setenv("LOGNAME", user->pw_name, 1);
    }
    return 0;
}
