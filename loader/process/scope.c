#include "loader/process/scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loader/process/proc.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define SHORT_ID 12 /* of a container, as its runtime shows it */

char *wt_cgroup_folder(const char *path)
{
    char *procs = g_build_filename(path, "cgroup.procs", NULL);
    bool is_whole = g_str_has_prefix(path, CGROUP_ROOT) || !access(procs, F_OK);
    g_free(procs);
    return g_build_filename(is_whole ? "" : CGROUP_ROOT, path, NULL);
}

static bool add(pid_t pid, void *pids)
{
    g_hash_table_add(pids, GINT_TO_POINTER(pid));
    return false;
}

static void add_cgroup(GHashTable *pids, const char *folder)
{
    GDir *entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        char *path = g_build_filename(folder, name, NULL), *list = NULL;
        if (strcmp(name, "cgroup.procs") != 0)
            add_cgroup(pids, path);
        else if (g_file_get_contents(path, &list, NULL, NULL))
            for (char *at = list; *at && at[1];)
                add((pid_t)strtol(at, &at, 10), pids);
        g_free(list);
        g_free(path);
    }
    g_clear_pointer(&entries, g_dir_close);
}

GHashTable *wt_list_processes(const char *cgroup_folder)
{
    GHashTable *pids = g_hash_table_new(NULL, NULL);
    if (cgroup_folder)
        add_cgroup(pids, cgroup_folder);
    else
        wt_proc_find("/proc", add, pids);
    g_hash_table_remove(pids, NULL); /* those outside our pid namespace */
    return pids;
}

void wt_unit_in(const char *cgroups, char *unit, size_t size)
{
    /* A container's id anywhere; or else the innermost service or scope. */
    static const char *const patterns[] = {
        "[-/]([0-9a-f]{" G_STRINGIFY(SHORT_ID) "})[0-9a-f]{52}\\b",
        "/([^/\\n]+\\.(?:service|scope))(?![^\\n]*\\.(?:service|scope))"};
    *unit = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(patterns) && !*unit; i++) {
        char **parts = g_regex_split_simple(patterns[i], cgroups, G_REGEX_RAW, 0);
        g_strlcpy(unit, g_strv_length(parts) > 1 ? parts[1] : "", size);
        g_strfreev(parts);
    }
}

void wt_unit_of_process(pid_t pid, char *unit, size_t size)
{
    char cgroups[8192];
    wt_proc_read(pid, "cgroup", cgroups, sizeof cgroups);
    wt_unit_in(cgroups, unit, size);
}
