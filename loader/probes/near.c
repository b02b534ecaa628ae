#include "loader/probes/near.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Levenshtein's, without regard to case. */
static size_t edits_between(const char *a, const char *b)
{
    size_t row[WT_NEAR_LENGTH], length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static size_t distance_of(const char *wanted, const char *name)
{
    size_t length = strlen(wanted), own = strlen(name), most = 1 + length / 4;
    if (own >= WT_NEAR_LENGTH)
        return SIZE_MAX;
    if (strcasestr(name, wanted))
        return own - length;
    size_t edits =
        own + most >= length && own <= length + most ? edits_between(wanted, name) : SIZE_MAX;
    return edits <= most ? edits : SIZE_MAX;
}

void wt_near_add(struct wt_near *near, const char *wanted, const char *name)
{
    size_t distance = distance_of(wanted, name), at = near->count;
    for (size_t i = 0; i < near->count && distance != SIZE_MAX; i++)
        distance = strcmp(near->names[i], name) ? distance : SIZE_MAX;
    while (at && distance < near->distances[at - 1])
        at--;
    if (distance == SIZE_MAX || at == WT_NEAR_NAMES)
        return;
    near->count += near->count < WT_NEAR_NAMES;
    memmove(near->names[at + 1], near->names[at], (near->count - at - 1) * sizeof *near->names);
    memmove(&near->distances[at + 1], &near->distances[at],
            (near->count - at - 1) * sizeof distance);
    g_strlcpy(near->names[at], name, WT_NEAR_LENGTH);
    near->distances[at] = distance;
}
