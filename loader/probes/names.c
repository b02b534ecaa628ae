#include "loader/probes/names.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

#define LONGEST_MANGLED 1024 /* demangling can take time and memory far beyond a name's length */

char *wt_demangle(const char *symbol)
{
    char *name = g_strndup(symbol, LONGEST_MANGLED), *demangled = cplus_demangle(name, DMGL_AUTO);
    if (demangled) {
        g_free(name);
        name = g_strdup(demangled);
    }
    free(demangled);
    return name;
}
