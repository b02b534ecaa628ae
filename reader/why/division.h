/* A capture's time divided among causes, and its slow windows or frames. */
#ifndef WT_READER_WHY_DIVISION_H
#define WT_READER_WHY_DIVISION_H

#include "reader/account.h"
#include "reader/study.h"

#define WT_STALL_MS 50 /* an outlier that is this much late is a stall */

/* Some spans, summed. */
struct wt_total {
    double count, ms;
    struct wt_account account;
    double major_faults, minor_faults, disk_bytes;
};

struct wt_slow {
    struct wt_rank rank;     /* its ms, and its record's index or frame's number */
    double typical_ms;       /* NaN if not known */
    int is_outlier;          /* a frame can be slow without being one */
    struct wt_ctx_span span; /* zeros if there is none */
    struct wt_account account;
    const union wt_record *record; /* these two are the study's, or NULL */
    const struct wt_digest *digest;
};

struct wt_division {
    int has_kernel;
    struct wt_total all;      /* every window or frame */
    struct wt_total decode;   /* those without a prompt */
    struct wt_total usual;    /* of those, the ones that are not outliers */
    struct wt_total outliers; /* and the ones that are */
    struct wt_total prompts;  /* prompt spans, and windows that hold a prompt */
    double prompt_spans;
    double typical_ms;
    double slow_count, outlier_count, stall_count;
    double late_ms;          /* of the outliers, beyond what is typical */
    double without_span;     /* windows that the .ctx does not cover */
    struct wt_top slow;      /* struct wt_slow, longest first */
    struct wt_series series; /* of `decode`, by cause */
};

/* The study must have been read in detail, and outlast the division. */
void wt_divide(struct wt_division *division, struct wt_study *study);
void wt_division_free(struct wt_division *division);

int wt_is_outlier(double ms, double typical_ms);

/* Working, pacing and waiting for the GPU are no fault, and `unexplained` is not known to be. */
int wt_is_fault(enum wt_cause cause);
double wt_fault_ms(const struct wt_account *account);

/* What `count` spans, summed in `account`, spent beyond as many usual ones. */
struct wt_account wt_excess(const struct wt_division *division, const struct wt_account *account,
                            double count);
enum wt_cause wt_largest_cause(const struct wt_account *account, int faults_only);

/* An array of {cause, ms, share}, largest first, without the causes that took no time. */
json_object *wt_causes(const struct wt_account *account);

#endif
