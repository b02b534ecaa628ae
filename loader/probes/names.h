/* A symbol as its program's authors wrote it. */
#ifndef WT_LOADER_PROBES_NAMES_H
#define WT_LOADER_PROBES_NAMES_H

/* Without its parameters. The caller frees it with g_free(). */
char *wt_demangle(const char *symbol);

#endif
