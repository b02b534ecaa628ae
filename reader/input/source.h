/* A file or standard input, plain or gzip, read once through a fixed buffer. */
#ifndef WT_READER_INPUT_SOURCE_H
#define WT_READER_INPUT_SOURCE_H

#include <stddef.h>
#include <zlib.h>

#define WT_SOURCE_BUFFER ((size_t)256 * 1024)

struct wt_source {
    const char *name; /* for messages; the caller's */
    gzFile file;
    char *buffer;
    char *at, *end; /* the bytes read and not yet used; *end is NUL */
    int ended;      /* a file that grows after this is not read further */
    int failed;     /* and the user has been told */
    int cut_short;  /* the gzip stream has no end */
};

/* "-" is standard input. Returns -1 with errno set, and says nothing. */
int wt_source_open(struct wt_source *source, const char *path);
void wt_source_close(struct wt_source *source);

/* Moves the unused bytes to the buffer's start, which is aligned for any type, and fills it. */
void wt_source_fill(struct wt_source *source);

static inline size_t wt_source_left(const struct wt_source *source)
{
    return (size_t)(source->end - source->at);
}

/* Whether `size` bytes, at most WT_SOURCE_BUFFER, are now at `at`. */
static inline int wt_source_has(struct wt_source *source, size_t size)
{
    if (wt_source_left(source) < size)
        wt_source_fill(source);
    return wt_source_left(source) >= size;
}

int wt_source_begins(struct wt_source *source, const char *prefix);

#endif
