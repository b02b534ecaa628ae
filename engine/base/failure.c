#include "engine/base/failure.h"

#include <stdarg.h>
#include <string.h>

#include "engine/serve/terminal.h"

void failure_set(struct failure *failure, const char *format, ...)
{
    struct failure next; /* the old text may be an argument */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *failure = next;
}

void failure_print(const struct failure *failure)
{
    struct terminal terminal = {.out = stderr, .one_line = true};
    fputs("wtrace-engine: ", stderr);
    terminal_write(&terminal, failure->text, strlen(failure->text));
    terminal_end_line(&terminal);
}
