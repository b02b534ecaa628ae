#include "loader/watch/live.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "loader/watch/pace.h"

#define OUTLIER_LINES 5 /* a second; the rest are counted */

/* The largest cause, but for `except`. */
static enum wt_cause top_cause(const struct wt_account *account, enum wt_cause except)
{
    enum wt_cause top = except == WT_CAUSE_ON_CPU ? WT_CAUSE_UNEXPLAINED : WT_CAUSE_ON_CPU;
    for (enum wt_cause cause = 0; cause < WT_N_CAUSES; cause++)
        if (cause != except && account->ms[cause] > account->ms[top])
            top = cause;
    return top;
}

static void print_causes(const struct wt_account *account)
{
    double wall = wt_account_ms(account);
    if (wall <= 0)
        return;
    enum wt_cause first = top_cause(account, WT_N_CAUSES), second = top_cause(account, first);
    printf("  %s %.0f%%", wt_cause_name(first), 100 * account->ms[first] / wall);
    if (account->ms[second] >= 0.05 * wall)
        printf(", %s %.0f%%", wt_cause_name(second), 100 * account->ms[second] / wall);
}

static const char *longest_phase(const struct wt_window *window)
{
    const char *name = "no phase";
    double longest = 0;
#define CONSIDER_(NAME, phase)     \
    if (window->phase > longest) { \
        longest = window->phase;   \
        name = #phase;             \
    }
    WTRACE_PHASES(CONSIDER_)
    return name;
}

/* The innermost frame outside libc says more than the system call does. */
static void print_place(const char *stack)
{
    const char *line = stack;
    for (const char *next; (next = strchr(line, '\n')) && next[1]; line = next + 1)
        if (!memmem(line, (size_t)(next - line), "(libc.so", strlen("(libc.so")))
            break;
    printf("  at %.*s", (int)strcspn(line, "\n"), line);
}

static void print_outlier(const char *label, const struct wt_live_span *ended, uint64_t length_ns,
                          const struct wt_account *account)
{
    if (ended->window)
        printf("%s  slow window %d of request %d: %.1f ms, in %s", label, ended->window->win,
               ended->window->req, (double)length_ns / 1e6, longest_phase(ended->window));
    else
        printf("%s  slow frame %" PRIu64 ": %.1f ms", label, ended->span->number,
               (double)length_ns / 1e6);
    if (ended->span->flags & WT_SPAN_HAS_USAGE)
        print_causes(account);
    if (ended->stack)
        print_place(ended->stack);
    putchar('\n');
}

void wt_live_add(struct wt_live *live, const char *label, const struct wt_live_span *ended)
{
    const struct wt_ctx_span *span = ended->span;
    uint64_t length_ns = wt_span_ns(span);
    struct wt_account account = wt_account_span(span, (double)ended->median_ns / 1e6);
    wt_account_add(&live->account, &account);
    live->lengths_ns[live->spans++ % WT_LIVE_SPANS] = length_ns;
    live->frames = !ended->window;
    live->explained |= span->flags & WT_SPAN_HAS_USAGE;
    if (ended->window && ended->window->accepted >= 0)
        live->tokens += (uint64_t)ended->window->accepted + 1;
    if (ended->outlier && ++live->outliers <= OUTLIER_LINES)
        print_outlier(label, ended, length_ns, &account);
}

void wt_live_end_second(struct wt_live *live, const char *label, double seconds)
{
    size_t kept = live->spans < WT_LIVE_SPANS ? live->spans : WT_LIVE_SPANS;
    printf("%s  %7.1f %s/s", label, (double)live->spans / seconds,
           live->frames ? "frames" : "windows");
    if (!live->frames)
        printf("  %7.1f tokens/s", (double)live->tokens / seconds);
    if (kept)
        printf("  p50 %6.2f ms  p99 %6.2f ms",
               (double)wt_percentile(live->lengths_ns, kept, 0.5) / 1e6,
               (double)wt_percentile(live->lengths_ns, kept, 0.99) / 1e6);
    if (live->explained)
        print_causes(&live->account);
    if (live->outliers > OUTLIER_LINES)
        printf("  (%" PRIu64 " more outliers)", live->outliers - OUTLIER_LINES);
    if (live->lost)
        printf("  (%" PRIu64 " lost)", live->lost);
    putchar('\n');
    live->spans = live->tokens = live->outliers = live->lost = 0;
    live->account = (struct wt_account){0};
    live->explained = false;
}
