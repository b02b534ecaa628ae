#include "format/names.h"

#include <stdio.h>
#include <string.h>

char *wt_numbered_path(const char *path, unsigned n)
{
    if (n <= 1)
        return strdup(path);
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name)
        dot = name + strlen(name);
    char *numbered;
    return asprintf(&numbered, "%.*s.%u%s", (int)(dot - path), path, n, dot) < 0 ? NULL : numbered;
}
