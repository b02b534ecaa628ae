#include "loader/message.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "format/printable.h"

static bool progress_shown;

static void put(const char *before, int columns, const char *after, const char *format,
                va_list arguments)
{
    char raw[2048], line[2048];
    vsnprintf(raw, sizeof raw, format, arguments);
    fprintf(stderr, "%s%s%.*s%s", progress_shown ? "\r\033[K" : "", before, columns,
            wt_printable(line, sizeof line, raw, sizeof raw), after);
    progress_shown = !*after;
}

#define PUT(before, columns, after)                     \
    do {                                                \
        va_list arguments;                              \
        va_start(arguments, format);                    \
        put(before, columns, after, format, arguments); \
        va_end(arguments);                              \
    } while (0)

void wt_inform(const char *format, ...)
{
    PUT("", -1, "\n");
}

int wt_fail(const char *format, ...)
{
    PUT("wtrace-bpf: ", -1, "\n");
    return -1;
}

void wt_progress(const char *format, ...)
{
    struct winsize size;
    if (!ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && tcgetpgrp(STDERR_FILENO) == getpgrp())
        PUT("", size.ws_col - 1, "");
}
