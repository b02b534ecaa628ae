#include "loader/stacks/view.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "loader/process/mappings.h"

#define READS_ANY_FILE (1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH)
#define MOST_GROUPS 65536 /* the kernel's limit */

static bool shares_our_user_namespace(pid_t thread)
{
    char path[64];
    struct stat ours, theirs;
    snprintf(path, sizeof path, "/proc/%d/ns/user", thread);
    return !stat("/proc/self/ns/user", &ours) && !stat(path, &theirs) &&
           ours.st_ino == theirs.st_ino;
}

/* All from one reading, so that it is one process's. False if the process is gone. */
static bool read_rights(struct wt_file_view *view, pid_t thread)
{
    char path[64], *status = NULL;
    snprintf(path, sizeof path, "/proc/%d/status", thread);
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return false;
    char *uids = strstr(status, "\nUid:"), *gids = strstr(status, "\nGid:"),
         *groups = strstr(status, "\nGroups:"), *effective = strstr(status, "\nCapEff:");
    bool is_whole = uids && gids && groups && effective;
    if (is_whole) {
        uids += strlen("\nUid:");
        gids += strlen("\nGid:");
        for (int i = 0; i < 4; i++) { /* the fourth is the one for files */
            view->uid = (uid_t)strtoul(uids, &uids, 10);
            view->gid = (gid_t)strtoul(gids, &gids, 10);
        }
        for (char *at = groups + strlen("\nGroups:\t"); g_ascii_isdigit(*at); at++)
            g_array_append_vals(view->groups, &(gid_t){(gid_t)strtoul(at, &at, 10)}, 1);
        if (shares_our_user_namespace(thread))
            view->capabilities =
                strtoull(effective + strlen("\nCapEff:"), NULL, 16) & READS_ANY_FILE;
    }
    g_free(status);
    return is_whole;
}

struct wt_file_view *wt_file_view_of(pid_t thread)
{
    struct wt_file_view *view = g_rc_box_new(struct wt_file_view);
    *view = (struct wt_file_view){.root = -1, .groups = g_array_new(FALSE, FALSE, sizeof(gid_t))};
    char root[64];
    snprintf(root, sizeof root, "/proc/%d/root", thread);
    if (read_rights(view, thread))
        view->root = open(root, O_PATH | O_CLOEXEC);
    return view;
}

struct wt_file_view *wt_file_view_hold(struct wt_file_view *view)
{
    return g_rc_box_acquire(view);
}

static void shut(struct wt_file_view *view)
{
    if (view->root >= 0)
        close(view->root);
    view->root = -1;
}

static void clear(void *view)
{
    shut(view);
    g_array_unref(((struct wt_file_view *)view)->groups);
}

void wt_file_view_release(struct wt_file_view *view)
{
    g_rc_box_release_full(view, clear);
}

static bool is_same_root(int a, int b)
{
    struct statx left, right;
    return !statx(a, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &left) &&
           !statx(b, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &right) &&
           left.stx_ino == right.stx_ino && left.stx_mnt_id == right.stx_mnt_id;
}

void wt_file_view_confirm(struct wt_file_view *view, pid_t thread)
{
    struct wt_file_view *now = wt_file_view_of(thread);
    size_t count = view->groups->len;
    if (!is_same_root(view->root, now->root) || view->uid != now->uid || view->gid != now->gid ||
        view->capabilities != now->capabilities || count != now->groups->len ||
        (count && memcmp(view->groups->data, now->groups->data, count * sizeof(gid_t)) != 0))
        shut(view);
    wt_file_view_release(now);
}

/* Files in /proc and /sys look regular, but answer by who asks, and reading one can act. */
static bool is_kernel_file(int handle)
{
    struct statfs system;
    return fstatfs(handle, &system) || system.f_type == PROC_SUPER_MAGIC ||
           system.f_type == SYSFS_MAGIC;
}

static int open_in_root(int root, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                           .resolve = RESOLVE_NO_MAGICLINKS | RESOLVE_IN_ROOT};
    int handle = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    if (handle < 0 || !is_kernel_file(handle))
        return wt_reopen_regular(handle, 0);
    close(handle);
    return -1;
}

/* These system calls change only this thread. setfsuid() never fails, but tells what is in force.
 */
int wt_file_view_open(const struct wt_file_view *view, const char *path)
{
    static gid_t own_groups[MOST_GROUPS];
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct own[_LINUX_CAPABILITY_U32S_3], theirs[_LINUX_CAPABILITY_U32S_3];
    int n_groups = getgroups(MOST_GROUPS, own_groups);
    if (view->root < 0 || n_groups < 0 || syscall(SYS_capget, &header, own))
        return -1;
    memcpy(theirs, own, sizeof own);
    theirs[0].effective &= view->capabilities;
    theirs[1].effective = 0;

    bool has_groups = !syscall(SYS_setgroups, view->groups->len, view->groups->data) ||
                      (view->uid == geteuid() && geteuid());
    gid_t own_gid = (gid_t)setfsgid(view->gid);
    uid_t own_uid = (uid_t)setfsuid(view->uid);
    bool is_target = has_groups && (gid_t)setfsgid(view->gid) == view->gid &&
                     (uid_t)setfsuid(view->uid) == view->uid &&
                     !syscall(SYS_capset, &header, theirs);
    int fd = is_target ? open_in_root(view->root, path) : -1;

    setfsuid(own_uid);
    setfsgid(own_gid);
    syscall(SYS_capset, &header, own);
    syscall(SYS_setgroups, n_groups, own_groups);
    return fd;
}
