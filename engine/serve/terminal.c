#include "engine/serve/terminal.h"

#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool harmless(const struct terminal *terminal, wchar_t c)
{
    if (c == L'\n' || c == L'\t')
        return !terminal->one_line;
    bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return iswprint((wint_t)c) && !reorders;
}

static void release(struct terminal *terminal, bool at_end)
{
    while (terminal->n_held) {
        wchar_t c = 0;
        size_t size = mbrtowc(&c, terminal->held, terminal->n_held, &(mbstate_t){0});
        if (size == (size_t)-2 && !at_end && terminal->n_held < sizeof terminal->held)
            return;
        if (size <= terminal->n_held && harmless(terminal, c)) {
            fwrite(terminal->held, 1, size, terminal->out);
        } else {
            fprintf(terminal->out, "\\x%02x", (unsigned char)terminal->held[0]);
            size = 1;
        }
        terminal->n_held -= size;
        memmove(terminal->held, terminal->held + size, terminal->n_held);
    }
}

void terminal_write(struct terminal *terminal, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        terminal->held[terminal->n_held++] = text[i];
        release(terminal, false);
    }
}

void terminal_end_line(struct terminal *terminal)
{
    release(terminal, true);
    fputc('\n', terminal->out);
}
