#include "format/names.h"

#include <stdio.h>
#include <string.h>

char *wt_tagged_path(const char *path, const char *tag)
{
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name)
        dot = name + strlen(name);
    char *tagged;
    return asprintf(&tagged, "%.*s.%s%s", (int)(dot - path), path, tag, dot) < 0 ? NULL : tagged;
}

char *wt_numbered_path(const char *path, unsigned n)
{
    char tag[16];
    snprintf(tag, sizeof tag, "%u", n);
    return n <= 1 ? strdup(path) : wt_tagged_path(path, tag);
}
