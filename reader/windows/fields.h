/* A record's fields by name, in JSON and in CSV. What the source cannot know is null or empty. */
#ifndef WT_READER_WINDOWS_FIELDS_H
#define WT_READER_WINDOWS_FIELDS_H

#include "reader/input/trace.h"
#include "reader/output/json.h"

/* Puts every field but `pad`, and `record`, its index in the file. */
void wt_put_record(json_object *object, const struct wt_trace *trace, const union wt_record *record,
                   uint64_t index);

/* A header, and a row for each record, sound or not, that is left in the trace. Returns how many.
 */
uint64_t wt_write_windows_csv(FILE *out, struct wt_trace *trace);

#endif
