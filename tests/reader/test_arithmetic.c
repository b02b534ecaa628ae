/* The reader's arithmetic against slow and obvious ways to the same figures, on seeded input. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/base/quantile.h"
#include "analysis/base/top.h"
#include "analysis/diff/bootstrap.h"
#include "analysis/frames/jobs.h"
#include "reader/output/number.h"
#include "tests/support/unit.h"

#define PAIRS 600

static int ascending(const void *a, const void *b)
{
    return WT_ORDER(*(const double *)a, *(const double *)b);
}

TEST(percentiles_equal_those_of_the_sorted_values)
{
    srand48(1);
    for (size_t count = 1; count < 400; count++) {
        GArray *values = NULL;
        double sorted[400];
        for (size_t i = 0; i < count; i++) /* from all alike to all different */
            WT_ADD(&values, double) = sorted[i] = (double)(lrand48() % (1L << count % 20));
        qsort(sorted, count, sizeof *sorted, ascending);
        struct wt_percentiles found = wt_percentiles(values);
        assert_true(found.p50 == sorted[count / 2]);
        assert_true(found.p90 == sorted[(size_t)(0.9 * (double)count)]);
        assert_true(found.p99 == sorted[(size_t)(0.99 * (double)count)]);
        assert_true(found.max == sorted[count - 1]);
        wt_array_free(&values);
    }
}

TEST(the_top_holds_the_largest_and_the_earlier_of_equals)
{
    struct wt_top top = {0};
    for (uint64_t i = 0; i < 1000; i++)
        WT_TOP_ADD(&top, 12, (&(struct wt_rank){(double)(i % 100), i}));
    wt_top_settle(&top, 12);
    assert_int_equal(wt_count(top.items), 12);
    for (size_t i = 0; i < 12; i++)
        assert_int_equal(WT_AT(top.items, struct wt_rank, i).order,
                         i < 10 ? 99 + 100 * i : 98 + 100 * (i - 10));
    wt_array_free(&top.items);
}

TEST(overlap_equals_the_sum_over_every_pair)
{
    GArray *jobs = NULL;
    srand48(2);
    for (int i = 0; i < 500; i++) {
        uint64_t start = 1 + (uint64_t)lrand48() % 5000;
        WT_ADD(&jobs, struct wt_ctx_compile) =
            (struct wt_ctx_compile){.start_us = start,
                                    .finish_us = start + (uint64_t)lrand48() % 300,
                                    .kind = (uint16_t)(i % 3)};
    }
    double expected = 0;
    WT_EACH (const struct wt_ctx_compile, a, jobs) {
        WT_EACH (const struct wt_ctx_compile, b, jobs) {
            if (a->kind == WTRACE_JOB_REQUIRED && b->kind == WTRACE_JOB_SPECULATIVE)
                expected += fmax(fmin((double)a->finish_us, (double)b->finish_us) -
                                     fmax((double)a->start_us, (double)b->start_us),
                                 0);
        }
    }
    assert_true(expected > 0 && wt_jobs_overlap_us(jobs) == expected);
    wt_array_free(&jobs);
}

TEST(every_double_reads_back_exactly)
{
    srand48(3);
    for (int i = 0; i < 50000; i++) {
        double value =
            i % 2 ? ldexp(drand48() - 0.5, i % 200 - 100) : (double)(lrand48() << i % 23) / 1e6;
        assert_true(strtod(WT_EXACT(value), NULL) == value);
    }
    assert_string_equal(WT_EXACT(53.49), "53.49");
    assert_string_equal(WT_EXACT(100), "100");
}

static struct wt_ratio mean_ms(const struct wt_bucket *bucket)
{
    return (struct wt_ratio){bucket->sum[0], (double)bucket->count};
}

/* Windows of about `ms` whose noise keeps 80% of itself from one to the next. Returns the mean. */
static double correlated_run(struct wt_series *series, int windows, double ms)
{
    double noise = 0, sum = 0;
    for (int i = -50; i < windows; i++) {
        noise = 0.8 * noise + 6 * (drand48() + drand48() + drand48() - 1.5);
        if (i >= 0) {
            wt_series_add(series, &(double){ms + noise}, 1);
            sum += ms + noise;
        }
    }
    return sum / windows;
}

static int count_alarms(int pairs, int windows, double b_ms)
{
    int alarms = 0;
    for (int pair = 0; pair < pairs; pair++) {
        struct wt_series a = {0}, b = {0};
        double a_mean = correlated_run(&a, windows, 50), b_mean = correlated_run(&b, windows, b_ms);
        alarms += fabs(b_mean - a_mean) > wt_bootstrap_margin(&a, &b, mean_ms);
        wt_array_free(&a.buckets);
        wt_array_free(&b.buckets);
    }
    return alarms;
}

/* Taking these windows as independent would give about 50%. */
TEST(equal_runs_with_correlated_noise_raise_about_5_percent_false_alarms)
{
    srand48(4);
    for (int windows = 560; windows <= 2800; windows *= 5) {
        int alarms = count_alarms(PAIRS, windows, 50);
        print_message("%d windows: %d false alarms in %d pairs\n", windows, alarms, PAIRS);
        assert_in_range(alarms, PAIRS * 25 / 1000, PAIRS * 80 / 1000);
    }
}

TEST(a_real_change_in_the_same_noise_is_found)
{
    srand48(5);
    assert_in_range(count_alarms(100, 560, 45), 95, 100);
}
