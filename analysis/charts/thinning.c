#include "analysis/charts/thinning.h"

#include <math.h>

/* Parts of the columns. */
#define SINGLES 0.55
#define STRIDES 0.3
#define PAUSES 0.1
#define INCIDENTS 0.03
#define PROMPTS 0.02

#define LONGEST_OF_A_SMOOTH_RUN 10

struct survey {
    struct wt_thinning thinning;
    bool only_late;
    size_t most_incidents;
    struct wt_top incidents, prompts; /* struct wt_rank, with positions */
    uint64_t first_ns, last_ns;
};

static void survey_span(const struct wt_judged_span *one, void *visitor)
{
    struct survey *survey = visitor;
    struct wt_thinning *thinning = &survey->thinning;
    if (one->group == WT_SPANS_PROMPT) {
        WT_TOP_ADD(&survey->prompts, thinning->most_prompts,
                   (&(struct wt_rank){wt_wall_ms(one), thinning->prompt_count}));
        thinning->prompt_count++;
        return;
    }
    if (!survey->only_late || one->group == WT_SPANS_LATE || one->group == WT_SPANS_LOADING)
        WT_TOP_ADD(&survey->incidents, survey->most_incidents,
                   (&(struct wt_rank){one->ms, thinning->count}));
    thinning->count++;
    if (one->span && one->span->tid) {
        survey->first_ns = MIN(survey->first_ns, one->span->start_ns);
        survey->last_ns = MAX(survey->last_ns, one->span->end_ns);
    }
}

/* The second longest gets half as many neighbours as the longest, the third a third, and so on. */
static void mark_singles(struct wt_thinning *thinning, const GArray *incidents, double singles)
{
    double shares = 0;
    for (size_t i = 0; i < wt_count(incidents); i++)
        shares += 1 / (double)(i + 1);
    for (size_t i = 0; i < wt_count(incidents); i++) {
        uint64_t at = WT_AT(incidents, struct wt_rank, i).order,
                 reach = (uint64_t)(singles / 2 / shares / (double)(i + 1));
        for (uint64_t near = at - MIN(at, reach); near <= at + reach && near < thinning->count;
             near++)
            thinning->is_single[near] = true;
    }
}

struct wt_thinning wt_plan_thinning(const struct wt_findings *findings, size_t most_columns)
{
    double most = (double)most_columns;
    bool has_late = findings->breakdown.late_count > 0;
    struct survey survey = {.thinning.most_prompts = (uint64_t)(PROMPTS * most) + 1,
                            .only_late = has_late,
                            .most_incidents =
                                has_late ? (size_t)(INCIDENTS * most) + 1 : LONGEST_OF_A_SMOOTH_RUN,
                            .first_ns = UINT64_MAX};
    struct wt_thinning *thinning = &survey.thinning;
    wt_visit_spans(&findings->breakdown, findings->run, survey_span, &survey);
    wt_top_settle(&survey.incidents, survey.most_incidents);
    wt_top_settle(&survey.prompts, thinning->most_prompts);
    thinning->stride = thinning->count <= most_columns
                           ? 1
                           : (uint64_t)ceil((double)thinning->count / (STRIDES * most));
    thinning->pause_ms =
        fmax(wt_to_ms(survey.last_ns) - wt_to_ms(survey.first_ns), 1) / PAUSES / most;
    thinning->least_prompt_ms = survey.prompts.floor;
    thinning->is_single = g_new0(bool, thinning->count + 1);
    mark_singles(thinning, survey.incidents.items, SINGLES * most);
    wt_array_free(&survey.incidents.items);
    wt_array_free(&survey.prompts.items);
    return *thinning;
}
