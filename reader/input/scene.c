#include "reader/input/scene.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static void keep_text(char **kept, const struct wt_cursor *at)
{
    free(*kept);
    *kept = wt_must(strndup(at->text, at->text_size));
}

static uint64_t key_of(const char *text, size_t size, uint64_t number)
{
    return XXH3_64bits_withSeed(text, strnlen(text, size), number);
}

static void add_thread(struct wt_scene *scene, const struct wt_ctx_thread *more)
{
    struct wt_ctx_thread *thread = WT_GET(&scene->threads, struct wt_ctx_thread, more->tid);
    thread->tid = more->tid;
    thread->is_loop |= more->is_loop;
    memcpy(thread->comm, more->comm, sizeof thread->comm);
    for (int state = 0; state < WT_N_STATES; state++)
        thread->state_ns[state] += more->state_ns[state];
}

static void add_rival(struct wt_scene *scene, const struct wt_ctx_rival *more)
{
    struct wt_ctx_rival *rival =
        WT_GET(&scene->rivals, struct wt_ctx_rival, key_of(more->comm, WT_COMM, more->pid));
    struct wt_ctx_rival before = *rival;
    *rival = *more;
    rival->loop_ns += before.loop_ns;
    rival->others_ns += before.others_ns;
}

static void add_fault_file(struct wt_scene *scene, const struct wt_cursor *at)
{
    struct wt_fault_file *file =
        WT_GET(&scene->fault_files, struct wt_fault_file, key_of(at->text, at->text_size, 0));
    keep_text(&file->path, at);
    file->major += (double)at->fault_file.major;
    file->minor += (double)at->fault_file.minor;
    file->ms += (double)at->fault_file.fault_ns / 1e6;
    file->disk_bytes += (double)at->fault_file.disk_bytes;
}

static void add_limits(struct wt_scene *scene, const struct wt_cursor *at)
{
    struct wt_ctx_limits *kept = &scene->limits;
    const struct wt_ctx_limits *now = &at->limits;
    if (now->quota_us && now->period_us &&
        (!kept->quota_us || (double)now->quota_us / (double)now->period_us <
                                (double)kept->quota_us / (double)kept->period_us)) {
        kept->quota_us = now->quota_us;
        kept->period_us = now->period_us;
    }
    if (now->allowed_cpus && (!kept->allowed_cpus || now->allowed_cpus < kept->allowed_cpus)) {
        kept->allowed_cpus = now->allowed_cpus;
        kept->online_cpus = now->online_cpus;
        keep_text(&scene->affinity, at);
    }
}

static void add(struct wt_scene *scene, const struct wt_cursor *at)
{
    switch (at->kind) {
    case WT_CTX_SPAN:
        if (at->span.end_ns > scene->last_end_ns)
            scene->last_end_ns = at->span.end_ns;
        break;
    case WT_CTX_THREAD:
        add_thread(scene, &at->thread);
        break;
    case WT_CTX_RIVAL:
        add_rival(scene, &at->rival);
        break;
    case WT_CTX_FAULT_FILE:
        add_fault_file(scene, at);
        break;
    case WT_CTX_LIMITS:
        add_limits(scene, at);
        break;
    case WT_CTX_STACK:
        keep_text(WT_GET(&scene->stacks, char *, at->stack.id), at);
        break;
    case WT_CTX_HANG:
        *WT_GET(&scene->hangs, struct wt_ctx_hang, at->hang.start_ns) = at->hang;
        break;
    case WT_CTX_NOTE:
        keep_text(WT_GET(&scene->notes, char *, key_of(at->text, at->text_size, 0)), at);
        break;
    default:
        break;
    }
}

void wt_scene_load(struct wt_scene *scene, const struct wt_context *context)
{
    struct wt_cursor at;
    *scene = (struct wt_scene){0};
    wt_context_reread(context, &at);
    while (wt_cursor_next(&at, ~0U))
        add(scene, &at);
    wt_cursor_close(&at);
}

static void free_strings(struct wt_map *strings)
{
    WT_EACH (char *const, text, &strings->items)
        free(*text);
    wt_map_free(strings);
}

void wt_scene_free(struct wt_scene *scene)
{
    WT_EACH (struct wt_fault_file, file, &scene->fault_files.items)
        free(file->path);
    wt_map_free(&scene->fault_files);
    wt_map_free(&scene->threads);
    wt_map_free(&scene->rivals);
    wt_map_free(&scene->hangs);
    free_strings(&scene->stacks);
    free_strings(&scene->notes);
    free(scene->affinity);
}

const char *wt_scene_stack(const struct wt_scene *scene, uint32_t id)
{
    char *const *text = id ? WT_FIND(&scene->stacks, char *, id) : NULL;
    return text ? *text : "";
}

const char *wt_scene_thread_name(const struct wt_scene *scene, uint32_t tid)
{
    static const char nameless[WT_COMM];
    const struct wt_ctx_thread *thread = WT_FIND(&scene->threads, struct wt_ctx_thread, tid);
    return thread ? thread->comm : nameless;
}
