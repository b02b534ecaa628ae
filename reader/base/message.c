#include "reader/base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reader/text.h"

static char *tell(const char *prefix, const char *format, va_list arguments)
{
    char raw[8192], shown[8192];
    vsnprintf(raw, sizeof raw, format, arguments);
    fprintf(stderr, "wtrace: %s%s\n", prefix, wt_printable(shown, sizeof shown, raw, sizeof raw));
    return wt_must(strdup(shown));
}

int wt_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(tell("", format, arguments));
    va_end(arguments);
    return -1;
}

void wt_note(struct wt_vec *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WT_ADD(notes, char *) = tell("note: ", format, arguments);
    va_end(arguments);
}

void wt_strings_free(struct wt_vec *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(WT_AT(strings, char *, i));
    wt_vec_free(strings);
}
