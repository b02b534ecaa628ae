/* A Windows binary for x86-64, as Wine runs it: its functions, and how to unwind through them. The
 * file is not trusted. Addresses are relative to the start of its image. */
#ifndef WT_LOADER_STACKS_PE_H
#define WT_LOADER_STACKS_PE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct wt_pe {
    const uint8_t *bytes;
    uint64_t size;
    uint32_t image_size; /* 0 if it is no such file */
    uint32_t sections_at, n_sections, symbols_at, n_symbols;
    uint32_t exports, unwinds, unwinds_size;
};

struct wt_pe wt_pe_open(const uint8_t *bytes, uint64_t size);

/* Visits its COFF symbols, as MinGW leaves them, and its exports. A name lasts for the visit. */
void wt_pe_each_function(const struct wt_pe *pe,
                         void (*visit)(const char *name, uint32_t address, void *context),
                         void *context);

/* Where the function around an address begins; 0 for one that has no frame. */
uint32_t wt_pe_function_start(const struct wt_pe *pe, uint32_t address);

struct wt_pe_frame {
    uint64_t sp, fp;
    bool (*read)(const void *stack, uint64_t address, uint64_t *word);
    const void *stack;
};

/* Moves the frame to its caller's, and returns the return address, or 0. */
uint64_t wt_pe_unwind(const struct wt_pe *pe, uint32_t address, struct wt_pe_frame *frame);

#endif
