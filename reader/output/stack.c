#include "reader/output/stack.h"

#include <string.h>

#define MAX_FRAMES 32
#define MAX_FRAME_TEXT 256

static int says_little(const char *frame)
{
    static const char *const runtimes[] = {"libc.so", "libc-2", "libpthread", "libstdc++",
                                           "libgomp", "libomp", "ld-linux",   "[vdso]"};
    for (size_t i = 0; i < WT_COUNT_OF(runtimes); i++)
        if (strstr(frame, runtimes[i]))
            return 1;
    return frame[0] == '?' || !strncmp(frame, "0x", 2);
}

void wt_put_stack(json_object *object, const char *text)
{
    json_object *frames = wt_put(object, "stack", wt_array()), *where = NULL;
    while (*text && wt_length(frames) < MAX_FRAMES) {
        size_t length = strcspn(text, "\n");
        json_object *frame = wt_text(text, length < MAX_FRAME_TEXT ? length : MAX_FRAME_TEXT);
        wt_append(frames, frame);
        if (!where && !says_little(json_object_get_string(frame)))
            where = frame;
        text += length + (text[length] == '\n');
    }
    wt_put(object, "where", json_object_get(where ? where : wt_get(frames, "0")));
}
