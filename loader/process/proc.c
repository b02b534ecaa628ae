#include "loader/process/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ssize_t wt_proc_read(pid_t pid, const char *name, char *text, size_t size)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    text[0] = '\0';
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    ssize_t length = read(fd, text, size - 1);
    int error = errno;
    close(fd);
    text[length < 0 ? 0 : length] = '\0';
    errno = error;
    return length;
}

long wt_proc_status(pid_t pid, const char *key)
{
    char path[64], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    FILE *status = fopen(path, "re");
    if (!status)
        return -1;
    long value = -1;
    for (size_t size = 0; value < 0 && getline(&line, &size, status) > 0;)
        if (!strncmp(line, key, strlen(key)) && strchr(line, '\t'))
            value = strtol(strrchr(line, '\t'), NULL, 10);
    free(line);
    fclose(status);
    return value;
}

void wt_proc_comm(pid_t pid, char *comm, size_t size)
{
    ssize_t length = wt_proc_read(pid, "comm", comm, size);
    if (length > 0 && comm[length - 1] == '\n')
        comm[length - 1] = '\0';
}

void wt_proc_exe(pid_t pid, char *path, size_t size)
{
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    ssize_t length = readlink(link, path, size - 1);
    path[length < 0 ? 0 : length] = '\0';
}

pid_t wt_proc_find(const char *folder, bool (*visit)(pid_t id, void *context), void *context)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return 0;
    pid_t found = 0;
    for (const struct dirent *entry; !found && (entry = readdir(entries));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0 && visit(id, context))
            found = id;
    }
    closedir(entries);
    return found;
}

struct child_visit {
    bool (*visit)(pid_t id, void *context);
    void *context;
};

static bool visit_children(pid_t thread, void *context)
{
    const struct child_visit *each = context;
    char name[64], list[16384], *at = list;
    snprintf(name, sizeof name, "task/%d/children", thread);
    wt_proc_read(thread, name, list, sizeof list);
    for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
        each->visit(child, each->context);
    return false;
}

void wt_proc_each_child(pid_t pid, bool (*visit)(pid_t id, void *context), void *context)
{
    char threads[64];
    snprintf(threads, sizeof threads, "/proc/%d/task", pid);
    wt_proc_find(threads, visit_children, &(struct child_visit){visit, context});
}
