#include "analysis/why/functions.h"

#include <math.h>
#include <string.h>

#define EXPLAINS 0.4    /* of the largest growth, for a function to be a candidate */
#define SHARED 0.25     /* of its time is usual: it is a helper */
#define OWN_TO_SLOW 0.2 /* a caller explains more if its usual share is so much smaller */
#define NONE UINT32_MAX
#define MANY_CALLERS 1

struct function_time {
    double ms;
    uint64_t caller; /* its key, or MANY_CALLERS */
    size_t latest;   /* the stack that added to it last, so that recursion counts once */
};

static uint64_t caller_of(struct wt_stack stack, uint32_t i)
{
    return i + 1 < stack.depth ? stack.frames[i + 1]->key : 0;
}

void wt_stack_set_add(struct wt_stack_set *set, struct wt_stack stack, double ms)
{
    WT_ADD(&set->stacks, struct wt_stack_time) = (struct wt_stack_time){ms, stack};
    for (uint32_t i = 0; i < stack.depth; i++) {
        struct function_time *time =
            WT_GET(&set->functions, struct function_time, stack.frames[i]->key);
        time->ms += time->latest == set->stacks->len ? 0 : ms;
        time->caller = time->latest && time->caller != caller_of(stack, i) ? MANY_CALLERS
                                                                           : caller_of(stack, i);
        time->latest = set->stacks->len;
    }
}

void wt_stack_set_free(struct wt_stack_set *set)
{
    wt_array_free(&set->stacks);
    wt_map_free(&set->functions);
}

/* Whether a name such as SDL_Delay or mp_sleep_ns says only that its caller waits. */
static bool only_waits(const char *name)
{
    static const char *const verbs[] = {"sleep",     "usleep", "msleep", "nanosleep",
                                        "nap",       "delay",  "pause",  "wait",
                                        "timedwait", "yield",  "lock",   NULL};
    static const char *const fillers[] = {"until",  "cond", "mutex", "timed",
                                          "thread", "this", "time",  NULL};
    char *lower = g_ascii_strdown(name, -1), **words = g_strsplit_set(lower, "_:", -1);
    bool has_verb = false, says_more = false;
    for (char **word = words; *word; word++) {
        bool is_verb = g_strv_contains(verbs, *word);
        bool is_prefix_or_unit = strlen(*word) <= (word == words ? 3 : 2) || !strcmp(*word, "for");
        has_verb |= is_verb;
        says_more |= !is_verb && !is_prefix_or_unit && !g_strv_contains(fillers, *word);
    }
    g_strfreev(words);
    g_free(lower);
    return has_verb && !says_more;
}

/* Whether a frame could tell its reader where to look. */
static bool says_something(const struct wt_location *at)
{
    static const char *const roots[] = {
        "main",     "_start",         "[generated code]",  "WinMain",
        "wWinMain", "mainCRTStartup", "WinMainCRTStartup", "__tmainCRTStartup",
        NULL};
    static const char *const libraries[] = {"std::",  "__gnu_cxx::", "__gthread",
                                            "core::", "alloc::",     "runtime."};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_has_prefix(at->function, libraries[i]))
            return false;
    return !at->is_runtime && !g_strv_contains(roots, at->function) && !only_waits(at->function);
}

struct comparison {
    const struct wt_stack_set *slow, *usual, *everywhere;
    double scale, least_growth;
    struct wt_map verdicts; /* of says_something(), from 1, by key */
};

static bool is_telling(struct comparison *comparison, const struct wt_location *at)
{
    char *verdict = WT_GET(&comparison->verdicts, char, at->key);
    if (!*verdict)
        *verdict = (char)(1 + says_something(at));
    return *verdict > 1;
}

double wt_time_in(const struct wt_stack_set *set, const struct wt_location *at)
{
    const struct function_time *time = set ? wt_map_find(&set->functions, at->key) : NULL;
    return time ? time->ms : 0;
}

static double usual_time(const struct comparison *comparison, const struct wt_location *at)
{
    return comparison->scale * wt_time_in(comparison->usual, at);
}

static double growth(const struct comparison *comparison, const struct wt_location *at)
{
    return wt_time_in(comparison->slow, at) - usual_time(comparison, at);
}

static bool is_usual(const struct comparison *comparison, const struct wt_location *at,
                     double share)
{
    return usual_time(comparison, at) > share * wt_time_in(comparison->slow, at);
}

/* Whether ordinary spans use a function too: much, or for another caller. */
static bool is_helper(const struct comparison *comparison, struct wt_stack stack, uint32_t i)
{
    const struct function_time *time =
        comparison->everywhere
            ? wt_map_find(&comparison->everywhere->functions, stack.frames[i]->key)
            : NULL;
    return is_usual(comparison, stack.frames[i], SHARED) ||
           (time && comparison->scale > 0 && time->caller != caller_of(stack, i));
}

/* The index of the frame that this stack puts forward. */
static uint32_t nominee(struct comparison *comparison, struct wt_stack stack)
{
    uint32_t named = NONE, unnamed = NONE;
    double share = 0; /* of the time in frames[named], the usual part */
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct wt_location *at = stack.frames[i];
        if (!is_telling(comparison, at) ||
            (comparison->least_growth > 0 && growth(comparison, at) < comparison->least_growth))
            continue;
        if (!at->is_named) {
            unnamed = MIN(unnamed, i);
        } else if (named == NONE) {
            named = i;
            share = usual_time(comparison, at) / wt_time_in(comparison->slow, at);
            if (!is_helper(comparison, stack, i))
                break;
        } else if (usual_time(comparison, at) / wt_time_in(comparison->slow, at) <=
                   fmax(OWN_TO_SLOW * share, share - SHARED)) {
            return i;
        }
    }
    return named == NONE ? unnamed : named;
}

static struct wt_function function_at(struct comparison *comparison, struct wt_stack stack,
                                      uint32_t i)
{
    struct wt_function function = {.stack = stack,
                                   .at = i == NONE ? wt_stack_place(stack) : stack.frames[i]};
    for (uint32_t outer = i; i != NONE && outer < stack.depth && !function.caller; outer++) {
        const struct wt_location *at = stack.frames[outer];
        if (at->key != function.at->key && at->is_named && is_telling(comparison, at))
            function.caller = at;
    }
    return function;
}

/* Sums the stacks' times by their nominees, each with the largest of its stacks. */
static void vote(struct wt_map *functions, struct comparison *comparison, bool needs_nominee)
{
    struct wt_map largest = {0};
    WT_EACH (const struct wt_stack_time, time, comparison->slow->stacks) {
        uint32_t i = nominee(comparison, time->stack);
        struct wt_function function = function_at(comparison, time->stack, i);
        if (!function.at || (needs_nominee && i == NONE))
            continue;
        struct wt_function *sum = WT_GET(functions, struct wt_function, function.at->key);
        double *most = WT_GET(&largest, double, function.at->key), ms = sum->ms + time->ms;
        if (!sum->at || time->ms > *most) {
            *most = time->ms;
            *sum = function;
        }
        sum->ms = ms;
    }
    wt_map_free(&largest);
}

struct wt_function wt_grown_function(const struct wt_stack_set *slow,
                                     const struct wt_stack_set *usual,
                                     const struct wt_stack_set *everywhere, double scale)
{
    struct comparison comparison = {slow, usual, everywhere, scale, 1e-9, {0}};
    WT_EACH (const struct wt_stack_time, time, slow->stacks)
        for (uint32_t i = 0; i < time->stack.depth; i++)
            comparison.least_growth = fmax(comparison.least_growth,
                                           EXPLAINS * growth(&comparison, time->stack.frames[i]));
    struct wt_map functions = {0};
    vote(&functions, &comparison, true);
    if (!wt_map_count(&functions))
        vote(&functions, &comparison, false);
    struct wt_function best = {0};
    double most = -INFINITY;
    WT_EACH_VALUE (const struct wt_function, function, &functions) {
        /* A caller gets the votes of its usual work too, which are not growth. */
        double votes = function->ms * growth(&comparison, function->at) /
                       fmax(wt_time_in(slow, function->at), 1e-9);
        if (votes > most) {
            most = votes;
            best = *function;
        }
    }
    if (best.at) {
        best.ms = fmax(growth(&comparison, best.at), 0);
        best.usual_ms = usual_time(&comparison, best.at);
    }
    wt_map_free(&functions);
    wt_map_free(&comparison.verdicts);
    return best;
}

void wt_sum_own_time(struct wt_map *functions, const struct wt_stack_set *set)
{
    struct comparison comparison = {.slow = set};
    vote(functions, &comparison, false);
    wt_map_free(&comparison.verdicts);
}
