/* The table in which a Go program, stripped or not, names its functions. It is not trusted. */
#ifndef WT_LOADER_PROBES_GO_H
#define WT_LOADER_PROBES_GO_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

struct wt_go_table {
    const uint8_t *bytes;
    uint64_t size, count, text, names, functions;
};

struct wt_go_function {
    const char *name;
    uint64_t address, size;
};

/* Its `count` is 0 unless the file has the table of Go 1.20 or later. It lasts as long as `elf`. */
struct wt_go_table wt_go_table_of(Elf *elf);

/* `text` is the address of the first function, if the table does not say. */
struct wt_go_table wt_go_table_from(const uint8_t *bytes, uint64_t size, uint64_t text);

/* False for one that is damaged. */
bool wt_go_function_at(const struct wt_go_table *table, uint64_t index,
                       struct wt_go_function *function);

#endif
