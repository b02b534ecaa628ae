#include "reader/input/cursor.h"

#include <errno.h>
#include <string.h>

#include "reader/base/vec.h"

#define SIZE_(NAME, number, name) [number] = sizeof(struct wt_ctx_##name),

static const size_t struct_sizes[] = {WT_CTX_KINDS(SIZE_)};

const char *wt_cursor_open(struct wt_cursor *cursor, const char *path, uint64_t limit)
{
    struct wt_ctx_header header;
    *cursor = (struct wt_cursor){.limit = limit};
    if (wt_source_open(&cursor->source, path))
        return strerror(errno);
    if (!wt_source_has(&cursor->source, sizeof header))
        return "it has no whole header";
    memcpy(&header, cursor->source.at, sizeof header);
    cursor->source.at += sizeof header;
    if (memcmp(header.magic, WT_CTX_MAGIC, sizeof header.magic) != 0)
        return "wtrace-bpf did not write it";
    return header.version == WT_CTX_VERSION ? NULL : "its version needs a newer wtrace";
}

void wt_cursor_close(struct wt_cursor *cursor)
{
    wt_source_close(&cursor->source);
}

static void take(struct wt_cursor *cursor, struct wt_ctx_head head, const char *body)
{
    size_t whole = struct_sizes[head.kind], given = head.size < whole ? head.size : whole;
    char *record = (char *)&cursor->capture;
    memcpy(record, body, given);
    memset(record + given, 0, whole - given);
    cursor->kind = head.kind;
    cursor->text = body + given;
    cursor->text_size = head.size - given;
}

int wt_cursor_next(struct wt_cursor *cursor, unsigned kinds)
{
    struct wt_source *source = &cursor->source;
    struct wt_ctx_head head;
    while (cursor->read < cursor->limit && wt_source_has(source, sizeof head)) {
        memcpy(&head, source->at, sizeof head);
        if (!wt_source_has(source, sizeof head + head.size))
            break;
        const char *body = source->at + sizeof head;
        source->at += sizeof head + head.size;
        cursor->read++;
        if (head.kind && head.kind < WT_COUNT_OF(struct_sizes) && kinds >> head.kind & 1) {
            take(cursor, head, body);
            return 1;
        }
    }
    return 0;
}
