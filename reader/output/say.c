#include "reader/output/say.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COLUMNS 16

static int figure_decimals(double value)
{
    double size = fabs(value);
    return size >= 1000 ? 0 : size >= 0.1 || size < 5e-5 ? 2 : size >= 0.01 ? 3 : 4;
}

static void say_bytes(FILE *out, double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1024 && unit + 1 < WT_COUNT_OF(units); unit++)
        bytes /= 1024;
    fprintf(out, "%.*f %s", unit > 0, bytes, units[unit]);
}

static void say_number(FILE *out, double value, char style)
{
    switch (style) {
    case 'f':
        fprintf(out, "%.*f", figure_decimals(value), value);
        break;
    case 'n':
    case '+':
        fprintf(out, style == '+' ? "%+.*f" : "%.*f",
                value == floor(value) ? 0 : figure_decimals(value), value);
        break;
    case '%':
        fprintf(out, "%.*f%%", fabs(value) < 0.0995, fabs(value) < 5e-4 ? 0 : 100 * value);
        break;
    case 'm':
        fprintf(out, "%.2f", value / 1e3);
        break;
    case 'B':
        say_bytes(out, value);
        break;
    case 's':
        fputs(value == 1 ? "" : "s", out);
        break;
    default:
        fprintf(out, "%.*f", style - '0', value);
    }
}

/* Ends the text at `mark`, and returns what followed; NULL without one. */
static const char *split(char *text, char mark)
{
    char *at = strchr(text, mark);
    if (at)
        *at++ = '\0';
    return at;
}

static void say_field(FILE *out, json_object *values, const char *field, size_t length)
{
    char path[128];
    snprintf(path, sizeof path, "%.*s", (int)length, field);
    const char *otherwise = split(path, '?'), *style = split(path, ':');
    json_object *value = wt_get(values, path);
    if (!value)
        fputs(otherwise ? otherwise : "unknown", out);
    else if (style)
        say_number(out, json_object_get_double(value), *style);
    else
        fputs(json_object_get_string(value), out);
}

void wt_say(FILE *out, json_object *values, const char *template)
{
    for (const char *open; (open = strchr(template, '{'));) {
        size_t length = strcspn(open + 1, "}");
        fwrite(template, 1, (size_t)(open - template), out);
        say_field(out, values, open + 1, length);
        template = open + length + 2;
    }
    fputs(template, out);
}

void wt_say_each(FILE *out, json_object *items, const char *template, size_t most)
{
    for (size_t i = 0; i < wt_length(items) && i < most; i++)
        wt_say(out, json_object_array_get_idx(items, i), template);
}

FILE *wt_draft_begin(struct wt_draft *draft)
{
    return draft->out = wt_must(open_memstream(&draft->text, &draft->size));
}

json_object *wt_draft_end(struct wt_draft *draft)
{
    fclose(draft->out);
    json_object *text = wt_must(json_object_new_string(wt_must(draft->text)));
    free(draft->text);
    return text;
}

json_object *wt_sentence(json_object *values, const char *template)
{
    struct wt_draft draft;
    wt_say(wt_draft_begin(&draft), values, template);
    return wt_draft_end(&draft);
}

static int is_left(const struct wt_column *column)
{
    return column->heading[0] == '<';
}

/* The row's cell, or for no row the heading. */
static json_object *cell_of(json_object *row, const struct wt_column *column)
{
    return wt_sentence(row, row ? column->template : column->heading + is_left(column));
}

static void widen(int *widths, json_object *row, const struct wt_column *columns)
{
    for (size_t i = 0; columns[i].heading; i++) {
        json_object *cell = cell_of(row, &columns[i]);
        if (json_object_get_string_len(cell) > widths[i])
            widths[i] = json_object_get_string_len(cell);
        json_object_put(cell);
    }
}

static void say_row(FILE *out, const int *widths, json_object *row, const struct wt_column *columns)
{
    for (size_t i = 0; columns[i].heading; i++) {
        json_object *cell = cell_of(row, &columns[i]);
        int width = !is_left(&columns[i]) ? widths[i] : columns[i + 1].heading ? -widths[i] : 0;
        fprintf(out, "  %*s", width, json_object_get_string(cell));
        json_object_put(cell);
    }
    fputc('\n', out);
}

void wt_say_table(FILE *out, const char *title, json_object *rows, const struct wt_column *columns,
                  size_t most)
{
    size_t count = wt_length(rows), shown = count < most ? count : most;
    if (!count)
        return;
    int widths[MAX_COLUMNS] = {0};
    widen(widths, NULL, columns);
    for (size_t i = 0; i < shown; i++)
        widen(widths, json_object_array_get_idx(rows, i), columns);
    fprintf(out, "\n%s\n", title);
    say_row(out, widths, NULL, columns);
    for (size_t i = 0; i < shown; i++)
        say_row(out, widths, json_object_array_get_idx(rows, i), columns);
    if (shown < count)
        fprintf(out, "  and %zu more in --json\n", count - shown);
}
