#include "loader/process/origin.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loader/process/proc.h"

/* The strings of /proc/PID/NAME, or NULL. */
static char **read_strings(pid_t pid, const char *name)
{
    char *path = g_strdup_printf("/proc/%d/%s", pid, name), *text;
    gsize size;
    bool is_read = g_file_get_contents(path, &text, &size, NULL);
    g_free(path);
    if (!is_read)
        return NULL;
    GPtrArray *strings = g_ptr_array_new();
    for (const char *at = text; at < text + size; at += strlen(at) + 1)
        g_ptr_array_add(strings, g_strdup(at));
    g_ptr_array_add(strings, NULL);
    g_free(text);
    return (char **)g_ptr_array_free(strings, FALSE);
}

static bool is_named(pid_t pid, const char *name)
{
    char comm[32];
    wt_proc_comm(pid, comm, sizeof comm);
    return !strcmp(comm, name);
}

/* sudo stays as our parent, and so does doas where it has PAM. pkexec becomes us, which leaves the
 * process that ran it. */
static pid_t find_above(uid_t caller)
{
    for (pid_t pid = getppid(); pid > 1; pid = (pid_t)wt_proc_status(pid, "PPid:"))
        if (is_named(pid, "sudo") || is_named(pid, "doas") || wt_proc_status(pid, "Uid:") == caller)
            return pid;
    return 0;
}

struct search {
    uid_t caller;
    char **arguments; /* ours */
    pid_t any;
};

static bool ends_with(char **words, char **ending)
{
    guint count = words ? g_strv_length(words) : 0, wanted = g_strv_length(ending);
    return count > wanted &&
           g_strv_equal((const char *const *)words + count - wanted, (const char *const *)ending);
}

static bool is_our_run0(pid_t pid, void *context)
{
    struct search *search = context;
    if (!is_named(pid, "run0") || wt_proc_status(pid, "Uid:") != search->caller)
        return false;
    char **words = read_strings(pid, "cmdline");
    bool is_ours = search->arguments && ends_with(words, search->arguments + 1);
    g_strfreev(words);
    search->any = pid;
    return is_ours;
}

/* run0 has the service manager start us, and waits elsewhere. If it started a shell, none has our
 * arguments, and any of the caller's will do. */
static pid_t find_run0(uid_t caller)
{
    struct search search = {caller, read_strings(getpid(), "cmdline"), 0};
    pid_t ours = wt_proc_find("/proc", is_our_run0, &search);
    g_strfreev(search.arguments);
    return ours ? ours : search.any;
}

char **wt_origin_environment(uid_t caller)
{
    pid_t origin = find_above(caller);
    origin = origin ? origin : find_run0(caller);
    return origin ? read_strings(origin, "environ") : NULL;
}

/* What the tool, or PAM under it, sets to describe root and root's session. */
static const char *const of_root[] = {"SHELL",
                                      "MAIL",
                                      "XDG_RUNTIME_DIR",
                                      "XDG_SESSION_ID",
                                      "XDG_SESSION_TYPE",
                                      "XDG_SESSION_CLASS",
                                      "DBUS_SESSION_BUS_ADDRESS"};

void wt_origin_restore(char **environment)
{
    for (size_t i = 0; environment && i < G_N_ELEMENTS(of_root); i++)
        unsetenv(of_root[i]);
    for (char **entry = environment; entry && *entry; entry++) {
        char *value = strchr(*entry, '=');
        if (!value)
            continue;
        *value++ = '\0';
        setenv(*entry, value, !strcmp(*entry, "PATH"));
    }
    g_strfreev(environment);
}
