#include "loader/stacks/pe.h"

#include <string.h>

#define MACHINE_X86_64 0x8664
#define MOST_SECTIONS 96
#define MOST_SYMBOLS (1 << 22)
#define LONGEST_NAME 1024
#define SECTION_BYTES 40
#define SYMBOL_BYTES 18
#define FUNCTION_TYPE 0x20
#define UNWIND_ROW_BYTES 12 /* start, end, and where its codes are */
#define CHAINED 4
#define RBP 5

enum code {
    PUSH,
    ALLOC_LARGE,
    ALLOC_SMALL,
    SET_FRAME,
    SAVE,
    SAVE_FAR,
    EPILOGUE,
    SAVE_XMM = 8,
    SAVE_XMM_FAR
};

/* 0 past the file's end. */
static uint32_t number_at(const struct wt_pe *pe, uint64_t at, size_t size)
{
    uint32_t value = 0;
    if (at < pe->size && size <= pe->size - at)
        memcpy(&value, pe->bytes + at, size);
    return value;
}

static uint64_t offset_of(const struct wt_pe *pe, uint32_t address)
{
    for (uint64_t i = 0; i < pe->n_sections; i++) {
        uint64_t section = pe->sections_at + i * SECTION_BYTES;
        uint32_t inside = address - number_at(pe, section + 12, 4);
        if (inside < number_at(pe, section + 16, 4))
            return (uint64_t)number_at(pe, section + 20, 4) + inside;
    }
    return pe->size;
}

struct wt_pe wt_pe_open(const uint8_t *bytes, uint64_t size)
{
    struct wt_pe pe = {.bytes = bytes, .size = size};
    uint64_t header = number_at(&pe, 0x3c, 4), optional = header + 24;
    if (number_at(&pe, 0, 2) != ('M' | 'Z' << 8) || number_at(&pe, header, 4) != ('P' | 'E' << 8) ||
        number_at(&pe, header + 4, 2) != MACHINE_X86_64 ||
        number_at(&pe, header + 6, 2) > MOST_SECTIONS)
        return pe;
    pe.n_sections = number_at(&pe, header + 6, 2);
    pe.symbols_at = number_at(&pe, header + 12, 4);
    pe.n_symbols = number_at(&pe, header + 16, 4);
    pe.sections_at = (uint32_t)optional + number_at(&pe, header + 20, 2);
    pe.image_size = number_at(&pe, optional + 56, 4);
    pe.exports = number_at(&pe, optional + 112, 4);
    pe.unwinds = number_at(&pe, optional + 136, 4);
    pe.unwinds_size = number_at(&pe, optional + 140, 4);
    return pe;
}

static const char *text_at(const struct wt_pe *pe, uint64_t at, size_t most,
                           char text[static LONGEST_NAME + 1])
{
    size_t left = at < pe->size ? pe->size - at : 0,
           length = left ? strnlen((const char *)pe->bytes + at, left < most ? left : most) : 0;
    text[length] = '\0';
    return length ? memcpy(text, pe->bytes + at, length) : NULL;
}

void wt_pe_each_function(const struct wt_pe *pe,
                         void (*visit)(const char *name, uint32_t address, void *context),
                         void *context)
{
    char text[LONGEST_NAME + 1];
    uint64_t strings = pe->symbols_at + (uint64_t)pe->n_symbols * SYMBOL_BYTES;
    for (uint64_t at = pe->symbols_at;
         pe->n_symbols <= MOST_SYMBOLS && at < strings && at < pe->size;
         at += SYMBOL_BYTES * (1ULL + number_at(pe, at + 17, 1))) {
        uint32_t section = number_at(pe, at + 12, 2) - 1;
        if (number_at(pe, at + 14, 2) == FUNCTION_TYPE && section < pe->n_sections &&
            (number_at(pe, at, 4)
                 ? text_at(pe, at, 8, text)
                 : text_at(pe, strings + number_at(pe, at + 4, 4), LONGEST_NAME, text)))
            visit(text,
                  number_at(pe, pe->sections_at + (uint64_t)section * SECTION_BYTES + 12, 4) +
                      number_at(pe, at + 8, 4),
                  context);
    }
    uint64_t table = pe->exports ? offset_of(pe, pe->exports) : pe->size;
    uint64_t addresses = offset_of(pe, number_at(pe, table + 28, 4)),
             names = offset_of(pe, number_at(pe, table + 32, 4)),
             ordinals = offset_of(pe, number_at(pe, table + 36, 4));
    for (uint64_t i = 0;
         i < number_at(pe, table + 24, 4) && i <= UINT16_MAX && names + 4 * i < pe->size; i++)
        if (text_at(pe, offset_of(pe, number_at(pe, names + 4 * i, 4)), LONGEST_NAME, text))
            visit(text, number_at(pe, addresses + 4ULL * number_at(pe, ordinals + 2 * i, 2), 4),
                  context);
}

/* The offset in the file of its row, or 0. */
static uint64_t unwind_row(const struct wt_pe *pe, uint32_t address)
{
    uint64_t rows = offset_of(pe, pe->unwinds);
    for (uint64_t low = 0, high = pe->unwinds_size / UNWIND_ROW_BYTES; low < high;) {
        uint64_t middle = (low + high) / 2, row = rows + middle * UNWIND_ROW_BYTES;
        if (address < number_at(pe, row, 4))
            high = middle;
        else if (address >= number_at(pe, row + 4, 4))
            low = middle + 1;
        else
            return row;
    }
    return 0;
}

uint32_t wt_pe_function_start(const struct wt_pe *pe, uint32_t address)
{
    uint64_t row = unwind_row(pe, address);
    return row ? number_at(pe, row, 4) : 0;
}

/* Undoes as much of a prologue as has run. Returns the row that it goes on in, or 0. */
static uint64_t undo_prologue(const struct wt_pe *pe, uint64_t row, uint32_t address,
                              struct wt_pe_frame *frame)
{
    uint64_t info = offset_of(pe, number_at(pe, row + 8, 4)), codes = info + 4,
             count = number_at(pe, info + 2, 1);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t at = codes + 2 * i, code = number_at(pe, at + 1, 1) & 15,
                 operand = number_at(pe, at + 1, 1) >> 4;
        bool is_far = code == SAVE_FAR || code == SAVE_XMM_FAR || (code == ALLOC_LARGE && operand);
        uint64_t wide = is_far ? number_at(pe, at + 2, 4) : 8ULL * number_at(pe, at + 2, 2);
        i += is_far ? 2 : code == ALLOC_LARGE || code == SAVE || code == SAVE_XMM;
        if (address - number_at(pe, row, 4) < number_at(pe, at, 1))
            continue;
        if (operand == RBP && (code == PUSH || code == SAVE || code == SAVE_FAR))
            frame->read(frame->stack, frame->sp + (code == PUSH ? 0 : wide), &frame->fp);
        if (code == SET_FRAME)
            frame->sp = frame->fp - 16ULL * (number_at(pe, info + 3, 1) >> 4);
        frame->sp += code == PUSH          ? 8
                     : code == ALLOC_SMALL ? 8 * operand + 8
                     : code == ALLOC_LARGE ? wide
                                           : 0;
    }
    return number_at(pe, info, 1) >> 3 & CHAINED ? codes + 2 * (count + count % 2) : 0;
}

uint64_t wt_pe_unwind(const struct wt_pe *pe, uint32_t address, struct wt_pe_frame *frame)
{
    uint64_t row = unwind_row(pe, address), caller;
    for (int links = 0; row && links < 8; links++)
        row = undo_prologue(pe, row, address, frame);
    frame->sp += 8;
    return frame->read(frame->stack, frame->sp - 8, &caller) ? caller : 0;
}
