#include "loader/probes/names.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>

#define LONGEST_MANGLED 1024
#define LONGEST_DEMANGLED 4096

struct output {
    GString *text;
    jmp_buf when_full;
};

/* A name can refer to its own parts, so each dozen bytes can double what it prints. The demanglers
 * have no other way to be stopped, and in this form they keep their state on the stack. */
static void append(const char *piece, size_t size, void *context)
{
    struct output *output = context;
    g_string_append_len(output->text, piece, (gssize)size);
    if (output->text->len > LONGEST_DEMANGLED)
        longjmp(output->when_full, 1);
}

static bool demangle(const char *name, struct output *output)
{
    if (setjmp(output->when_full))
        return true;
    if (rust_demangle_callback(name, DMGL_AUTO, append, output))
        return true;
    g_string_truncate(output->text, 0);
    return cplus_demangle_v3_callback(name, DMGL_AUTO, append, output);
}

char *wt_demangle(const char *symbol)
{
    char *name = g_strndup(symbol, LONGEST_MANGLED);
    struct output output = {.text = g_string_new(NULL)};
    if (!demangle(name, &output))
        g_string_assign(output.text, name);
    g_free(name);
    return g_string_free(output.text, FALSE);
}
