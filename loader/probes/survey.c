#include "loader/probes/survey.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/base/array.h"
#include "loader/process/mappings.h"
#include "loader/process/target.h"

#define PLAIN_SLOTS 4093

/* Files that have nothing to trace, in any process. One that is pushed out is examined again. */
static struct plain_file {
    struct wt_file_id id;
    struct timespec changed;
} plain_files[PLAIN_SLOTS];

struct scan {
    struct wt_survey *survey;
    const struct wt_options *options;
};

extern const struct wt_source *const __start_wt_sources[], *const __stop_wt_sources[];

static bool same_file(struct wt_file_id a, struct wt_file_id b)
{
    return a.dev == b.dev && a.ino == b.ino;
}

/* Returns whether any source found or refused anything. */
static bool examine(struct wt_survey *survey, struct wt_find *find,
                    const struct wt_options *options)
{
    struct wt_binary binary = wt_binary_open(find->fd, find->path);
    bool spoke = false;
    for (const struct wt_source *const *source = __start_wt_sources;
         binary.elf && source < __stop_wt_sources; source++) {
        struct wt_probes probes = {0};
        if (((*source)->rank == WT_RANK_ASKED) == (options->loop != NULL))
            (*source)->examine(&binary, options, &probes);
        if (probes.kinds && !wt_binary_is_native(&binary))
            probes = (struct wt_probes){.refusal = "is not a 64-bit binary of this architecture"};
        if (*probes.refusal)
            snprintf(survey->refusal, sizeof survey->refusal, "%.200s %.300s", find->path,
                     probes.refusal);
        if (probes.kinds && (!find->source || find->source->rank < (*source)->rank)) {
            find->source = *source;
            find->probes = probes;
        }
        spoke |= probes.kinds || *probes.refusal;
    }
    wt_binary_close(&binary);
    return spoke;
}

static struct plain_file *plain_slot(struct wt_file_id id)
{
    return &plain_files[(id.ino + id.dev) % PLAIN_SLOTS];
}

/* An upgrade can put other code under the same inode. */
bool wt_is_plain_file(pid_t pid, const struct wt_mapped *file)
{
    struct wt_file_id id = {file->dev, file->ino};
    struct plain_file *plain = plain_slot(id);
    if (!same_file(plain->id, id))
        return false;
    char path[sizeof file->path + 32];
    struct stat now;
    snprintf(path, sizeof path, "/proc/%d/root%s", pid, file->path);
    if ((stat(path, &now) && stat(file->path, &now)) || now.st_ino != id.ino ||
        memcmp(&now.st_ctim, &plain->changed, sizeof now.st_ctim) != 0)
        plain->id.ino = 0;
    return plain->id.ino;
}

static void visit(const struct wt_mapping *mapping, void *context)
{
    const struct scan *scan = context;
    struct wt_survey *survey = scan->survey;
    struct wt_find find = {.id = {mapping->dev, mapping->ino}};
    if (!mapping->executable || !mapping->ino)
        return;
    survey->has_vulkan |= strstr(mapping->path, "/libvulkan.so") != NULL;
    survey->has_launcher |= g_str_has_suffix(mapping->path, "/ollama");
    if (same_file(plain_slot(find.id)->id, find.id))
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
    struct stat file;
    if (!fstat(find.fd, &file) && !examine(survey, &find, scan->options))
        *plain_slot(find.id) = (struct plain_file){find.id, file.st_ctim};
    if (find.source && survey->count < WT_MAX_FINDS) {
        survey->finds[survey->count++] = find;
        return;
    }
    if (find.source)
        snprintf(survey->refusal, sizeof survey->refusal,
                 "%s is past the limit of %d binaries with probes", find.path, WT_MAX_FINDS);
    close(find.fd);
}

int wt_survey_scan(struct wt_survey *survey, pid_t thread, const struct wt_options *options)
{
    return wt_each_mapping(thread, visit, &(struct scan){survey, options});
}

static void add_mapped(struct scan *scan, pid_t thread, const GArray *mapped)
{
    WT_EACH (const struct wt_mapped, file, mapped)
        if (!wt_is_plain_file(thread, file))
            visit(&(struct wt_mapping){thread, file->start, file->end, 0, file->dev, file->ino,
                                       true, file->path},
                  scan);
}

void wt_survey_take_news(struct wt_survey *survey, const struct wt_news *news,
                         const struct wt_options *options)
{
    struct scan scan = {survey, options};
    pid_t thread = wt_live_thread(news->pid);
    wt_each_mapping(thread, visit, &scan);
    add_mapped(&scan, thread, news->mapped);
    pid_t other = survey->unopened_error ? wt_live_thread(news->pid) : thread;
    if (other != thread) /* it ended meanwhile */
        add_mapped(&scan, other, news->mapped);
}

bool wt_survey_has_own_probes(const struct wt_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->finds[i].source->rank != WT_RANK_ADAPTER && !survey->finds[i].probes.passive)
            return true;
    return false;
}

char *wt_explain_absence(const struct wt_options *options)
{
    for (const struct wt_source *const *source = __start_wt_sources;
         options->loop && source < __stop_wt_sources; source++)
        if ((*source)->explain_absence)
            return (*source)->explain_absence(options);
    return NULL;
}

bool wt_survey_has_loop(const struct wt_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->finds[i].probes.how)
            return true;
    return false;
}

void wt_survey_forget(struct wt_survey *survey)
{
    while (survey->count)
        close(survey->finds[--survey->count].fd);
    survey->refusal[0] = '\0';
    survey->has_vulkan = survey->has_launcher = false;
    survey->unopened_error = 0;
}
