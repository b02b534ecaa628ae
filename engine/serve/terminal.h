/* Writes text that is not trusted: controls and broken UTF-8 come out as \xNN.
 * LC_CTYPE must be a UTF-8 locale, or all but ASCII is escaped. */
#ifndef ENGINE_TERMINAL_H
#define ENGINE_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

struct terminal {
    FILE *out;
    bool one_line; /* escape newlines and tabs too */
    char held[8];  /* the start of a character that the next write may finish */
    size_t n_held;
};

void terminal_write(struct terminal *terminal, const char *text, size_t size);
void terminal_end_line(struct terminal *terminal);

#endif
