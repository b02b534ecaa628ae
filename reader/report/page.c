#include "reader/report/page.h"

#include <string.h>

#include "format/causes.h"

#define MOST_DATA_BYTES 4.5e6 /* which leaves the page under 5 MB */
#define LEAST_ROOM 0.01

/* The page's files, as strings. The build joins them, and gives the assembler their folder. */
#define EMBED(name, path)                                                                      \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection\n"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(wt_page_html, "page.html");
EMBED(wt_page_css, "page.css");
EMBED(wt_page_script, "page.js");

/* Without a <, nothing in the data can end its script element. */
static GString *make_data(wt_page_filler *fill, const void *source, double room)
{
    json_object *data = json_object_new_object(), *words = wt_put_object(data, "cause_words");
    wt_put_text(data, "version", WTRACE_VERSION);
    fill(data, source, room);
    for (uint32_t cause = 0; cause < WT_MAX_CAUSES; cause++)
        wt_put_text(words, wt_cause(cause)->name, wt_cause(cause)->phrase);
    GString *text = g_string_new(NULL);
    for (const char *c = wt_json_text(data); *c; c++) {
        if (*c == '<')
            g_string_append(text, "\\u003c");
        else
            g_string_append_c(text, *c);
    }
    json_object_put(data);
    return text;
}

/* Writes the page up to a marker and `text` in its place, and returns what follows. */
static const char *write_at(FILE *out, const char *page, const char *marker, const char *text)
{
    const char *at = strstr(page, marker);
    fwrite(page, 1, (size_t)(at - page), out);
    fputs(text, out);
    return at + strlen(marker);
}

void wt_write_page(FILE *out, wt_page_filler *fill, const void *source)
{
    double room = 1;
    GString *data = make_data(fill, source, room);
    while ((double)data->len > MOST_DATA_BYTES && room > LEAST_ROOM) {
        room *= 0.8 * MOST_DATA_BYTES / (double)data->len;
        g_string_free(data, TRUE);
        data = make_data(fill, source, room);
    }
    const char *page = write_at(out, wt_page_html, "/* style */", wt_page_css);
    page = write_at(out, page, "\"data goes here\"", data->str);
    fputs(write_at(out, page, "/* script */", wt_page_script), out);
    g_string_free(data, TRUE);
}
