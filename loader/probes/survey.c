#include "loader/probes/survey.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loader/process/mappings.h"
#include "loader/say.h"

#define BARREN_SLOTS 4093 /* a cache: a file that is pushed out is examined again */

extern const struct wt_source *const __start_wt_sources[], *const __stop_wt_sources[];

static bool same_file(struct wt_file_id a, struct wt_file_id b)
{
    return a.dev == b.dev && a.ino == b.ino;
}

/* The SDK's probes outrank an adapter in the same binary. Returns whether any source spoke. */
static bool examine(struct wt_survey *survey, struct wt_find *find)
{
    struct wt_binary binary = wt_binary_open(find->fd, find->path);
    bool spoke = false;
    for (const struct wt_source *const *source = __start_wt_sources;
         binary.elf && source < __stop_wt_sources; source++) {
        struct wt_offer offer = {0};
        (*source)->examine(&binary, &offer);
        if (offer.kinds && !wt_binary_is_native(&binary))
            offer = (struct wt_offer){.refusal = "is not a 64-bit binary of this architecture"};
        if (*offer.refusal)
            snprintf(survey->refusal, sizeof survey->refusal, "%s %s", find->path, offer.refusal);
        if (offer.kinds && (!find->source || find->source->is_adapter)) {
            find->source = *source;
            find->offer = offer;
        }
        spoke |= offer.kinds || *offer.refusal;
    }
    wt_binary_close(&binary);
    return spoke;
}

static void visit(const struct wt_mapping *mapping, void *context)
{
    struct wt_survey *survey = context;
    struct wt_find find = {.id = {mapping->dev, mapping->ino}};
    struct wt_file_id *barren = &survey->barren[(mapping->ino + mapping->dev) % BARREN_SLOTS];
    if (!mapping->executable || !mapping->ino)
        return;
    survey->has_vulkan |= strstr(mapping->path, "/libvulkan.so") != NULL;
    if (same_file(*barren, find.id))
        return;
    for (size_t i = 0; i < survey->count; i++)
        if (same_file(survey->finds[i].id, find.id))
            return;
    find.fd = wt_mapping_open(mapping);
    if (find.fd < 0) {
        if (errno != EINVAL)
            survey->unopened_error = errno;
        return;
    }
    snprintf(find.path, sizeof find.path, "%s", mapping->path);
    if (!examine(survey, &find))
        *barren = find.id;
    if (find.source && survey->count < WT_MAX_FINDS) {
        survey->finds[survey->count++] = find;
        return;
    }
    if (find.source)
        snprintf(survey->refusal, sizeof survey->refusal,
                 "%s is past the limit of %d binaries with probes", find.path, WT_MAX_FINDS);
    close(find.fd);
}

int wt_survey_scan(struct wt_survey *survey, pid_t thread)
{
    if (!survey->barren)
        survey->barren = wt_need(calloc(BARREN_SLOTS, sizeof *survey->barren));
    return wt_each_mapping(thread, visit, survey);
}

void wt_survey_forget(struct wt_survey *survey)
{
    while (survey->count)
        close(survey->finds[--survey->count].fd);
    survey->refusal[0] = '\0';
    survey->has_vulkan = false;
    survey->unopened_error = 0;
}

void wt_survey_free(struct wt_survey *survey)
{
    wt_survey_forget(survey);
    free(survey->barren);
    survey->barren = NULL;
}
