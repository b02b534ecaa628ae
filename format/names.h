/* The names of a capture's files. */
#ifndef WT_FORMAT_NAMES_H
#define WT_FORMAT_NAMES_H

/* run.bin with the tag "x" is run.x.bin. The caller frees it. NULL without memory. */
char *wt_tagged_path(const char *path, const char *tag);

/* The file of a process's nth loop or renderer, from 1: run.bin, run.2.bin, run.3.bin. */
char *wt_numbered_path(const char *path, unsigned n);

#endif
