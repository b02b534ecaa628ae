#include "loader/recorder/verdicts.h"

#include <limits.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "loader/process/caller.h"
#include "loader/process/proc.h"

struct user {
    uid_t uid;
    gid_t gid;
};

/* Its own session keeps Ctrl-C from it. */
static void become(void *context)
{
    const struct user *user = context;
    setsid();
    if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) || setgid(user->gid) ||
        setuid(user->uid))
        _exit(1);
}

static void judge(void *item, void *done)
{
    struct wt_judged_excerpt *excerpt = item;
    struct user user = {getuid(), getgid()};
    char own[PATH_MAX], *answer = NULL;
    if (wt_caller())
        user = (struct user){wt_caller()->uid, wt_caller()->gid};
    wt_proc_exe(getpid(), own, sizeof own);
    char *folder = g_path_get_dirname(own), *reader = g_build_filename(folder, "wtrace", NULL);
    char *command[] = {reader, "why", "--json", "--", excerpt->traces[excerpt->main_trace], NULL};
    if (g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, become, &user, &answer, NULL, NULL,
                     NULL))
        excerpt->why = json_tokener_parse(answer);
    g_free(answer);
    g_free(reader);
    g_free(folder);
    g_async_queue_push(done, excerpt);
}

void wt_verdicts_open(struct wt_verdicts *verdicts)
{
    verdicts->done = g_async_queue_new();
    verdicts->pool = g_thread_pool_new(judge, verdicts->done, 1, FALSE, NULL);
}

void wt_verdicts_ask(struct wt_verdicts *verdicts, const struct wt_judged_excerpt *excerpt)
{
    g_thread_pool_push(verdicts->pool, g_memdup2(excerpt, sizeof *excerpt), NULL);
}

void wt_verdicts_collect(struct wt_verdicts *verdicts, bool is_last,
                         void (*visit)(const struct wt_judged_excerpt *excerpt, void *context),
                         void *context)
{
    if (is_last)
        g_thread_pool_free(verdicts->pool, FALSE, TRUE);
    for (struct wt_judged_excerpt *excerpt; (excerpt = g_async_queue_try_pop(verdicts->done));) {
        visit(excerpt, context);
        json_object_put(excerpt->why);
        g_strfreev(excerpt->traces);
        g_free(excerpt);
    }
    if (is_last)
        g_async_queue_unref(verdicts->done);
}
