#include "reader/output/table.h"

#include <stdbool.h>

#define MAX_COLUMNS 16

struct wt_table wt_table_new(const char *headings, size_t most)
{
    struct wt_table table = {g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev), most, 0};
    g_ptr_array_add(table.rows, g_strsplit(headings, "\t", MAX_COLUMNS));
    return table;
}

void wt_table_add(struct wt_table *table, const char *format, ...)
{
    if (table->rows->len > table->most) {
        table->left_out++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    char *row = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(table->rows, g_strsplit(row, "\t", (int)g_strv_length(table->rows->pdata[0])));
    g_free(row);
}

static bool is_left(const GPtrArray *rows, size_t column)
{
    return ((char **)rows->pdata[0])[column][0] == '<';
}

/* NULL past the row's last. */
static const char *cell_at(const GPtrArray *rows, size_t row, size_t column)
{
    const char *cell = ((char **)rows->pdata[row])[column];
    return cell && !row ? cell + is_left(rows, column) : cell;
}

static void print_rows(const GPtrArray *rows, FILE *out)
{
    long widths[MAX_COLUMNS] = {0};
    const char *cell;
    for (size_t row = 0; row < rows->len; row++)
        for (size_t column = 0; (cell = cell_at(rows, row, column)); column++)
            widths[column] = MAX(widths[column], g_utf8_strlen(cell, -1));
    for (size_t row = 0; row < rows->len; row++) {
        for (size_t column = 0; (cell = cell_at(rows, row, column)); column++) {
            int gap = (int)(widths[column] - g_utf8_strlen(cell, -1));
            if (is_left(rows, column))
                fprintf(out, "  %s%*s", cell, cell_at(rows, row, column + 1) ? gap : 0, "");
            else
                fprintf(out, "  %*s%s", gap, "", cell);
        }
        fputc('\n', out);
    }
}

void wt_table_print(struct wt_table *table, FILE *out, const char *title, ...)
{
    if (table->rows->len > 1) {
        va_list arguments;
        va_start(arguments, title);
        fputc('\n', out);
        vfprintf(out, title, arguments);
        fputc('\n', out);
        va_end(arguments);
        print_rows(table->rows, out);
    }
    if (table->left_out)
        fprintf(out, "  and %zu more in --json\n", table->left_out);
    g_ptr_array_unref(table->rows);
}
