#include "reader/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "format/printable.h"

static char *tell(const char *prefix, const char *format, va_list arguments)
{
    char raw[8192], shown[8192];
    vsnprintf(raw, sizeof raw, format, arguments);
    fprintf(stderr, "wtrace: %s%s\n", prefix, wt_printable(shown, sizeof shown, raw, sizeof raw));
    return g_strdup(shown);
}

int wt_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(tell("", format, arguments));
    va_end(arguments);
    return -1;
}

void wt_note(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(notes, tell("note: ", format, arguments));
    va_end(arguments);
}
