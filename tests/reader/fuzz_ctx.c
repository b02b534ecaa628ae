/* The input is the records of a .ctx. They are read beside a small trace, after a start that names
 * that trace, which a fuzzer could never do by chance. */
#include <string.h>
#include <xxhash.h>

#include "format/ctx_encode.h"
#include "format/rows.h"
#include "format/window.h"
#include "tests/reader/every_command.h"

#define WINDOWS 12
#define FIRST_FRAME "frame,3,80000,4,0"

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

/* The first byte chooses the trace's kind and the version; the records follow. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct bytes trace = data[0] & 1 ? (struct bytes){rows, sizeof rows - 1} : make_windows();
    uint32_t kind = data[0] & 1 ? WT_TRACE_ROWS : WT_TRACE_WINDOWS;
    struct wt_ctx_trace_id id = {
        data[0] & 1 ? XXH3_64bits(FIRST_FRAME, strlen(FIRST_FRAME))
                    : XXH3_64bits((const char *)trace.data + sizeof(struct wt_window_header),
                                  sizeof(struct wt_window))};
    struct wt_ctx_header header = {WT_CTX_MAGIC, data[0] & 2 ? 1 : WT_CTX_VERSION};
    static uint8_t start[4 * WT_CTX_MAX_ENCODED];
    uint8_t *end = mempcpy(start, &header, sizeof header);
    if (header.version == 1) {
        end =
            mempcpy(mempcpy(end, (uint16_t[]){WT_CTX_CAPTURE, sizeof kind}, 4), &kind, sizeof kind);
        end = mempcpy(mempcpy(end, (uint16_t[]){WT_CTX_TRACE_ID, sizeof id}, 4), &id, sizeof id);
    } else {
        for (uint32_t cause = 0; cause < WT_N_CAUSES; cause++)
            end +=
                wt_ctx_encode(end, WT_CTX_CAUSE, &(struct wt_ctx_cause){cause, *wt_cause(cause)});
        end += wt_ctx_encode(end, WT_CTX_CAPTURE,
                             &(struct wt_ctx_capture){.trace_kind = kind, .watched = ~0U});
        end += wt_ctx_encode(end, WT_CTX_TRACE_ID, &id);
    }
    run_every_command(trace, (struct bytes){start, (size_t)(end - start)},
                      (struct bytes){data + 1, size - 1});
    return 0;
}
