#include "loader/probes/links.h"

#include <errno.h>

#define DETACH_THREADS 16

/* libbpf keeps a list for an object's USDT links, which attaching and detaching both change. */
static GMutex usdt_lock;

/* The kernel has each attach wait for the detach that is under way, which takes tens of ms. */
static GMutex gate;

void wt_links_hold_detaches(bool hold)
{
    (hold ? g_mutex_lock : g_mutex_unlock)(&gate);
}

static void pass_gate(void)
{
    g_mutex_lock(&gate);
    g_mutex_unlock(&gate);
}

static int add_to(GPtrArray **links, struct bpf_link *link)
{
    if (!link)
        return errno ? -errno : -EINVAL;
    if (!*links)
        *links = g_ptr_array_new();
    g_ptr_array_add(*links, link);
    return 0;
}

int wt_links_add(struct wt_links *links, struct bpf_link *link)
{
    return add_to(&links->plain, link);
}

int wt_links_attach_usdt(struct wt_links *links, const struct bpf_program *program, pid_t thread,
                         const char *path, const char *probe, uint32_t cookie)
{
    LIBBPF_OPTS(bpf_usdt_opts, options, .usdt_cookie = cookie);
    g_mutex_lock(&usdt_lock);
    int error = add_to(&links->usdt,
                       bpf_program__attach_usdt(program, thread, path, "wtrace", probe, &options));
    g_mutex_unlock(&usdt_lock);
    return error;
}

static void move(GPtrArray **to, GPtrArray **from)
{
    for (size_t i = 0; *from && i < (*from)->len; i++)
        add_to(to, (*from)->pdata[i]);
    g_clear_pointer(from, g_ptr_array_unref);
}

void wt_links_move(struct wt_links *to, struct wt_links *from)
{
    move(&to->plain, &from->plain);
    move(&to->usdt, &from->usdt);
}

static void destroy(void *link, void *unused)
{
    (void)unused;
    pass_gate();
    bpf_link__destroy(link);
}

void wt_links_detach(struct wt_links *links)
{
    GThreadPool *pool = g_thread_pool_new(destroy, NULL, DETACH_THREADS, FALSE, NULL);
    for (size_t i = links->plain ? links->plain->len : 0; i--;)
        g_thread_pool_push(pool, links->plain->pdata[i], NULL);
    for (size_t i = links->usdt ? links->usdt->len : 0; i--;) {
        pass_gate();
        g_mutex_lock(&usdt_lock);
        bpf_link__destroy(links->usdt->pdata[i]);
        g_mutex_unlock(&usdt_lock);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    g_clear_pointer(&links->plain, g_ptr_array_unref);
    g_clear_pointer(&links->usdt, g_ptr_array_unref);
}
