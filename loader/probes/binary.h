/* What an ELF file of the target offers to a tracer. The file is not trusted. */
#ifndef WT_LOADER_BINARY_H
#define WT_LOADER_BINARY_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#define WT_MAX_NOTE_BYTES (4 << 20)

struct wt_binary {
    Elf *elf; /* NULL if the file is no ELF file */
    const char *path;
};

/* `fd` and `path` stay the caller's, and must outlive it. */
struct wt_binary wt_binary_open(int fd, const char *path);
void wt_binary_close(struct wt_binary *binary);

/* Whether it is a 64-bit binary of the tracer's own architecture. */
bool wt_binary_is_native(const struct wt_binary *binary);

/* Visits the name of each site of a wtrace probe. False if its notes are past the limit. */
bool wt_binary_each_probe(const struct wt_binary *binary,
                          void (*visit)(const char *name, void *context), void *context);

/* Whether it defines this function, in either symbol table. */
bool wt_binary_has_function(const struct wt_binary *binary, const char *name);

/* Of a function; 0 if it is not there. */
uint64_t wt_binary_address_of(const struct wt_binary *binary, const char *name);

/* The bytes at an address, and their offset in the file. NULL unless the file holds them all. */
const uint8_t *wt_binary_bytes_at(const struct wt_binary *binary, uint64_t address, uint64_t size,
                                  size_t *offset);

/* The file offset at which to probe its entry, or 0 if the file does not hold its code. */
size_t wt_binary_entry_site(const struct wt_binary *binary, const char *name);

size_t wt_binary_entry_site_at(const struct wt_binary *binary, uint64_t address);

/* The same for a function of a Go program on x86-64. */
size_t wt_binary_go_site(const struct wt_binary *binary, const char *name);

/* Fills in the file offsets of up to `most` of a function's returns, and returns how many. Without
 * `wants_result`, one may be a cheaper place just before it. */
size_t wt_binary_return_sites(const struct wt_binary *binary, const char *name, bool wants_result,
                              size_t *sites, size_t most);

typedef void wt_function_visitor(const char *symbol, bool is_go, void *context);
void wt_binary_each_function(const struct wt_binary *binary, wt_function_visitor *visit,
                             void *context);

struct wt_section {
    const uint8_t *bytes;
    uint64_t size, address, offset;
};

/* Empty if it is not there. */
struct wt_section wt_binary_section(const struct wt_binary *binary, const char *name);

#endif
