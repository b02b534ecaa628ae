/* A table of text, whose columns are as wide as their cells. Cells are parted by tabs, which
 * printable text never holds. */
#ifndef WT_READER_OUTPUT_TABLE_H
#define WT_READER_OUTPUT_TABLE_H

#include <glib.h>
#include <stdio.h>

struct wt_table {
    GPtrArray *rows;
    size_t most, left_out;
};

/* A heading that begins with < is aligned left. Rows past `most` are only counted. */
struct wt_table wt_table_new(const char *headings, size_t most);
void wt_table_add(struct wt_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints a blank line, the title and the table, unless it has no rows; and frees it. */
void wt_table_print(struct wt_table *table, FILE *out, const char *title, ...) G_GNUC_PRINTF(3, 4);

#endif
