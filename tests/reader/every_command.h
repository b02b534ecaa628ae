/* What the fuzz targets share: the commands of `wtrace`, run on bytes. */
#ifndef WT_TESTS_READER_EVERY_COMMAND_H
#define WT_TESTS_READER_EVERY_COMMAND_H

#include <stddef.h>

struct bytes {
    const void *data;
    size_t size;
};

/* A .ctx of size 0 is no file. `ctx` comes in two parts, which are joined. */
void run_every_command(struct bytes trace, struct bytes ctx_start, struct bytes ctx_rest);

#endif
