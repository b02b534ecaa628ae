#include "reader/report/report.h"

#include <string.h>

#include "reader/diff/diff.h"
#include "reader/frames/summary.h"
#include "reader/report/charts.h"
#include "reader/why/why.h"
#include "reader/windows/summary.h"

#define LISTED_SLOW 12

/* The page's files, as strings. The build gives the assembler their folder. */
#define EMBED(name, files)                                                        \
    __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection\n"); \
    extern const char name[] __attribute__((visibility("hidden")))
#define FILE_(path) ".incbin \"" path "\"\n"

EMBED(wt_page_html, FILE_("page.html"));
EMBED(wt_page_css, FILE_("page.css"));
EMBED(wt_page_script, FILE_("dom.js") FILE_("charts.js") FILE_("run.js") FILE_("page.js"));

static void put_run(json_object *run, const struct wt_trace *trace,
                    const struct wt_findings *findings)
{
    wt_put(run, "summary",
           wt_run_is_frames(&trace->run) ? wt_frame_summary(trace)
                                         : wt_window_summary(trace, false));
    wt_put(run, "why", wt_why_json(trace, findings, LISTED_SLOW));
    wt_put_charts(run, &trace->run, &findings->breakdown);
}

/* Without a <, nothing in the data can end its script element. */
static void write_data(FILE *out, json_object *data)
{
    for (const char *c = wt_json_text(data); *c; c++) {
        if (*c == '<')
            fputs("\\u003c", out);
        else
            fputc(*c, out);
    }
}

/* Writes the page up to a marker, and returns what follows that. */
static const char *write_until(FILE *out, const char *page, const char *marker)
{
    const char *at = strstr(page, marker);
    fwrite(page, 1, (size_t)(at - page), out);
    return at + strlen(marker);
}

void wt_write_report(FILE *out, const struct wt_trace *traces, const struct wt_findings *findings,
                     const struct wt_diff *diff)
{
    json_object *data = json_object_new_object(), *runs = wt_put_array(data, "runs");
    wt_put_text(data, "version", WTRACE_VERSION);
    for (int i = 0; i < (diff ? 2 : 1); i++)
        put_run(wt_append_object(runs), &traces[i], &findings[i]);
    wt_put(data, "diff", diff ? wt_diff_json(traces, diff) : NULL);

    const char *page = write_until(out, wt_page_html, "/* style */");
    fputs(wt_page_css, out);
    page = write_until(out, page, "\"data goes here\"");
    write_data(out, data);
    page = write_until(out, page, "/* script */");
    fputs(wt_page_script, out);
    fputs(page, out);
    json_object_put(data);
}
