/* Keeps a large capture out of the page cache, where it would crowd out the target's own files.
 * Reusing the freed pages also halves the tracer's CPU time in a virtual machine. */
#ifndef WT_LOADER_PAGE_CACHE_H
#define WT_LOADER_PAGE_CACHE_H

#include <sys/types.h>

/* The file has grown from `before` to `now` bytes. Never waits for the disk. */
void wt_page_cache_shed(int fd, off_t before, off_t now);

#endif
