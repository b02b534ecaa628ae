#include "reader/frames/items.h"

#include <inttypes.h>

#include "reader/output/figures.h"

static uint64_t hash_of(const struct wt_event *event)
{
    if (event->type == WTRACE_REQUIRED_COMPILE)
        return event->shader_hash;
    return event->type == WTRACE_PIPELINE_CREATION ? event->pipeline_hash : 0;
}

const char *wt_format_item(char out[static WT_LABEL_MAX], const struct wt_event *event)
{
    const char *detail = wt_event_detail(event);
    snprintf(out, WT_LABEL_MAX, "%s%s%s%s%.16s", wt_event_name(event->type), detail ? " " : "",
             detail ? detail : "", hash_of(event) ? " " : "",
             hash_of(event) ? WT_HASH(hash_of(event)) : "");
    return out;
}

void wt_print_items(FILE *out, const struct wt_digest *digest, size_t most)
{
    for (const struct wt_event *item = digest->items; item < digest->items + most && item->type;
         item++)
        fprintf(out, "    %s ms in %s, draw %" PRIu64 "\n", WT_US_AS_MS(wt_event_us(item)),
                WT_ITEM_LABEL(item), item->draw);
}

void wt_put_digest(json_object *object, const struct wt_digest *digest)
{
    wt_put_count(object, "frame", digest->row.number);
    wt_put_count(object, "duration_us", digest->row.duration_us);
    wt_put_count(object, "retained", digest->row.retained);
    wt_put_count(object, "overwritten", digest->row.overwritten);
    wt_put_count(object, "outside_events_us", wt_digest_uncovered_us(digest));
    json_object *items = wt_put_array(object, "items");
    for (const struct wt_event *event = digest->items;
         event < digest->items + WT_FRAME_ITEMS && event->type; event++) {
        json_object *item = wt_append_object(items);
        wt_put_text(item, "event", wt_event_name(event->type));
        wt_put_count(item, "us", wt_event_us(event));
        wt_put_count(item, "draw", event->draw);
        wt_put_text(item, "detail", wt_event_detail(event));
        wt_put_hash(item, "hash", hash_of(event));
        wt_put_text(item, "label", WT_ITEM_LABEL(event));
    }
}

void wt_put_shader(json_object *object, const struct wt_shader *shader)
{
    wt_put_hash(object, "hash", shader->hash);
    wt_put_text(object, "stage", wt_stage_name(shader->stage));
    wt_put_count(object, "required", shader->required);
    wt_put_count(object, "speculative", shader->speculative);
    wt_put_number(object, "compile_us", shader->compile_us);
    wt_put_number(object, "caller_wait_us", wt_shader_wait_us(shader));
}
