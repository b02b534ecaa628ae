/* Where a capture goes: to its files, to the flight recorder, or with only a live view, nowhere. */
#ifndef WT_LOADER_OUTPUT_H
#define WT_LOADER_OUTPUT_H

#include "loader/output/recorder.h"

struct wt_output {
    struct wt_outlet outlet; /* takes the entries */
    struct wt_file_facts facts;
    const struct wt_options *options;
    struct wt_file_set files;
    struct wt_recorder recorder;
    bool is_open;
};

/* From here on it keeps notes for the files to come. */
void wt_output_init(struct wt_output *output, const struct wt_options *options,
                    const struct wt_stack_table *stacks);

/* Makes the first files, from facts.first. These three return -1 once anything has failed. */
int wt_output_open(struct wt_output *output, uint64_t now_ns);
int wt_output_tick(struct wt_output *output, uint64_t now_ns);
int wt_output_close(struct wt_output *output, enum wt_end end, uint64_t now_ns);

/* Something worth an excerpt happened in [from_ns, to_ns]. */
void wt_output_trigger(struct wt_output *output, uint64_t from_ns, uint64_t to_ns,
                       const char *reason);

/* Tells the user, and the .ctx. */
void wt_output_note(struct wt_output *output, uint64_t now_ns, const char *sentence);

void wt_output_show_progress(const struct wt_output *output, double seconds);

#endif
