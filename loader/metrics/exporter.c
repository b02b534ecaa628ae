#include "loader/metrics/exporter.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loader/message.h"

#define NOBODY 65534
#define MOST_CLIENTS 512
#define CLIENT_PATIENCE_S 10

/* Shared memory. */
struct wt_board {
    _Atomic uint64_t version; /* odd while it is being written */
    struct wt_figures figures;
};

static void copy_figures(struct wt_figures *to, const struct wt_figures *from)
{
    memcpy(to, from,
           offsetof(struct wt_figures, series) +
               MIN(from->count, WT_MAX_SERIES) * sizeof *from->series);
}

void wt_exporter_publish(struct wt_exporter *exporter, const struct wt_figures *figures)
{
    exporter->board->version = ++exporter->version;
    atomic_thread_fence(memory_order_seq_cst);
    copy_figures(&exporter->board->figures, figures);
    exporter->board->version = ++exporter->version;
}

static GString *read_page(const struct wt_board *board)
{
    static struct wt_figures figures;
    for (;; sched_yield()) {
        uint64_t version = board->version;
        copy_figures(&figures, &board->figures);
        atomic_thread_fence(memory_order_seq_cst);
        if (version % 2 == 0 && version == board->version)
            return wt_metrics_page(&figures);
    }
}

static enum MHD_Result answer(void *board, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *body,
                              size_t *body_size,
                              void **state) // NOLINT(readability-non-const-parameter)
{
    (void)version, (void)body, (void)body_size, (void)state;
    unsigned status = strcmp(url, "/metrics") != 0 ? MHD_HTTP_NOT_FOUND
                      : strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0
                          ? MHD_HTTP_METHOD_NOT_ALLOWED
                          : MHD_HTTP_OK;
    GString *page =
        status == MHD_HTTP_OK ? read_page(board) : g_string_new("GET /metrics has them.\n");
    struct MHD_Response *response =
        MHD_create_response_from_buffer(page->len, page->str, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    g_string_free(page, TRUE);
    return result;
}

static int drop_privileges(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return (!geteuid() && (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
                           setresuid(NOBODY, NOBODY, NOBODY))) ||
           syscall(SYS_capset, &header, none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

/* It keeps its lifeline as standard input and its socket as standard output. */
static _Noreturn void serve(struct wt_board *board, int listener, int lifeline)
{
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    prctl(PR_SET_NAME, "wtrace-metrics");
    bool is_serving =
        dup2(lifeline, STDIN_FILENO) >= 0 && dup2(listener, STDOUT_FILENO) >= 0 &&
        !close_range(STDERR_FILENO + 1, ~0U, 0) && !mprotect(board, sizeof *board, PROT_READ) &&
        !drop_privileges() &&
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD, 0, NULL, NULL, answer, board,
                         MHD_OPTION_LISTEN_SOCKET, STDOUT_FILENO, MHD_OPTION_CONNECTION_LIMIT,
                         MOST_CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT, CLIENT_PATIENCE_S,
                         MHD_OPTION_END);
    char error = (char)(is_serving ? 0 : errno ? errno : EINVAL);
    _exit(write(STDIN_FILENO, &error, 1) != 1 || error || read(STDIN_FILENO, &error, 1));
}

/* HOST:PORT, [HOST]:PORT, or :PORT for every address. */
static int listen_on(const char *address)
{
    const char *port = strrchr(address, ':') + 1;
    bool has_brackets = *address == '[';
    char *host =
        g_strndup(address + has_brackets, (size_t)MAX(port - address - 1 - 2L * has_brackets, 0));
    struct addrinfo *found, wanted = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(*host ? host : NULL, port, &wanted, &found);
    g_free(host);
    if (error)
        return wt_fail("cannot serve metrics on %s: %s", address, gai_strerror(error));
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN)) {
        wt_fail("cannot serve metrics on %s: %s", address, strerror(errno));
        close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

static void announce(int listener)
{
    struct sockaddr_storage own = {0};
    socklen_t length = sizeof own;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (!getsockname(listener, (struct sockaddr *)&own, &length) &&
        !getnameinfo((struct sockaddr *)&own, length, host, sizeof host, port, sizeof port,
                     NI_NUMERICHOST | NI_NUMERICSERV))
        wt_inform(own.ss_family == AF_INET6 ? "metrics at http://[%s]:%s/metrics"
                                            : "metrics at http://%s:%s/metrics",
                  host, port);
}

int wt_exporter_start(struct wt_exporter *exporter, const char *address)
{
    int listener = listen_on(address), lifeline[2];
    if (listener < 0)
        return -1;
    *exporter =
        (struct wt_exporter){.board = mmap(NULL, sizeof *exporter->board, PROT_READ | PROT_WRITE,
                                           MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (exporter->board == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) ||
        (exporter->pid = fork()) < 0)
        return wt_fail("cannot start the exporter: %s", strerror(errno));
    if (!exporter->pid)
        serve(exporter->board, listener, lifeline[1]);
    close(lifeline[1]);
    exporter->lifeline = lifeline[0];
    unsigned char error = EPIPE;
    if (read(exporter->lifeline, &error, 1) == 1 && !error)
        announce(listener);
    close(listener);
    return error ? wt_fail("cannot start the exporter as the user nobody: %s", strerror(error)) : 0;
}

void wt_exporter_stop(struct wt_exporter *exporter)
{
    if (exporter->pid <= 0)
        return;
    close(exporter->lifeline);
    waitpid(exporter->pid, NULL, 0);
    munmap(exporter->board, sizeof *exporter->board);
}
