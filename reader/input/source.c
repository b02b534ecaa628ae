#include "reader/input/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "reader/message.h"

int wt_source_open(struct wt_source *source, const char *path)
{
    int is_stdin = !strcmp(path, "-");
    *source = (struct wt_source){.name = is_stdin ? "standard input" : path};
    source->file = is_stdin ? gzdopen(STDIN_FILENO, "rb") : gzopen(path, "rbe");
    if (!source->file)
        return -1;
    source->at = source->end = source->buffer = g_malloc0(WT_SOURCE_BUFFER + 1);
    return 0;
}

void wt_source_close(struct wt_source *source)
{
    if (source->file)
        gzclose(source->file);
    g_free(source->buffer);
    *source = (struct wt_source){0};
}

static void end(struct wt_source *source)
{
    int cause = errno, error;
    gzerror(source->file, &error);
    source->ended = 1;
    source->cut_short = error == Z_BUF_ERROR;
    source->failed = error != Z_OK && !source->cut_short;
    if (source->failed)
        wt_fail("cannot read %s: %s", source->name,
                error == Z_ERRNO ? strerror(cause) : "its gzip data is damaged");
}

void wt_source_fill(struct wt_source *source)
{
    if (source->ended)
        return;
    size_t left = wt_source_left(source), room = WT_SOURCE_BUFFER - left;
    source->at = memmove(source->buffer, source->at, left);
    int got = gzread(source->file, source->at + left, (unsigned)room);
    if (got < (int)room)
        end(source);
    source->end = source->at + left + (got > 0 ? got : 0);
    *source->end = '\0';
}

int wt_source_begins(struct wt_source *source, const char *prefix)
{
    return wt_source_has(source, strlen(prefix)) && !memcmp(source->at, prefix, strlen(prefix));
}
