#include "loader/recorder/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/base/array.h"
#include "format/names.h"
#include "loader/message.h"
#include "loader/process/caller.h"

#define LIST_NAME ".wtrace-excerpts"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.@"

struct kept {
    const char *line;
    char *path;
    uint64_t bytes;
    bool is_first; /* of its excerpt */
};

static int make_folder(const char *folder)
{
    wt_use_callers_rights();
    int result =
        g_mkdir_with_parents(folder, 0777) || faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS);
    wt_use_own_rights();
    return result;
}

int wt_store_check(const struct wt_options *options)
{
    return make_folder(options->output)
               ? wt_fail("cannot keep incidents in %s: %s; give -o a folder that you may write to",
                         options->output, strerror(errno))
               : 0;
}

void wt_store_open(struct wt_store *store, const struct wt_options *options)
{
    *store = (struct wt_store){.options = options, .list = g_string_new(NULL)};
    if (!options->flight.to_folder)
        return;
    char *list = NULL;
    store->list_path = g_build_filename(options->output, LIST_NAME, NULL);
    wt_use_callers_rights();
    if (g_file_test(store->list_path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(store->list_path, &list, NULL, NULL))
        g_string_assign(store->list, list);
    wt_use_own_rights();
    g_free(list);
}

void wt_store_close(struct wt_store *store)
{
    g_free(store->list_path);
    g_string_free(store->list, TRUE);
}

static bool is_taken(const char *path)
{
    char *ctx = g_strconcat(path, ".ctx", NULL);
    bool exists = !lstat(path, &(struct stat){0}) || !lstat(ctx, &(struct stat){0});
    g_free(ctx);
    return exists;
}

static char *name_incident(const char *folder, const struct wt_ctx_capture *target,
                           uint64_t time_ns)
{
    GDateTime *time = g_date_time_new_from_unix_local(
        (gint64)((target->start_unix_ns + time_ns - target->start_ns) / WT_SECOND));
    char *when = g_date_time_format(time, "%Y-%m-%dT%H-%M-%S"), *path = NULL;
    char *stem = g_strconcat(target->comm, *target->unit ? "@" : "", target->unit, "_", when, NULL);
    g_strcanon(stem, NAME_CHARACTERS, '_');
    *stem = g_ascii_isalnum(*stem) ? *stem : '_'; /* neither hidden nor like an option */
    for (unsigned n = 1; !path || is_taken(path); n++) {
        char name[256], suffix[16] = "";
        if (n > 1)
            snprintf(suffix, sizeof suffix, "_%u", n);
        snprintf(name, sizeof name, "%s%s.%s", stem, suffix,
                 target->trace_kind == WT_TRACE_ROWS ? "csv" : "bin");
        g_free(path);
        path = g_build_filename(folder, name, NULL);
    }
    g_free(stem);
    g_free(when);
    g_date_time_unref(time);
    return path;
}

char *wt_store_name(struct wt_store *store, const struct wt_ctx_capture *target, uint64_t time_ns)
{
    char tag[32];
    snprintf(tag, sizeof tag, "flight-%u", ++store->named);
    if (!store->list_path)
        return wt_tagged_path(store->options->output, tag);
    make_folder(store->options->output); /* someone may have cleared it away */
    return name_incident(store->options->output, target, time_ns);
}

/* NULL unless it is a regular file. */
static char *describe(const char *path, bool is_first, uint64_t *bytes)
{
    struct stat file;
    if (lstat(path, &file) || !S_ISREG(file.st_mode))
        return NULL;
    *bytes = (uint64_t)file.st_size;
    return g_strdup_printf("%d %ju %" PRIu64 " %jd.%09ld /%s", is_first, (uintmax_t)file.st_ino,
                           *bytes, (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                           basename(path));
}

static void add_lines(GString *list, char **traces)
{
    for (char **trace = traces; *trace; trace++)
        for (int is_ctx = 0; is_ctx < 2; is_ctx++) {
            char *path = g_strconcat(*trace, is_ctx ? ".ctx" : "", NULL);
            char *line = describe(path, trace == traces && !is_ctx, &(uint64_t){0});
            if (line)
                g_string_append_printf(list, "%s\n", line);
            g_free(line);
            g_free(path);
        }
}

/* A file that has been changed or replaced since is no longer ours. */
static GArray *find_kept(char **lines, const char *folder)
{
    GArray *files = NULL;
    for (char **line = lines; *line; line++) {
        struct kept kept = {*line, g_build_filename(folder, basename(*line), NULL), 0,
                            **line == '1'};
        char *now = describe(kept.path, kept.is_first, &kept.bytes);
        if (!g_strcmp0(now, *line))
            WT_ADD(&files, struct kept) = kept;
        else
            g_free(kept.path);
        g_free(now);
    }
    return files;
}

static void delete_oldest(GString *list, const GArray *files, uint64_t most_bytes)
{
    uint64_t bytes = 0;
    const struct kept *newest = WT_FIRST(files, struct kept);
    WT_EACH (const struct kept, file, files) {
        bytes += file->bytes;
        newest = file->is_first ? file : newest;
    }
    bool deletes = bytes > most_bytes;
    g_string_truncate(list, 0);
    WT_EACH (const struct kept, file, files) {
        deletes &= file < newest && !(file->is_first && bytes <= most_bytes);
        if (deletes && !unlink(file->path))
            bytes -= file->bytes;
        else
            g_string_append_printf(list, "%s\n", file->line);
    }
}

void wt_store_keep(struct wt_store *store, char **traces)
{
    wt_use_callers_rights();
    add_lines(store->list, traces);
    char *folder = g_path_get_dirname(*traces), **lines = g_strsplit(store->list->str, "\n", 0);
    GArray *files = find_kept(lines, folder);
    delete_oldest(store->list, files, store->options->flight.disk_bytes);
    GError *error = NULL;
    if (store->list_path && !g_file_set_contents_full(store->list_path, store->list->str, -1,
                                                      G_FILE_SET_CONTENTS_NONE, 0666, &error))
        wt_fail("cannot list the excerpts: %s", error->message);
    wt_use_own_rights();
    g_clear_error(&error);
    WT_EACH (const struct kept, file, files)
        g_free(file->path);
    wt_array_free(&files);
    g_strfreev(lines);
    g_free(folder);
}
