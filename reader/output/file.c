#include "reader/output/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader/message.h"

static int is_file(const char *path, const struct stat *file)
{
    struct stat other;
    if (!path || (strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other)))
        return 0;
    return other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

int wt_check_output(const char *path, const struct wt_trace *trace)
{
    struct stat file;
    if (trace && strcmp(path, "-") != 0 && !stat(path, &file) &&
        (is_file(trace->path, &file) || is_file(trace->context.path, &file)))
        return wt_fail("will not write %s: it is an input; name another file", path);
    return 0;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_partial(struct wt_file *file, const struct stat *earlier)
{
    if (earlier && access(file->path, W_OK))
        return NULL;
    file->target = earlier ? realpath(file->path, NULL) : strdup(file->path);
    if (!file->target)
        return NULL;
    size_t size = strlen(file->target) + sizeof ".XXXXXX";
    file->partial = g_malloc(size);
    snprintf(file->partial, size, "%s.XXXXXX", file->target);
    int fd = mkstemp(file->partial);
    if (fd < 0)
        return NULL;
    fchmod(fd, earlier ? earlier->st_mode & 0777 : new_file_mode());
    return fdopen(fd, "w");
}

static int release(struct wt_file *file, int status)
{
    free(file->target);
    free(file->partial);
    return status;
}

static int cannot_write(const struct wt_file *file)
{
    return wt_fail("cannot write %s: %s", file->path, strerror(errno));
}

int wt_file_open(struct wt_file *file, const char *path, const struct wt_trace *first,
                 const struct wt_trace *second)
{
    *file = (struct wt_file){.path = path, .out = stdout};
    if (!strcmp(path, "-"))
        return 0;
    struct stat earlier;
    int exists = !stat(path, &earlier);
    if (wt_check_output(path, first) || wt_check_output(path, second))
        return -1;
    if (exists && !S_ISREG(earlier.st_mode))
        file->out = fopen(path, "we");
    else
        file->out = open_partial(file, exists ? &earlier : NULL);
    return file->out ? 0 : release(file, cannot_write(file));
}

int wt_file_close(struct wt_file *file, int status)
{
    if (file->out == stdout) /* checked when the program ends */
        return status;
    int failed = fflush(file->out) || ferror(file->out);
    failed |= fclose(file->out) != 0;
    if (!status && (failed || (file->partial && rename(file->partial, file->target))))
        status = cannot_write(file);
    if (status && file->partial)
        unlink(file->partial);
    return release(file, status);
}
