/* The input is a .ctx. It is read beside a small trace of the kind that it names, and is made to
 * name that trace, which a fuzzer could never do by chance. */
#include <string.h>
#include <xxhash.h>

#include "format/ctx.h"
#include "format/rows.h"
#include "format/window.h"
#include "tests/reader/every_command.h"

#define WINDOWS 12
#define FIRST_FRAME "frame,3,80000,4,0"

struct ctx_start {
    struct wt_ctx_header header;
    struct wt_ctx_head capture_head;
    struct wt_ctx_capture capture;
    struct wt_ctx_head id_head;
    struct wt_ctx_trace_id id;
} __attribute__((packed));

static const char rows[] =
    WT_ROWS_HEADER FIRST_FRAME "\n"
                               "8,3,1,1031000,0,00000000000000aa,0000000000000000,0,1,0,0,0\n"
                               "1,3,2,1060000,0,0000000000000004,00000000000000bb,7,1031000,"
                               "1050000,1059000,1060000\n"
                               "13,3,2,1061000,0,00000000000000cc,0000000000000000,2,1000000,"
                               "1001000,1050000,1\n"
                               "9,3,3,1109000,0,0000000000000000,0000000000000000,0,5,45000,9,1\n";

static struct bytes make_windows(void)
{
    static struct {
        struct wt_window_header header;
        struct wt_window records[WINDOWS];
    } file = {.header = WT_WINDOW_HEADER_INIT};
    for (int i = 0; i < WINDOWS; i++) {
        double ms = i == 3 ? 80 : 10;
        file.records[i] = (struct wt_window){
            .win = i, .T = 1, .flags = i ? 0 : WTRACE_WITH_PROMPT, .total = ms, .run = ms};
    }
    return (struct bytes){&file, sizeof file};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ctx_start start;
    size_t taken = size < sizeof start ? size : sizeof start;
    memset(&start, 0, sizeof start);
    memcpy(&start, data, taken);
    struct bytes trace = {rows, sizeof rows - 1};
    start.id.hash = XXH3_64bits(FIRST_FRAME, strlen(FIRST_FRAME));
    if (start.capture.trace_kind != WT_TRACE_ROWS) {
        trace = make_windows();
        start.id.hash = XXH3_64bits((const char *)trace.data + sizeof(struct wt_window_header),
                                    sizeof(struct wt_window));
    }
    run_every_command(trace, (struct bytes){&start, taken},
                      (struct bytes){data + taken, size - taken});
    return 0;
}
