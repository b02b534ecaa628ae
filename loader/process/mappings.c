#include "loader/process/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* "start-end rwxp offset major:minor inode path" */
static bool parse(char *line, struct wt_mapping *mapping, uint64_t *offset)
{
    char *at;
    mapping->start = strtoull(line, &at, 16);
    mapping->end = strtoull(at + 1, &at, 16);
    if (strlen(at) < 6)
        return false;
    mapping->executable = at[3] == 'x';
    *offset = strtoull(at + 5, &at, 16);
    mapping->dev = strtoull(at, &at, 16) << 20;
    mapping->dev |= strtoull(at + 1, &at, 16);
    mapping->ino = strtoull(at, &at, 10);
    at[strcspn(at, "\n")] = '\0';
    mapping->path = at + strspn(at, " ");
    return mapping->ino || !strcmp(mapping->path, "[vdso]");
}

int wt_each_mapping(pid_t thread, void (*visit)(const struct wt_mapping *mapping, void *context),
                    void *context)
{
    char path[64], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/maps", thread);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return -1;
    struct wt_mapping mapping = {.thread = thread};
    uint64_t offset, previous_ino = 0, executables = 0;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        if (!parse(line, &mapping, &offset))
            continue;
        if (mapping.ino != previous_ino || !mapping.ino)
            mapping.base = mapping.start - offset;
        previous_ino = mapping.ino;
        if (!mapping.executable || ++executables <= WT_MAX_BINARIES)
            visit(&mapping, context);
    }
    free(line);
    fclose(maps);
    return 0;
}

int wt_reopen_regular(int handle, uint64_t ino)
{
    if (handle < 0)
        return -1;
    char again[64];
    struct stat file;
    snprintf(again, sizeof again, "/proc/self/fd/%d", handle);
    errno = EINVAL;
    bool is_it = !fstat(handle, &file) && S_ISREG(file.st_mode) && (!ino || file.st_ino == ino);
    int fd = is_it ? open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1, error = errno;
    close(handle);
    errno = error;
    return fd;
}

/* The path is in our own root for a `thread` of 0. */
static int open_by_path(const struct wt_mapping *mapping)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/proc/%d/root%s", mapping->thread, mapping->path);
    return wt_reopen_regular(open(mapping->thread ? path : mapping->path, O_PATH | O_CLOEXEC),
                             mapping->ino);
}

/* Another file may have taken its place since the list was read. Some file systems have a second
 * inode behind the one that is listed. */
static bool is_mapped_file(int fd, const struct wt_mapping *mapping)
{
    struct stat file;
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return (!fstat(fd, &file) && file.st_ino == mapping->ino) ||
           (readlink(link, path, sizeof path - 1) > 0 && !strcmp(path, mapping->path));
}

/* map_files needs a capability; `--list` shows a user their own programs without one. */
int wt_mapping_open(const struct wt_mapping *mapping)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->thread,
             mapping->start, mapping->end);
    int fd = wt_reopen_regular(open(path, O_PATH | O_CLOEXEC), 0);
    if (fd < 0 ? errno == EINVAL : is_mapped_file(fd, mapping))
        return fd;
    if (fd >= 0)
        close(fd);
    return open_by_path(mapping);
}
