#include "loader/sinks/out_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/message.h"
#include "loader/process/caller.h"
#include "loader/signals.h"
#include "loader/sinks/page_cache.h"

#define PATIENCE_MS 2000 /* with a pipe that nobody reads, once we are asked to stop */

/* Why `path` could not be made, renamed or replaced, as an errno; 0 if it could. */
static int obstacle_in_folder(const char *path)
{
    char *copy = g_strdup(path);
    const char *name = dirname(copy);
    struct stat folder, file;
    uid_t uid = wt_caller() ? wt_caller()->uid : geteuid();
    int error = 0;
    if (faccessat(AT_FDCWD, name, W_OK | X_OK, AT_EACCESS) || stat(name, &folder))
        error = errno;
    else if (uid && folder.st_mode & S_ISVTX && folder.st_uid != uid && !lstat(path, &file) &&
             file.st_uid != uid)
        error = EPERM; /* in a folder like /tmp, only its owner may move a file */
    g_free(copy);
    return error;
}

static int check_replaceable(const char *path)
{
    int error = obstacle_in_folder(path);
    if (!error)
        return 0;
    if ((error == EACCES || error == EPERM) && wt_caller())
        return wt_fail("cannot create %s: %s; under %s, files are written with your own rights",
                       path, strerror(error), wt_caller()->tool);
    return wt_fail("cannot create %s: %s", path, strerror(error));
}

static int check(const char *path, const char *old_path)
{
    struct stat there;
    if (!strcmp(path, "-"))
        return isatty(STDOUT_FILENO) ? wt_fail("will not write a trace to a terminal; give -o FILE")
                                     : 1;
    if (lstat(path, &there))
        return check_replaceable(path);
    if (S_ISREG(there.st_mode))
        return check_replaceable(path) || check_replaceable(old_path) ? -1 : 0;
    if (S_ISLNK(there.st_mode))
        return wt_fail("%s is a symbolic link, which the tracer does not follow; name the file "
                       "itself, or - for standard output",
                       path);
    if (S_ISFIFO(there.st_mode) || S_ISCHR(there.st_mode))
        return 1;
    return wt_fail("%s is %s; give -o a file name", path,
                   S_ISDIR(there.st_mode) ? "a folder" : "no file, pipe or terminal");
}

int wt_out_file_check(const char *path, const char *old_path)
{
    wt_use_callers_rights();
    int result = check(path, old_path);
    wt_use_own_rights();
    return result;
}

static int open_special(const char *path)
{
    if (!strcmp(path, "-"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat opened;
    int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, &opened) || !(S_ISFIFO(opened.st_mode) || S_ISCHR(opened.st_mode)))) {
        close(fd); /* it was swapped since we looked */
        errno = EEXIST;
        return -1;
    }
    return fd;
}

/* O_EXCL follows no link, so whatever is planted after the rename makes this fail. */
static int open_new(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
}

static int create(struct wt_out_file *file, const char *path, const char *old_path)
{
    int special = check(path, old_path);
    if (special < 0)
        return -1;
    if (!special && rename(path, old_path) && errno != ENOENT)
        return wt_fail("cannot keep %s as %s: %s", path, old_path, strerror(errno));
    int fd = special ? open_special(path) : open_new(path);
    if (fd < 0)
        return wt_fail("cannot create %s: %s", path, strerror(errno));
    *file = (struct wt_out_file){.path = g_strdup(path), .fd = fd, .regular = !special};
    return 0;
}

int wt_out_file_create(struct wt_out_file *file, const char *path, const char *old_path)
{
    wt_use_callers_rights();
    int result = create(file, path, old_path);
    wt_use_own_rights();
    return result;
}

char *wt_out_file_room(struct wt_out_file *file, size_t size)
{
    if (file->capacity - file->used < size) {
        file->capacity = 2 * (file->used + size);
        file->buffer = g_realloc(file->buffer, file->capacity);
    }
    return file->buffer + file->used;
}

void wt_out_file_add(struct wt_out_file *file, const void *bytes, size_t size)
{
    memcpy(wt_out_file_room(file, size), bytes, size);
    file->used += size;
}

static ssize_t write_some(const struct wt_out_file *file, const char *bytes, size_t size)
{
    if (file->regular || !wt_stop_requested())
        return write(file->fd, bytes, size);
    if (!poll(&(struct pollfd){file->fd, POLLOUT, 0}, 1, PATIENCE_MS)) {
        errno = ETIMEDOUT;
        return -1;
    }
    return write(file->fd, bytes, size < 4096 ? size : 4096); /* what a pipe takes at once */
}

int wt_out_file_flush(struct wt_out_file *file)
{
    size_t size = file->used;
    file->used = 0;
    for (size_t done = 0; done < size;) {
        ssize_t more = write_some(file, file->buffer + done, size - done);
        if (more < 0 && errno != EINTR) {
            int error = errno;
            if (file->regular && ftruncate(file->fd, file->whole))
                wt_inform("%s ends in a torn record: %s", file->path, strerror(errno));
            errno = error;
            return -1;
        }
        done += more < 0 ? 0 : (size_t)more;
    }
    if (file->regular)
        wt_page_cache_shed(file->fd, file->whole, file->whole + (off_t)size);
    file->whole += (off_t)size;
    return 0;
}

int wt_out_file_close(struct wt_out_file *file)
{
    bool was_open = file->path;
    int fd = file->fd;
    g_free(file->path);
    g_free(file->buffer);
    *file = (struct wt_out_file){0};
    return was_open ? close(fd) : 0;
}
