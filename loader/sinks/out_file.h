/* A file that root writes for a user: made with that user's rights, without following a link, and
 * never left with a torn record at its end. */
#ifndef WT_LOADER_OUT_FILE_H
#define WT_LOADER_OUT_FILE_H

#include <stdbool.h>
#include <sys/types.h>

struct wt_out_file {
    char *path;
    int fd;
    bool regular;
    off_t whole; /* bytes written, all in whole records */
    char *buffer;
    size_t used, capacity;
};

/* Says why, if wt_out_file_create() would fail. Changes nothing. 1 for a pipe, a device or "-". */
int wt_out_file_check(const char *path, const char *old_path);

/* Makes `path`, after renaming an earlier file of that name to `old_path`. A pipe or a device is
 * opened as it is. Says why on failure. */
int wt_out_file_create(struct wt_out_file *file, const char *path, const char *old_path);

/* Room for `size` more bytes; add what is used to file->used. */
char *wt_out_file_room(struct wt_out_file *file, size_t size);
void wt_out_file_add(struct wt_out_file *file, const void *bytes, size_t size);

/* Writes all of the buffer, or takes back the part that went and returns -1 with errno. */
int wt_out_file_flush(struct wt_out_file *file);

/* Does not flush. -1 with errno if the kernel reports a late write error. */
int wt_out_file_close(struct wt_out_file *file);

#endif
