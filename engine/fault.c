#include "engine/fault.h"

#include <stdarg.h>
#include <string.h>

#include "engine/terminal.h"

void fault_set(struct fault *fault, const char *format, ...)
{
    struct fault next; /* the old text may be an argument */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *fault = next;
}

void fault_print(const struct fault *fault)
{
    struct terminal terminal = {.out = stderr, .one_line = true};
    fputs("wtrace-engine: ", stderr);
    terminal_write(&terminal, fault->text, strlen(fault->text));
    terminal_end_line(&terminal);
}
